"""Opening a pipeline by bundled name, package name or folder."""

from pathlib import Path

import spacy
from spacy.language import Language

from .. import pretrained
from ..errors import UserError
from .component import FastDependencyParser


def load_pipeline(model: str, n_threads: int | None = None) -> Language:
    nlp = _open(model)
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise UserError(f"the pipeline {model} has no parser")
    for parser in fast_parsers(nlp):
        parser._required_inventory()
        parser.n_threads = n_threads or parser.n_threads
    return nlp


def fast_parsers(nlp: Language) -> list[FastDependencyParser]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, FastDependencyParser)]


def needs_tags(nlp: Language) -> bool:
    """Whether a parser reads tags that no component before it sets."""
    assigned: set[str] = set()
    for name, pipe in nlp.pipeline:
        meta = nlp.get_pipe_meta(name)
        if isinstance(pipe, FastDependencyParser) and set(meta.requires) - assigned:
            return True
        assigned.update(meta.assigns)
        # These set UPOS by rule, and don't declare it.
        assigned.update(["token.pos"] if meta.factory == "attribute_ruler" else [])
    return False


def _open(model: str) -> Language:
    if model in pretrained.LANGUAGES:
        nlp = spacy.blank(pretrained.LANGUAGES[model])
        nlp.add_pipe("fast_dep", config={"pretrained": model})
        return nlp
    if not model or not (Path(model).exists() or spacy.util.is_package(model)):
        raise UserError(
            f"unknown model {model!r}: it is not a folder, an installed pipeline, or one of "
            f"the bundled models ({', '.join(pretrained.LANGUAGES)})"
        )
    try:
        return spacy.load(model)
    except UserError:
        raise
    except Exception as error:  # any component's loader may fail in its own way
        raise UserError(f"cannot load the pipeline {model}: {str(error).strip()}") from None
