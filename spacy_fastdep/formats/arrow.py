"""Annotations as an Arrow table, and in Parquet files. No Python object is made for a word."""

import io
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, Any

import numpy

from ..annotations import Annotations, Column
from .fields import Spans, document_fields, list_fields
from .parquet import require


def to_arrow(parsed: Annotations) -> Any:
    pyarrow = require()
    arrays = {
        name: pyarrow.array(values, pyarrow.string())
        for name, values in document_fields(parsed).items()
    }
    for name, (items, bounds) in list_fields(parsed).items():
        offsets = pyarrow.array(bounds, pyarrow.int32())
        arrays[name] = pyarrow.ListArray.from_arrays(offsets, _array(pyarrow, items))
    return pyarrow.table(arrays)


def _array(pyarrow: Any, items: numpy.ndarray | Column | Spans) -> Any:
    if isinstance(items, Column):
        return pyarrow.array(items.values, pyarrow.string()).take(items.codes)
    if isinstance(items, Spans):
        # The spans and the gaps between them take turns in one array, which copies no text.
        edges = numpy.append(items.spans, numpy.int32(len(items.data)))
        buffers = map(pyarrow.py_buffer, (edges, items.data))
        with_gaps = pyarrow.StringArray.from_buffers(len(edges) - 1, *buffers)
        return with_gaps.take(numpy.arange(0, len(with_gaps), 2))
    return pyarrow.array(items, pyarrow.int32())


def write_parquet(parsed: Annotations, out: IO[bytes]) -> None:
    require().parquet.write_table(to_arrow(parsed), out, compression="zstd")


def join_parquet(parts: Iterable[bytes], out: IO[bytes]) -> None:
    """A row group for each part."""
    parquet, file = require().parquet, None
    with ExitStack() as stack:
        for part in parts:
            table = parquet.ParquetFile(io.BytesIO(part)).read(use_threads=False)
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
