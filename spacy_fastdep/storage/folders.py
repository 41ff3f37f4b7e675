"""Finding a model by its name, and reading a saved pipeline's config without spaCy."""

import configparser
import hashlib
import json
import os
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from .. import pretrained
from ..errors import UserError
from .parts import TOKENIZER_V1

# Before a model's name, these say where to look for it, as "./" does.
BUNDLED, INSTALLED = "bundled:", "installed:"


class StandalonePipeline(NamedTuple):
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
    """What a user's name for a model means, as `pipeline_folder` takes it.

    A name that could mean two models is refused.
    """
    if model.startswith(BUNDLED):
        name = model.removeprefix(BUNDLED)
        if name == pretrained.AUTO:
            return name
        return pretrained.folder(pretrained.DEFAULTS.get(name, name)).name
    bundled, meanings = pretrained.DEFAULTS.get(model, model), []
    if bundled in pretrained.LANGUAGES or model == pretrained.AUTO:
        meanings.append(f"{BUNDLED}{model} for the bundled model")
    if package_folder(model):
        meanings.append(f"{INSTALLED}{model} for the installed pipeline")
    if os.path.isfile(os.path.join(model, "config.cfg")):
        meanings.append(f"./{model} for the folder")
    if len(meanings) > 1:
        raise UserError(f"{model!r} names more than one model here: write {', or '.join(meanings)}")
    return bundled


def pipeline_folder(model: str) -> Path:
    """`model` has been resolved."""
    if model in pretrained.LANGUAGES:
        return pretrained.folder(model)
    if model == pretrained.AUTO:
        raise UserError(
            "only `parse`, `show` and Parser.load can choose a model for each text: name one"
        )
    if folder := package_folder(model):
        return folder
    if not model or not os.path.exists(model):
        raise UserError(
            f"unknown model {model!r}: it is not a folder, an installed pipeline, or one of "
            f"the bundled models ({', '.join(pretrained.LANGUAGES)})"
        )
    return Path(model)


def package_folder(model: str) -> Path | None:
    """None unless it names an installed package, and that is a pipeline."""
    name = model.removeprefix(INSTALLED)
    if not name.isidentifier() or not (spec := find_spec(name)) or not spec.origin:
        return None
    from importlib.metadata import distributions

    folder = Path(spec.origin).parent
    return folder if (folder / "meta.json").is_file() and any(distributions(name=name)) else None


def fingerprint(model: str) -> str:
    """Of the pipeline's files, so that moving it changes nothing and retraining it does."""
    digest = hashlib.sha256()
    if model == pretrained.AUTO:
        # Each holds a hash of its model, and most of the models will never be read.
        for name in pretrained.DEFAULTS.values():
            digest.update((pretrained.folder(name) / "model.json").read_bytes())
        return digest.hexdigest()
    for path in sorted(pipeline_folder(model).rglob("*")):
        if path.is_file() and path.suffix not in (".pyc", ".md"):
            with path.open("rb") as stream:
                while data := stream.read(1 << 20):
                    digest.update(data)
    return digest.hexdigest()


def standalone_pipeline(model: str) -> StandalonePipeline | None:
    """None for anything that only spaCy can open, or say what is wrong with."""
    folder = pipeline_folder(model)
    if model in pretrained.LANGUAGES:
        return StandalonePipeline(folder, pretrained.LANGUAGES[model])
    config = configparser.RawConfigParser()
    try:
        config.read_string((folder / "config.cfg").read_text("utf-8"))
        nlp = {key: json.loads(value) for key, value in config["nlp"].items()}
        (name,) = nlp["pipeline"]
        own = {key: json.loads(value) for key, value in config[f"components.{name}"].items()}
        found = StandalonePipeline(
            folder / name, nlp["lang"], folder / "tokenizer", omitted_columns(own)
        )
    except (OSError, ValueError, KeyError, TypeError, configparser.Error):
        return None
    hooks = ("before_creation", "after_creation", "after_pipeline_creation")
    is_plain = not nlp.get("disabled") and not any(f"nlp.{hook}" in config for hook in hooks)
    maker = config.get("nlp.tokenizer", "@tokenizers", fallback=str(nlp.get("tokenizer")))
    found = found._replace(is_learned=TOKENIZER_V1 in maker, beam=own.get("beam", 1))
    is_plain &= found.is_learned or "spacy.Tokenizer.v1" in maker
    is_plain &= (folder / "tokenizer").is_file()
    return found if is_plain and own.get("factory") == "fast_dep" else None
