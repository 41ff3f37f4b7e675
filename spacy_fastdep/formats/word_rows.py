"""Annotations as an Arrow table with a row for each word, which is easy to query."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy

from ..annotations import Annotations
from .parquet import require

LAYOUTS = ("documents", "words")
_OF_WORDS = {"words": "word", "offsets": "offset", "lemmas": "lemma", "upos": "upos"}
_OF_WORDS |= {"xpos": "xpos", "feats": "feats", "entities": "entity", "deprels": "deprel"}
# Each row repeats these of its head, so that a query needs one join fewer.
_OF_HEADS = ("word", "lemma", "upos")
_N_DOCUMENTS = b"documents"


def word_rows(documents: Any, parsed: Annotations, kept: Sequence[str]) -> Any:
    """`documents` is the table of `parsed` that has a row for each document."""
    pyarrow, lengths = require(), numpy.diff(parsed.bounds)
    numbers = numpy.arange(len(lengths)).repeat(lengths)
    firsts = numpy.array(parsed.bounds, "int32")[numbers]
    sentences = numpy.cumsum(parsed.starts == 1, dtype="int32")
    columns = {name: documents[name].take(numbers) for name in ("source", "id", "part")}
    # It is a key of the self-join, and in SQL a null matches nothing.
    columns["source"] = columns["source"].fill_null("")
    columns |= {
        "document": numbers.astype("int64"),
        "sentence": sentences - sentences[firsts],
        "position": numpy.arange(parsed.n_words, dtype="int32") - firsts,
    }
    for field, name in _OF_WORDS.items():
        if field in documents.column_names:
            columns[name] = documents[field].combine_chunks().flatten()
    columns["head"] = parsed.heads - firsts
    for name in filter(columns.__contains__, _OF_HEADS):
        columns[f"head_{name}"] = columns[name].take(parsed.heads)
    for field in kept:
        name = field
        while name.casefold() in map(str.casefold, columns):
            name = f"input_{name}"
        columns[name] = documents[field].take(numbers)
    return pyarrow.table(columns, metadata={_N_DOCUMENTS: str(len(lengths))})


def renumbered(tables: Iterable[Any]) -> Iterator[Any]:
    """Each table's documents are numbered on from those of the tables before it."""
    n_before = 0
    for table in tables:
        numbers = require().array(table["document"].to_numpy() + n_before)
        yield table.set_column(table.column_names.index("document"), "document", numbers)
        n_before += int(table.schema.metadata[_N_DOCUMENTS])
