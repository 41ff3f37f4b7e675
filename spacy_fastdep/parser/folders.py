"""Finding a model by its name, and reading a saved pipeline's config without spaCy."""

import configparser
import hashlib
import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from .. import pretrained
from ..errors import UserError
from .parts import TOKENIZER_V1


class LoneParser(NamedTuple):
    """A pipeline that is one fast_dep component, and our tokenizer or spaCy's rule-based one."""

    component: Path
    lang: str
    tokenizer: Path | None = None  # None for a bundled model
    omitted: tuple[str, ...] = ()  # the columns that it is set not to give
    is_learned: bool = False  # whether that file holds our tokenizer
    beam: int = 1


# The component's setting that can turn each column off.
SWITCHES = {"upos": "set_tags", "xpos": "set_tags", "lemmas": "set_lemmas", "feats": "set_morph"}
SWITCHES["entities"] = "set_ents"


def omitted_columns(config: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(name for name, switch in SWITCHES.items() if config.get(switch) is False)


def resolved(model: str) -> str:
    """A language's code means its bundled model, unless a pipeline has that name."""
    if model not in pretrained.DEFAULTS or Path(model, "config.cfg").exists() or _is_package(model):
        return model
    return pretrained.DEFAULTS[model]


def pipeline_folder(model: str) -> Path:
    """`model` is a bundled model, an installed pipeline or a folder."""
    if model in pretrained.LANGUAGES:
        return pretrained.folder(model)
    if _is_package(model):
        return Path(import_module(model).__file__ or "").parent
    if not model or not Path(model).exists():
        raise UserError(
            f"unknown model {model!r}: it is not a folder, an installed pipeline, or one of "
            f"the bundled models ({', '.join(pretrained.LANGUAGES)})"
        )
    return Path(model)


def _is_package(name: str) -> bool:
    if not name or Path(name).name != name:
        return False
    from importlib.metadata import distributions

    return any(distributions(name=name))


def fingerprint(model: str) -> str:
    """Of the pipeline's files, so that moving it changes nothing and retraining it does."""
    digest = hashlib.sha256()
    for path in sorted(pipeline_folder(model).rglob("*")):
        if path.is_file() and path.suffix not in (".pyc", ".md"):
            with path.open("rb") as stream:
                while data := stream.read(1 << 20):
                    digest.update(data)
    return digest.hexdigest()


def lone_parser(model: str) -> LoneParser | None:
    """None for anything that only spaCy can open, or say what is wrong with."""
    folder = pipeline_folder(model)
    if model in pretrained.LANGUAGES:
        return LoneParser(folder, pretrained.LANGUAGES[model])
    config = configparser.RawConfigParser()
    try:
        config.read_string((folder / "config.cfg").read_text("utf-8"))
        nlp = {key: json.loads(value) for key, value in config["nlp"].items()}
        (name,) = nlp["pipeline"]
        own = {key: json.loads(value) for key, value in config[f"components.{name}"].items()}
        found = LoneParser(folder / name, nlp["lang"], folder / "tokenizer", omitted_columns(own))
    except (OSError, ValueError, KeyError, TypeError, configparser.Error):
        return None
    hooks = ("before_creation", "after_creation", "after_pipeline_creation")
    is_plain = not nlp.get("disabled") and not any(f"nlp.{hook}" in config for hook in hooks)
    maker = config.get("nlp.tokenizer", "@tokenizers", fallback=str(nlp.get("tokenizer")))
    found = found._replace(is_learned=TOKENIZER_V1 in maker, beam=own.get("beam", 1))
    is_plain &= found.is_learned or "spacy.Tokenizer.v1" in maker
    is_plain &= (folder / "tokenizer").is_file()
    return found if is_plain and own.get("factory") == "fast_dep" else None
