"""Annotations as a row for each document, which JSONL, Parquet and Arrow share."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy

from ..annotations import COLUMNS, PROBABILITY, Annotations, Column, Texts
from .places import Places
from .strings import Strings

# These are always there, in this order. Any other column follows them.
_ALWAYS = ("words", "offsets", "upos", "xpos", "heads", "deprels", "sentence_starts")
_OF_TOKENS = ("tokens", "token_starts")
NAMES = ("id", "text", *_ALWAYS, *COLUMNS, *_OF_TOKENS, "source", "part", "lang", PROBABILITY)


class ListField(NamedTuple):
    """Document i has the items bounds[i]:bounds[i + 1]."""

    items: numpy.ndarray | Strings
    bounds: numpy.ndarray


def document_runs(parsed: Annotations, n_words: int) -> list[tuple[int, int]]:
    """The first and the end of each run of documents that has about so many words. At least one."""
    cuts = {bisect_left(parsed.bounds, word) for word in range(n_words, parsed.n_words, n_words)}
    count = len(parsed.bounds) - 1
    return list(pairwise([0, *sorted(cuts - {count}), count]))


def record_fields(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, list]:
    """What the input said of each document, apart from its text."""
    assert parsed.surface
    documents, count = parsed.surface.documents, places.end - places.first
    langs: list = [parsed.lang] * count
    if parsed.langs:
        langs = Column(parsed.langs.codes[places.first : places.end], parsed.langs.values).strings()
    if isinstance(documents, Texts):
        ids = list(documents.ids[places.first : places.end])
        ids = ids or list(map(str, range(places.first + 1, places.end + 1)))
        return {"id": ids, "source": [parsed.source] * count, "part": [0] * count, "lang": langs}
    documents = documents[places.first : places.end]
    return {
        "id": [one.id for one in documents],
        "source": [one.source or parsed.source for one in documents],
        "part": [one.part for one in documents],
        "lang": langs,
        **{name: [one.kept.get(name) for one in documents] for name in kept},
    }


def text_field(parsed: Annotations, places: Places) -> Strings:
    assert parsed.surface
    spans = numpy.stack([places.text_bounds[:-1], places.text_bounds[1:]], axis=1)
    return Strings(None, parsed.surface.data, spans, 0, len(spans))


def word_strings(parsed: Annotations, places: Places) -> dict[str, Strings]:
    """The words, and each of their columns."""
    surface, words = parsed.surface, (places.first_word, places.end_word)
    assert surface
    found = {name: Strings(column, None, None, *words) for name, column in parsed.columns.items()}
    for name in {"upos", "xpos"} - found.keys():
        count = places.end_word - places.first_word
        found[name] = Strings(Column(numpy.zeros(count, "int32"), ("",)), None, None, 0, count)
    return found | {"words": Strings(surface.forms, surface.data, surface.spans, *words)}


def list_fields(parsed: Annotations, places: Places) -> dict[str, ListField]:
    """In their order in a row, where they lie between its text and its source."""
    assert parsed.surface
    _, _, _, offsets, heads, _ = places.of_words()
    by_word = {**word_strings(parsed, places), "offsets": offsets, "heads": heads}
    fields = {name: ListField(items, places.bounds) for name, items in by_word.items()}
    fields["sentence_starts"] = ListField(*places.of_sentences())
    positions, bounds, spans = places.of_tokens()
    fields["token_starts"] = ListField(positions, bounds)
    fields["tokens"] = ListField(Strings(None, parsed.surface.data, spans, 0, len(spans)), bounds)
    if parsed.probabilities is not None:
        own = parsed.probabilities[places.first_word : places.end_word]
        fields[PROBABILITY] = ListField(own, places.bounds)
    names = *_ALWAYS, *COLUMNS, PROBABILITY, *_OF_TOKENS
    return {name: fields[name] for name in names if name in fields}
