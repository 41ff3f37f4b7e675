"""The strings behind a model's rows and classes."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy

from ..formats.conllu.sentence import UD_TAGS
from .entities import class_names

# Saved only if they are not empty.
_OPTIONAL = ("cases", "entity_types")


class Sizes(NamedTuple):
    """The dimensions that come from the training data and from outside models."""

    words: int
    affixes: int
    tags: int
    labels: int
    vector_width: int = 0  # of the pretrained vectors, if there are any
    tok2vec_width: int = 0
    entities: int = 0  # classes; with none there is no such head


@dataclass(frozen=True)
class Inventory:
    # (relation, "") or, for a lifted arc, (relation, the relation of its true head).
    labels: tuple[tuple[str, str], ...] = ()
    # (UPOS, XPOS), where either may be "".
    tags: tuple[tuple[str, str], ...] = ()
    # Row 0 is the unknown word.
    words: tuple[str, ...] = ("",)
    word_counts: tuple[int, ...] = (0,)
    # Shapes, prefixes and suffixes. Row 0 is blank.
    affixes: tuple[str, ...] = ("",)
    # Empty, or each tag's grammatical case or "". A tag then appears once for each of its cases.
    cases: tuple[str, ...] = ()
    entity_types: tuple[str, ...] = ()

    @property
    def sizes(self) -> Sizes:
        counts = map(len, (self.words, self.affixes, self.tags, self.labels))
        return Sizes(*counts)._replace(entities=len(class_names(self.entity_types)))

    @cached_property
    def relations(self) -> tuple[str, ...]:
        return tuple(sorted({relation for relation, _ in self.labels}))

    @property
    def cased_tags(self) -> list[tuple[str, str, str]]:
        cases = self.cases or [""] * len(self.tags)
        return [(*tag, case) for tag, case in zip(self.tags, cases, strict=True)]

    @cached_property
    def word_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def affix_rows(self) -> dict[str, int]:
        return {affix: row for row, affix in enumerate(self.affixes)}

    @cached_property
    def trained_rows(self) -> numpy.ndarray:
        """Each word's row, or 0 if only the pretrained vectors know it."""
        return numpy.arange(len(self.words), dtype="int32") * (numpy.array(self.word_counts) > 0)

    def outside_tag_rows(self, source: str) -> dict[str, int]:
        """For each "upos" or "xpos" value, 1 + the first class that has it."""
        values = [tag[("upos", "xpos").index(source)] for tag in self.tags]
        return {value: 1 + values.index(value) for value in values if value}

    def to_json(self) -> dict[str, Any]:
        named = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {
            name: [list(item) if isinstance(item, tuple) else item for item in items]
            for name, items in named
            if items or name not in _OPTIONAL
        }

    @classmethod
    def from_json(cls, data: Any) -> "Inventory":
        """Raises a ValueError that says what is wrong with `data`."""
        absent = [name for name in _OPTIONAL if not isinstance(data, Mapping) or name not in data]
        names = [field.name for field in fields(cls) if field.name not in absent]
        if not isinstance(data, Mapping) or set(data) != set(names):
            raise ValueError(f"the inventory must have exactly the keys {', '.join(names)}")
        checks = {"labels": _is_label, "tags": _is_tag, "word_counts": _is_count}
        checks["entity_types"] = _is_name
        for name in names:
            if not isinstance(data[name], list) or not data[name]:
                raise ValueError(f"the inventory's {name} must be a list, and not empty")
            for item in filterfalse(checks.get(name, str.__instancecheck__), data[name]):
                raise ValueError(f"the inventory's {name} cannot hold {item!r}")
        if len(data["words"]) != len(data["word_counts"]):
            raise ValueError("the inventory's words and word_counts differ in length")
        if "cases" in names and len(data["cases"]) != len(data["tags"]):
            raise ValueError("the inventory's tags and cases differ in length")
        if data["words"][0] or data["affixes"][0]:
            raise ValueError("the inventory's words and affixes must start with an empty string")
        pairs: dict[str, Any] = {name: tuple(map(tuple, data[name])) for name in ("labels", "tags")}
        return cls(**{name: tuple(data[name]) for name in names} | pairs)


def _is_name(item: Any) -> bool:
    return isinstance(item, str) and item != ""


def _is_string(item: Any) -> bool:
    return isinstance(item, str)


def _is_count(item: Any) -> bool:
    return isinstance(item, int) and 0 <= item < 2**53


def _is_pair(item: Any) -> bool:
    return isinstance(item, list) and len(item) == 2 and all(map(_is_string, item))


def _is_label(item: Any) -> bool:
    return _is_pair(item) and item[0].lower() not in ("", "root")


def _is_tag(item: Any) -> bool:
    return _is_pair(item) and item[0] in (*UD_TAGS, "", "EOL", "SPACE")
