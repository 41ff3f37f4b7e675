"""Keeps the licence and the sources in a pipeline's meta true to the weights that it holds."""

from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from ..pretrained.credits import Credits

_AND = " AND "


def follow(nlp: Language | None, old: Credits | None, new: Credits | None) -> None:
    """For a tokenizer or a component whose weights have changed, or that has joined `nlp`."""
    if nlp is None or old == new:
        return
    meta = nlp.meta
    if old:
        meta["sources"] = [one for one in meta.get("sources") or () if one not in old.sources]
        meta["license"] = _AND.join(name for name in _licences(meta) if name != old.license)
        holders = [nlp.tokenizer, *(pipe for _, pipe in nlp.components)]
        for own in (getattr(holder, "credits", None) for holder in holders):
            if isinstance(own, Credits):
                _add(meta, own)
    # Once the sources are there, a licence in other words is the user's own.
    if new and not (meta["license"] and new.sources[0] in (meta.get("sources") or ())):
        _add(meta, new)


def rewrite_meta(nlp: Language | None, folder: Path) -> None:
    """spaCy saves the meta before the components, which may load their weights only then."""
    if nlp is not None and (folder / "meta.json").is_file():
        meta = srsly.read_json(folder / "meta.json")
        meta |= {key: nlp.meta[key] for key in ("license", "sources") if key in nlp.meta}
        srsly.write_json(folder / "meta.json", meta)


def _add(meta: dict[str, Any], credits: Credits) -> None:
    sources = list(meta.get("sources") or ())
    meta["sources"] = sources + [dict(one) for one in credits.sources if one not in sources]
    meta["license"] = _AND.join(dict.fromkeys([*_licences(meta), credits.license]))


def _licences(meta: dict[str, Any]) -> list[str]:
    return meta["license"].split(_AND) if meta["license"] else []
