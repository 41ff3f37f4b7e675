"""Annotations as an Arrow table with a row for each word, which is easy to query."""

from collections.abc import Sequence
from typing import Any

import numpy

from ..annotations import Annotations, Column
from .arrow_arrays import array_of, record_arrays
from .fields import record_fields, word_strings
from .parquet import require
from .places import Places
from .strings import Strings

LAYOUTS = ("documents", "words")
_AFTER_OFFSET = {"lemmas": "lemma", "upos": "upos", "xpos": "xpos", "feats": "feats"}
_AFTER_OFFSET |= {"entities": "entity", "deprels": "deprel"}
# Each row repeats these of its head, so that a query needs one join fewer.
_OF_HEADS = {"words": "head_word", "lemmas": "head_lemma", "upos": "head_upos"}


def word_rows(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    numbers, sentences, positions, offsets, heads, head_rows = places.of_words()
    records, strings = record_fields(parsed, places, ()), word_strings(parsed, places)

    def repeated(values: list) -> Any:
        if None in values:
            return require().array(values, "string").take(numbers)
        return array_of(Strings(Column(numbers, values), None, None, 0, len(numbers)))

    columns = {
        # It is a key of the self-join, and in SQL a null matches nothing.
        "source": repeated([source or "" for source in records["source"]]),
        "id": repeated(records["id"]),
        "part": array_of(numpy.array(records["part"], "int32").take(numbers)),
        "document": array_of(numpy.add(numbers, places.first, dtype="int64")),
        "sentence": array_of(sentences),
        "position": array_of(positions),
        "word": array_of(strings["words"]),
        "offset": array_of(offsets),
        **{new: array_of(strings[old]) for old, new in _AFTER_OFFSET.items() if old in strings},
        "head": array_of(heads),
        **{
            new: array_of(strings[old], head_rows)
            for old, new in _OF_HEADS.items()
            if old in strings
        },
    }
    by_document = record_arrays(parsed, places, kept) if kept else {}
    for field in kept:
        name = field
        while name.casefold() in map(str.casefold, columns):
            name = f"input_{name}"
        columns[name] = by_document[field].take(numbers)
    return columns
