"""A column's strings as CoNLL-U can hold them."""

from itertools import accumulate

import numpy

from ...annotations import Column, PackedStrings
from .sentence import BLANK


def pack(column: Column, n_words: int, key: str, padding: int) -> tuple[bytes, numpy.ndarray, int]:
    """The values end to end, their offsets, and the longest one's size. `key` is one of MISC's."""
    codes = column.codes
    if len(codes) != n_words or codes.min() < 0 or codes.max() >= len(column.values):
        raise ValueError("a column does not fit the words")
    if isinstance(packed := column.values, PackedStrings) and not key:
        return packed.data + bytes(padding), packed.offsets, int(numpy.diff(packed.offsets).max())
    # Whitespace could end the column or the line.
    values = [" ".join(value.split()) for value in column.values]
    if key:
        values = [
            value and f"{key}={value.replace('|', '_').replace(' ', '_')}" for value in values
        ]
    cells = [(value or BLANK * (not key)).encode() for value in values]
    offsets = numpy.fromiter(accumulate(map(len, cells), initial=0), "int32")
    return b"".join(cells) + bytes(padding), offsets, max(map(len, cells))
