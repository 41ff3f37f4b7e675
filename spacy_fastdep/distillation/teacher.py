"""Opening any pipeline as a teacher."""

import hashlib
from collections.abc import Sequence

from spacy.language import Language

from ..errors import UserError
from ..pipeline.loading import load_pipeline, needs_tags, pipeline_folder

# What these set is no part of a student's lessons.
_IDLE_FACTORIES = {"ner", "lemmatizer", "trainable_lemmatizer", "textcat", "textcat_multilabel"}
_PASSAGES_TO_CALIBRATE = 32


def open_teacher(name: str) -> Language:
    nlp = load_pipeline(name)
    if needs_tags(nlp):
        raise UserError(f"the teacher {name} reads tags that nothing in its pipeline sets")
    for pipe in nlp.pipe_names:
        if nlp.get_pipe_meta(pipe).factory in _IDLE_FACTORIES:
            nlp.disable_pipe(pipe)
    return nlp


def fingerprint(name: str) -> str:
    """Of the pipeline's files, so that moving it changes nothing and retraining it does."""
    digest = hashlib.sha256()
    for path in sorted(pipeline_folder(name).rglob("*")):
        if path.is_file() and path.suffix not in (".pyc", ".md"):
            with path.open("rb") as stream:
                while data := stream.read(1 << 20):
                    digest.update(data)
    return digest.hexdigest()


def quantize(nlp: Language, passages: Sequence[str]) -> None:
    """Put the pipeline's PyTorch layers in 8 bits, at scales that suit the first passages."""
    models = [pipe.model for _, pipe in nlp.pipeline if hasattr(getattr(pipe, "model", 0), "walk")]
    shims = [shim for model in models for node in model.walk() for shim in node.shims]
    modules = [shim._model for shim in shims if hasattr(shim._model, "named_modules")]
    if not modules:
        raise UserError("--int8 is for teachers that run on PyTorch, and this one doesn't")
    from ..teacher import int8

    int8.quantize(modules, lambda: list(nlp.pipe(passages[:_PASSAGES_TO_CALIBRATE])))
