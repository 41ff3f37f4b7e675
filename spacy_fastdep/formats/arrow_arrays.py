"""Arrow's arrays over buffers that are already laid out as it wants them."""

from collections.abc import Sequence
from typing import Any

import numpy

from ..annotations import Annotations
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


def record_arrays(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    pyarrow, fields = require(), record_fields(parsed, places, kept)
    # All shards need one schema, and a field's type may change from record to record.
    fields |= {name: list(map(as_string, fields[name])) for name in kept}
    return {
        name: pyarrow.array(values, pyarrow.int32() if name == "part" else pyarrow.string())
        for name, values in fields.items()
    }
