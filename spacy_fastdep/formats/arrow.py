"""Annotations as an Arrow table. No Python object is made for a word."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ..annotations import Annotations
from ..threads import share
from .arrow_arrays import array_of, record_arrays
from .fields import document_runs, list_fields, text_field
from .parquet import require
from .places import Places
from .span_rows import entity_rows, noun_chunk_rows, sentence_rows
from .word_rows import word_rows

# The words of a chunk of the table, where threads share the work.
_MIN_CHUNK, _MAX_CHUNK = 1 << 13, 1 << 22


def to_arrow(
    parsed: Annotations, kept: Sequence[str] = (), layout: str = "documents", n_threads: int = 1
) -> Any:
    pyarrow, rows = require(), LAYOUTS[layout]
    size = min(max(-(-parsed.n_words // n_threads), _MIN_CHUNK), _MAX_CHUNK)

    def batch(first: int, end: int) -> Any:
        return pyarrow.RecordBatch.from_pydict(rows(parsed, Places(parsed, first, end), kept))

    tasks = [partial(batch, *run) for run in document_runs(parsed, size)]
    return pyarrow.Table.from_batches(share(tasks, n_threads))


def _document_rows(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    records = record_arrays(parsed, places, kept)
    lists = {
        name: require().ListArray.from_arrays(array_of(bounds), array_of(items))
        for name, (items, bounds) in list_fields(parsed, places).items()
    }
    return {"id": records["id"], "text": array_of(text_field(parsed, places))} | lists | records


# What a row stands for, and the function that gives the columns.
LAYOUTS = {
    "documents": _document_rows,
    "words": word_rows,
    "sentences": sentence_rows,
    "entities": entity_rows,
    "noun_chunks": noun_chunk_rows,
}
