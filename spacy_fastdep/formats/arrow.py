"""Annotations as an Arrow table, and in Parquet files. No Python object is made for a word."""

import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import IO, Any

import numpy

from ..annotations import Annotations, Column, PackedStrings
from .field_choice import as_string
from .fields import ListField, Spans, row_fields
from .parquet import require
from .word_rows import renumbered, word_rows


def to_arrow(parsed: Annotations, kept: Sequence[str] = (), layout: str = "documents") -> Any:
    pyarrow, arrays = require(), {}
    for name, field in row_fields(parsed, kept).items():
        if isinstance(field, ListField):
            offsets = pyarrow.array(field.bounds, pyarrow.int32())
            arrays[name] = pyarrow.ListArray.from_arrays(offsets, _array(pyarrow, field.items))
        elif name in kept:
            # All shards need one schema, and a field's type may change from record to record.
            arrays[name] = pyarrow.array(list(map(as_string, field)), pyarrow.string())
        else:
            arrays[name] = pyarrow.array(field, "int32" if name == "part" else "string")
    table = pyarrow.table(arrays)
    return word_rows(table, parsed, kept) if layout == "words" else table


def _array(pyarrow: Any, items: numpy.ndarray | Column | Spans) -> Any:
    if isinstance(items, Column) and isinstance(packed := items.values, PackedStrings):
        buffers = map(pyarrow.py_buffer, (packed.offsets, packed.data))
        return pyarrow.StringArray.from_buffers(len(packed), *buffers).take(items.codes)
    if isinstance(items, Column):
        return pyarrow.array(items.values, pyarrow.string()).take(items.codes)
    if isinstance(items, Spans) and items.forms:
        is_spelled, values = items.forms.codes == 0, items.forms.values
        spelled = _array(pyarrow, Spans(items.data, items.spans[is_spelled]))
        places = numpy.where(is_spelled, is_spelled.cumsum() + len(values) - 1, items.forms.codes)
        return pyarrow.concat_arrays([pyarrow.array(values, pyarrow.string()), spelled]).take(
            places
        )
    if isinstance(items, Spans):
        # The spans and the gaps between them take turns in one array, which copies no text.
        edges = numpy.append(items.spans, numpy.int32(len(items.data)))
        buffers = map(pyarrow.py_buffer, (edges, items.data))
        with_gaps = pyarrow.StringArray.from_buffers(len(edges) - 1, *buffers)
        return with_gaps.take(numpy.arange(0, len(with_gaps), 2))
    return pyarrow.array(items, pyarrow.int32())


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
