"""Arrow's arrays over buffers that are already laid out as it wants them."""

from collections.abc import Sequence
from typing import Any

import numpy

from ..annotations import Annotations, Column
from .field_choice import as_string
from .fields import record_fields
from .parquet import require
from .places import Places
from .strings import Strings


def array_of(items: numpy.ndarray | Strings, order: numpy.ndarray | None = None) -> Any:
    """`order` picks some of the strings."""
    pyarrow = require()
    if isinstance(items, Strings):
        kind, buffers = pyarrow.string(), [*items.buffers(pyarrow.allocate_buffer, order)]
        count = items.count if order is None else len(order)
    else:
        kind, buffers = pyarrow.from_numpy_dtype(items.dtype), [pyarrow.py_buffer(items)]
        count = len(items)
    return pyarrow.Array.from_buffers(kind, count, [None, *buffers], 0)


def key_arrays(parsed: Annotations, places: Places, numbers: numpy.ndarray) -> dict[str, Any]:
    """The columns that open a flat table. `numbers` gives each row's document among `places`."""
    records = record_fields(parsed, places, ())

    def repeated(values: list) -> Any:
        if None in values:
            return require().array(values, "string").take(numbers)
        return array_of(Strings(Column(numbers, values), None, None, 0, len(numbers)))

    return {
        # It is a key of the self-join, and in SQL a null matches nothing.
        "source": repeated([source or "" for source in records["source"]]),
        "id": repeated(records["id"]),
        "part": array_of(numpy.array(records["part"], "int32").take(numbers)),
        "document": array_of(numpy.add(numbers, places.first, dtype="int64")),
        "lang": repeated(records["lang"]),
    }


def with_kept(
    columns: dict[str, Any], parsed: Annotations, places: Places, kept: Sequence[str]
) -> dict[str, Any]:
    """A flat table's columns, and each kept field on all the rows of its document."""
    by_document = record_arrays(parsed, places, kept) if kept else {}
    for field in kept:
        name = field
        while name.casefold() in map(str.casefold, columns):
            name = f"input_{name}"
        columns[name] = by_document[field].take(columns["document"].to_numpy() - places.first)
    return columns


def record_arrays(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    pyarrow, fields = require(), record_fields(parsed, places, kept)
    # All shards need one schema, and a field's type may change from record to record.
    fields |= {name: list(map(as_string, fields[name])) for name in kept}
    return {
        name: pyarrow.array(values, pyarrow.int32() if name == "part" else pyarrow.string())
        for name, values in fields.items()
    }
