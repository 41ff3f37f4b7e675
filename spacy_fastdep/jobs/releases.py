"""Telling an upgrade of this package, which a job survives, from a user's change of mind."""

from collections.abc import Mapping
from typing import Any

from .. import pretrained
from ..storage.folders import standalone_pipeline

# Raise this in any release that writes other bytes for the same input, options and model files.
# A change to a bundled model's files needs nothing: a job records the model's name.
OUTPUT_VERSION = 7
# Before this one, a job that named no model got the English one.
_FIRST_WITH_AUTO = 7
# Format 1 of the job state recorded only fingerprints. These are those of its bundled models.
_BUNDLED_IN_FORMAT_1 = {
    "55efc5fd53e3ff4077b8f5f4b5f11240521fc71869aa797fe4774df6519917a5": "en_ewt_fast",
    "df6abfe802f2f8d52995954c59f7eafc3c619dfe9ae3772a0eb7b0dabc6dfd13": "en_ewt_accurate",
    "b04b927a8fe27e59c2da5b54c9a8292f385a5724475bd04e7e0ebca7e4a727f8": "en_web_fast",
}


def release_of(model: str) -> dict[str, Any]:
    """The part of a recipe that says which release ran it."""
    bundled = model if model in pretrained.LANGUAGES or model == pretrained.AUTO else None
    return {"bundled_model": bundled, "output_version": OUTPUT_VERSION}


def spacy_version(model: str, tokenizer: str) -> str | None:
    """None if spaCy has no part in a parse, as with a parser alone that has its own tokenizer."""
    standalone = standalone_pipeline(pretrained.DEFAULT if model == pretrained.AUTO else model)
    if (
        tokenizer == "model"
        and standalone
        and (standalone.is_learned or standalone.tokenizer is None)
    ):
        return None
    from importlib.metadata import version  # slow to import

    return version("spacy")


def from_format_1(recipe: Mapping[str, Any]) -> dict[str, Any]:
    bundled = _BUNDLED_IN_FORMAT_1.get(str(recipe.get("model_fingerprint")))
    return {**recipe, "bundled_model": bundled, "output_version": 1}


def choices_changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """What the user chose otherwise. If two recipes differ in none of this, the release did."""

    def choices(recipe: Mapping[str, Any]) -> dict[str, Any]:
        rest = dict(recipe)
        fingerprint = rest.pop("model_fingerprint", None)
        for name in ("output_version", "spacy_version"):
            rest.pop(name, None)
        return {"model": rest.pop("bundled_model", None) or fingerprint, **rest}

    before, now = choices(old), choices(new)
    if (before["model"], now["model"]) == (pretrained.DEFAULT, pretrained.AUTO):
        version = old.get("output_version")
        if not (isinstance(version, int) and version >= _FIRST_WITH_AUTO):
            before["model"] = pretrained.AUTO
    # An option that a release lacks is as good as unset.
    return [name for name in now | before if (before.get(name) or None) != (now.get(name) or None)]
