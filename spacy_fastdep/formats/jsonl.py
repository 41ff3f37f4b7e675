"""Annotations as JSON lines."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import IO

import numpy

from ..annotations import Annotations, Column
from .fields import ListField, Spans, row_fields

# JSON allows these raw, but many readers take them for the end of a line.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_jsonl(parsed: Annotations, out: IO[bytes], kept: Sequence[str] = ()) -> None:
    fields = row_fields(parsed, kept)
    for values in zip(*map(_by_document, fields.values()), strict=True):
        row = dict(zip(fields, values, strict=True))
        line = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        if any(chr(code) in line for code in _LINE_ENDS):
            line = line.translate(_LINE_ENDS)
        out.write(f"{line}\n".encode())


def _by_document(field: list | ListField) -> Iterable:
    if isinstance(field, list):
        return field
    items = _as_list(field.items)
    return (items[start:end] for start, end in pairwise(field.bounds))


def _as_list(items: numpy.ndarray | Column | Spans) -> list:
    if isinstance(items, Spans):
        data, (starts, ends) = items.data, items.spans.T.tolist()
        strings = [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]
        if items.forms:
            for word in numpy.flatnonzero(items.forms.codes).tolist():
                strings[word] = items.forms.values[items.forms.codes[word]]
        return strings
    return items.strings() if isinstance(items, Column) else items.tolist()
