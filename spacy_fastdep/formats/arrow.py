"""Annotations as an Arrow table, and in Parquet files. No Python object is made for a word."""

import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO, Any

from ..annotations import Annotations
from ..threads import share
from .arrow_arrays import array_of, record_arrays
from .fields import document_runs, list_fields, text_field
from .parquet import require
from .places import Places
from .word_rows import N_DOCUMENTS, renumbered, word_rows

# The words of a chunk of the table, where threads share the work.
_MIN_CHUNK, _MAX_CHUNK = 1 << 13, 1 << 22


def to_arrow(
    parsed: Annotations, kept: Sequence[str] = (), layout: str = "documents", n_threads: int = 1
) -> Any:
    pyarrow, rows = require(), word_rows if layout == "words" else _document_rows
    size = min(max(-(-parsed.n_words // n_threads), _MIN_CHUNK), _MAX_CHUNK)

    def batch(first: int, end: int) -> Any:
        return pyarrow.record_batch(rows(parsed, Places(parsed, first, end), kept))

    tasks = [partial(batch, *run) for run in document_runs(parsed, size)]
    table = pyarrow.Table.from_batches(share(tasks, n_threads))
    if layout == "words":
        return table.replace_schema_metadata({N_DOCUMENTS: str(len(parsed.bounds) - 1)})
    return table


def _document_rows(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    records = record_arrays(parsed, places, kept)
    lists = {
        name: require().ListArray.from_arrays(array_of(bounds), array_of(items))
        for name, (items, bounds) in list_fields(parsed, places).items()
    }
    return {"id": records["id"], "text": array_of(text_field(parsed, places))} | lists | records


def write_parquet(parsed: Annotations, out: IO[bytes], kept: Sequence[str], layout: str) -> None:
    require().parquet.write_table(to_arrow(parsed, kept, layout), out, compression="zstd")


def join_parquet(parts: Iterable[bytes], out: IO[bytes], layout: str) -> None:
    """A row group for each part."""
    parquet, file = require().parquet, None
    tables = (parquet.ParquetFile(io.BytesIO(part)).read(use_threads=False) for part in parts)
    with ExitStack() as stack:
        for table in renumbered(tables) if layout == "words" else tables:
            if file is None:
                options = {"compression": "zstd", "write_statistics": False}
                file = stack.enter_context(parquet.ParquetWriter(out, _schema(table), **options))
            if len(table):
                file.write_table(table)


def _schema(table: Any) -> Any:
    """As `to_arrow` gives it: reading renames the items of lists."""
    pyarrow = require()
    return pyarrow.schema(
        field.with_type(pyarrow.list_(field.type.value_type))
        if pyarrow.types.is_list(field.type)
        else field
        for field in table.schema
    )
