"""Opening any pipeline as a teacher."""

from collections.abc import Sequence

from spacy.language import Language
from thinc.api import Model

from ..errors import UserError
from ..pipeline.loading import load_pipeline, needs_tags

# A student learns nothing of what these set.
_IDLE_FACTORIES = {"textcat", "textcat_multilabel"}
_PASSAGES_TO_CALIBRATE = 32


def open_teacher(name: str, beam: int | None = None) -> Language:
    nlp = load_pipeline(name, beam=beam)
    if needs_tags(nlp):
        raise UserError(f"the teacher {name} reads tags that nothing in its pipeline sets")
    for pipe in nlp.pipe_names:
        if nlp.get_pipe_meta(pipe).factory in _IDLE_FACTORIES:
            nlp.disable_pipe(pipe)
    return nlp


def quantize(nlp: Language, passages: Sequence[str]) -> None:
    """Put the pipeline's PyTorch layers in 8 bits, at scales that suit the first passages."""
    models = [getattr(pipe, "model", None) for _, pipe in nlp.pipeline]
    nodes = [node for model in models if isinstance(model, Model) for node in model.walk()]
    shims = [shim for node in nodes for shim in node.shims]
    modules = [shim._model for shim in shims if hasattr(shim._model, "named_modules")]
    if not modules:
        raise UserError("--int8 is for teachers that run on PyTorch, and this one doesn't")
    from .teacher import int8

    int8.quantize(modules, lambda: list(nlp.pipe(passages[:_PASSAGES_TO_CALIBRATE])))
