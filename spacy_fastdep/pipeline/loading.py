"""Opening a pipeline by bundled name, package name or folder."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import spacy
import srsly
from spacy.language import Language, create_tokenizer
from spacy.util import dict_to_dot, get_lang_class, load_config_from_str
from spacy.vocab import Vocab
from thinc.api import Config

from .. import pretrained
from ..errors import UserError
from ..runtime.core import checked_beam
from ..storage.folders import INSTALLED, package_folder, pipeline_folder
from ..storage.parts import TOKENIZER, TOKENIZER_V1
from . import columns, switching
from .component import FastDependencyParser
from .one_pass import OnePass
from .tokenizer import DocTokenizer

Names = str | Iterable[str]
# A bundled model's table of spellings and their norms, such as "colour" and "color".
_NORMS = "norms.json"
_RULES = {"@tokenizers": "spacy.Tokenizer.v1"}


def load_pipeline(
    model: str, n_threads: int | None = None, tokenizer: str = "model", beam: int | None = None
) -> Language:
    """One that parses. `tokenizer` is "model" for the model's own, or "spacy" for spaCy's."""
    nlp = open_pipeline(model, n_threads, tokenizer, beam)
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise UserError(f"the pipeline {model} has no parser")
    return nlp


def open_pipeline(
    model: str,
    n_threads: int | None,
    tokenizer: str,
    beam: int | None,
    *,
    vocab: Vocab | bool = True,
    disable: Names = (),
    enable: Names = (),
    exclude: Names = (),
    config: Mapping[str, Any] = {},
) -> Language:
    """The keywords are those of `spacy.load`."""
    given = {"disable": disable, "enable": enable, "exclude": exclude}
    names = {key: switching.as_names(value) for key, value in given.items()}
    # To spaCy, an empty list is not quite its default.
    options: dict[str, Any] = {"vocab": vocab} | {key: own for key, own in names.items() if own}
    with _reported_errors(model):
        opener = _open_bundled if model in pretrained.LANGUAGES else _open_saved
        nlp = opener(model, tokenizer, dict(config), options)
    if tokenizer == "spacy" and isinstance(nlp.tokenizer, DocTokenizer):
        nlp.config["nlp"]["tokenizer"] = dict(_RULES)
        nlp.tokenizer = create_tokenizer()(nlp)
    parsers = {name: one for name, one in nlp.components if isinstance(one, FastDependencyParser)}
    if beam not in (None, 1) and not parsers:
        raise UserError(f"a beam needs a fast_dep component, and the pipeline {model} has none")
    settings: dict[str, Any] = {} if beam is None else {"beam": checked_beam(beam)}
    if parsers and any(names.values()):
        unwanted = names["disable"] + names["exclude"]
        off = switching.settings_to_turn_off(nlp, _components(model), unwanted, names["enable"])
        settings |= dict.fromkeys(off, False)
    for name, parser in parsers.items():
        if name in nlp.pipe_names:
            parser.require_weights()
        parser.host.gives_words = tokenizer == "spacy"
        parser.n_threads = n_threads or parser.n_threads
        for key, value in settings.items():
            setattr(parser, key, value)
            # In the config too, so that it is saved.
            nlp.get_pipe_config(name)[key] = value
    if parsers:
        nlp.pipe = OnePass(nlp)  # type: ignore[method-assign, assignment]
    return nlp


def fast_parsers(nlp: Language) -> list[FastDependencyParser]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, FastDependencyParser)]


def needs_tags(nlp: Language) -> bool:
    """Whether a parser reads tags that no component before it sets."""
    assigned: set[str] = set()
    for name, pipe in nlp.pipeline:
        meta = nlp.get_pipe_meta(name)
        if isinstance(pipe, FastDependencyParser):
            own = pipe.settings
            if own.reads_doc_tags and assigned.isdisjoint(columns.ATTRIBUTES[own.tags.source]):
                return True
        assigned.update(meta.assigns)
        # These set UPOS by rule, and don't declare it.
        assigned.update(["token.pos"] if meta.factory == "attribute_ruler" else [])
    return False


def pipeline_language(model: str) -> str:
    """Found without loading any weights."""
    folder = pipeline_folder(model)
    with _reported_errors(model):
        return pretrained.LANGUAGES.get(model) or spacy.util.get_model_meta(folder)["lang"]


def _components(model: str) -> list[str]:
    if model in pretrained.LANGUAGES:
        return ["fast_dep"]
    return spacy.util.get_model_meta(pipeline_folder(model))["components"]


def _open_saved(model: str, tokenizer: str, config: dict, options: dict[str, Any]) -> Language:
    # Given a folder's name, spaCy would prefer any installed package of that name.
    source = model.removeprefix(INSTALLED) if package_folder(model) else pipeline_folder(model)
    return spacy.load(source, config=config, **options)


def _open_bundled(model: str, tokenizer: str, config: dict, options: dict[str, Any]) -> Language:
    folder, language = pretrained.folder(model), get_lang_class(pretrained.LANGUAGES[model])
    has_own = tokenizer == "model" and (folder / f"{TOKENIZER}.json").exists()
    own = {"@tokenizers": TOKENIZER_V1, "pretrained": model} if has_own else _RULES
    whole = {
        "nlp": {"pipeline": ["fast_dep"], "tokenizer": dict(own)},
        "components": {"fast_dep": {"factory": "fast_dep", "pretrained": model}},
    }
    if config:
        # As text, so that the overrides are read and checked just as `spacy.load` does it.
        text = Config(language.default_config).merge(whole).to_str(interpolate=False)
        whole = load_config_from_str(text, dict_to_dot(config, for_overrides=True))
    nlp = language.from_config(whole, **options)
    lookups = nlp.vocab.lookups
    if (folder / _NORMS).exists() and not lookups.has_table("lexeme_norm"):
        lookups.add_table("lexeme_norm", srsly.read_json(folder / _NORMS))
        # Only the setter makes new lexemes use the table.
        nlp.vocab.lookups = lookups
    return nlp


@contextmanager
def _reported_errors(model: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # any component's loader may fail in its own way
        raise UserError(f"cannot load the pipeline {model}: {str(error).strip()}") from None
