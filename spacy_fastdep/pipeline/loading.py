"""Opening a pipeline by bundled name, package name or folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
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


def pipeline_folder(model: str) -> Path:
    if model in pretrained.LANGUAGES:
        return pretrained.folder(model)
    if model and spacy.util.is_package(model):
        return spacy.util.get_package_path(model)
    if not model or not Path(model).exists():
        raise UserError(
            f"unknown model {model!r}: it is not a folder, an installed pipeline, or one of "
            f"the bundled models ({', '.join(pretrained.LANGUAGES)})"
        )
    return Path(model)


def fingerprint(model: str) -> str:
    """Of the pipeline's files, so that moving it changes nothing and retraining it does."""
    digest = hashlib.sha256()
    for path in sorted(pipeline_folder(model).rglob("*")):
        if path.is_file() and path.suffix not in (".pyc", ".md"):
            with path.open("rb") as stream:
                while data := stream.read(1 << 20):
                    digest.update(data)
    return digest.hexdigest()


def pipeline_language(model: str) -> str:
    """Found without loading any weights."""
    folder = pipeline_folder(model)
    with _reported_errors(model):
        return pretrained.LANGUAGES.get(model) or spacy.util.get_model_meta(folder)["lang"]


def _open(model: str) -> Language:
    if model in pretrained.LANGUAGES:
        nlp = spacy.blank(pretrained.LANGUAGES[model])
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
