"""Annotations as a row for each document, which JSONL, Parquet and Arrow share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from ..annotations import COLUMNS, Annotations, Column

# These are always there, in this order. Any other column follows them.
_ALWAYS = ("words", "offsets", "upos", "xpos", "heads", "deprels", "sentence_starts")
_OF_TOKENS = ("tokens", "token_starts")
NAMES = ("id", "text", *_ALWAYS, *COLUMNS, *_OF_TOKENS, "source", "part")


class Spans(NamedTuple):
    """Strings that lie in order in some UTF-8, and overlap only if they have forms."""

    data: bytes
    spans: numpy.ndarray
    forms: Column | None = None  # as in `Surface`


class ListField(NamedTuple):
    """Document i has the items bounds[i]:bounds[i + 1]."""

    items: numpy.ndarray | Column | Spans
    bounds: list[int]


def row_fields(parsed: Annotations, kept: Sequence[str]) -> dict[str, list | ListField]:
    """In their order in a row. A list has a value for each document."""
    assert parsed.surface
    documents = parsed.surface.documents
    return {
        "id": [one.id for one in documents],
        "text": [one.text for one in documents],
        **_list_fields(parsed),
        "source": [one.source for one in documents],
        "part": [one.part for one in documents],
        **{name: [one.kept.get(name) for one in documents] for name in kept},
    }


def _list_fields(parsed: Annotations) -> dict[str, ListField]:
    surface, bounds = parsed.surface, parsed.bounds
    assert surface
    firsts = numpy.repeat(numpy.array(bounds[:-1], "int32"), numpy.diff(bounds))
    blank = Column(numpy.zeros(parsed.n_words, "int32"), [""])
    by_word: dict[str, numpy.ndarray | Column | Spans] = {"upos": blank, "xpos": blank}
    by_word |= parsed.columns
    by_word |= {
        "words": Spans(surface.data, surface.spans, surface.forms),
        "offsets": surface.character_spans(bounds)[:, 0],
        "heads": parsed.heads - firsts,
    }
    fields = {name: ListField(items, bounds) for name, items in by_word.items()}
    for name, marks in ("sentence", parsed.starts == 1), ("token", surface.token_starts):
        starts = numpy.flatnonzero(marks).astype("int32")
        own_bounds = starts.searchsorted(numpy.array(bounds, "int32")).tolist()
        fields[f"{name}_starts"] = ListField(starts - firsts[starts], own_bounds)
    tokens = Spans(surface.data, surface.token_spans())
    fields["tokens"] = ListField(tokens, fields["token_starts"].bounds)
    return {name: fields[name] for name in (*_ALWAYS, *COLUMNS, *_OF_TOKENS) if name in fields}
