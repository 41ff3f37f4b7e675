"""Opening a pipeline by bundled name, package name or folder."""

from collections.abc import Iterator
from contextlib import contextmanager

import spacy
from spacy.language import Language, create_tokenizer

from .. import pretrained
from ..errors import UserError
from ..parser.core import checked_beam
from ..parser.folders import pipeline_folder
from ..parser.parts import TOKENIZER, TOKENIZER_V1
from .component import FastDependencyParser
from .tokenizer import DocTokenizer

_TAGS = {"upos": "token.pos", "xpos": "token.tag"}
_RULES = {"@tokenizers": "spacy.Tokenizer.v1"}


def load_pipeline(
    model: str, n_threads: int | None = None, tokenizer: str = "model", beam: int | None = None
) -> Language:
    """`tokenizer` is "model" for the model's own, or "spacy" for spaCy's."""
    nlp = _open(model, tokenizer)
    if tokenizer == "spacy" and isinstance(nlp.tokenizer, DocTokenizer):
        nlp.config["nlp"]["tokenizer"] = dict(_RULES)
        nlp.tokenizer = create_tokenizer()(nlp)
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise UserError(f"the pipeline {model} has no parser")
    for parser in fast_parsers(nlp):
        parser.require_weights()
        parser.expects_other_tokens = tokenizer == "spacy"
        parser.n_threads = n_threads or parser.n_threads
        if beam is not None:
            # In the config too, so that it is saved.
            parser.beam = nlp.get_pipe_config(parser.name)["beam"] = checked_beam(beam)
    if beam not in (None, 1) and not fast_parsers(nlp):
        raise UserError(f"a beam needs a fast_dep component, and the pipeline {model} has none")
    return nlp


def fast_parsers(nlp: Language) -> list[FastDependencyParser]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, FastDependencyParser)]


def needs_tags(nlp: Language) -> bool:
    """Whether a parser reads tags that no component before it sets."""
    assigned: set[str] = set()
    for name, pipe in nlp.pipeline:
        meta = nlp.get_pipe_meta(name)
        if not isinstance(pipe, FastDependencyParser):
            assigned.update(meta.assigns)
        elif pipe.settings.reads_doc_tags and _TAGS[pipe.settings.tags.source] not in assigned:
            return True
        elif pipe.sets_tags:
            assigned.update(_TAGS.values())
        # These set UPOS by rule, and don't declare it.
        assigned.update(["token.pos"] if meta.factory == "attribute_ruler" else [])
    return False


def pipeline_language(model: str) -> str:
    """Found without loading any weights."""
    folder = pipeline_folder(model)
    with _reported_errors(model):
        return pretrained.LANGUAGES.get(model) or spacy.util.get_model_meta(folder)["lang"]


def _open(model: str, tokenizer: str) -> Language:
    if model in pretrained.LANGUAGES:
        has_own = tokenizer == "model" and (pretrained.folder(model) / f"{TOKENIZER}.json").exists()
        own = {"@tokenizers": TOKENIZER_V1, "pretrained": model} if has_own else _RULES
        nlp = spacy.blank(pretrained.LANGUAGES[model], config={"nlp": {"tokenizer": own}})
        nlp.add_pipe("fast_dep", config={"pretrained": model})
        return nlp
    with _reported_errors(model):
        pipeline_folder(model)
        return spacy.load(model)


@contextmanager
def _reported_errors(model: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # any component's loader may fail in its own way
        raise UserError(f"cannot load the pipeline {model}: {str(error).strip()}") from None
