"""From a model's name to an annotator, importing spaCy only for a pipeline that needs it."""

from functools import partial
from typing import Any, NamedTuple

from . import pretrained
from .annotations import Annotations
from .errors import UserError
from .formats import noun_chunks
from .runtime import tokenizer_file
from .runtime.annotator import TOKENIZERS, Annotator, CoreAnnotator
from .runtime.by_language import ByLanguage
from .runtime.core import ParserCore, checked_beam, finds_own_words
from .storage import model_files
from .storage.folders import StandalonePipeline, standalone_pipeline


class Setup(NamedTuple):
    """How a model is to be run."""

    n_threads: int = 1
    gpu_id: int = -1
    tokenizer: str = "model"
    beam: int | None = None
    probabilities: bool = False


def open_any(model: str, setup: Setup) -> Annotator | ByLanguage:
    if model != pretrained.AUTO:
        return open_annotator(model, setup)
    check_tokenizer(setup.tokenizer)
    checked_beam(1 if setup.beam is None else setup.beam)
    return ByLanguage(partial(_open_default, setup), setup.n_threads)


def _open_default(setup: Setup, lang: str) -> Annotator:
    return open_annotator(pretrained.DEFAULTS[lang], setup)


def open_annotator(model: str, setup: Setup) -> Annotator:
    n_threads, gpu_id, tokenizer, beam, probabilities = setup
    check_tokenizer(tokenizer)
    if standalone := standalone_pipeline(model):
        saved = model_files.read_folder(standalone.component)
        has_rules = tokenizer == "model" and standalone.tokenizer and not standalone.is_learned
        needs_docs = has_rules and finds_own_words(saved, standalone.lang)
        if saved.inventory and saved.settings.reads_only_words and not needs_docs:
            core, beam = ParserCore(saved, gpu_id), standalone.beam if beam is None else beam
            options = n_threads, standalone.omitted, beam, standalone.lang, probabilities
            return CoreAnnotator(core, _splitter(standalone, core, tokenizer), *options)
    from .pipeline.annotator import annotator_for
    from .pipeline.devices import on_device
    from .pipeline.loading import load_pipeline

    with on_device(gpu_id):
        return annotator_for(
            load_pipeline(model, n_threads, tokenizer, beam), gpu_id, probabilities
        )


def _splitter(standalone: StandalonePipeline, core: ParserCore, tokenizer: str) -> Any:
    """A saved pipeline keeps its own tokenizer, which a user may have changed."""
    if standalone.tokenizer and not standalone.is_learned:
        return partial(_spacy_splitter, standalone.lang, standalone.tokenizer.read_bytes())
    own = None
    if tokenizer == "model":
        own = (
            tokenizer_file.read(standalone.tokenizer).tokenizer
            if standalone.tokenizer
            else core.tokenizer
        )
    return own or partial(_spacy_splitter, standalone.lang, None)


def _spacy_splitter(lang: str, saved: bytes | None) -> Any:
    from .pipeline.spacy_tokens import SpacySplitter

    return SpacySplitter.from_saved(lang, saved)


def check_tokenizer(tokenizer: object) -> None:
    if tokenizer not in TOKENIZERS:
        raise UserError(f"the tokenizer must be {' or '.join(TOKENIZERS)}, not {tokenizer!r}")


def add_noun_chunks(parsed: Annotations) -> None:
    """By the rule that a Doc with these labels would have."""
    if noun_chunks.OTHER_SCHEMES.isdisjoint(parsed.columns["deprels"].values):
        parsed.noun_chunks = noun_chunks.of_annotations(parsed)
    else:
        from .pipeline.docs.conversion import noun_chunks_by_spacy

        parsed.noun_chunks = noun_chunks_by_spacy(parsed)
