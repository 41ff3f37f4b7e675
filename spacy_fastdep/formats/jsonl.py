"""Annotations as JSON lines."""

import json
from typing import IO

import numpy

from ..annotations import Annotations, Column
from .fields import Spans, document_fields, list_fields

# JSON allows these raw, but many readers take them for the end of a line.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_jsonl(parsed: Annotations, out: IO[bytes]) -> None:
    documents = document_fields(parsed)
    lists = {name: (_as_list(items), ends) for name, (items, ends) in list_fields(parsed).items()}
    for i in range(len(parsed.bounds) - 1):
        row = {name: values[i] for name, values in documents.items()}
        row |= {name: items[bounds[i] : bounds[i + 1]] for name, (items, bounds) in lists.items()}
        line = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        if any(chr(code) in line for code in _LINE_ENDS):
            line = line.translate(_LINE_ENDS)
        out.write(f"{line}\n".encode())


def _as_list(items: numpy.ndarray | Column | Spans) -> list:
    if isinstance(items, Spans):
        data, (starts, ends) = items.data, items.spans.T.tolist()
        return [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]
    return items.strings() if isinstance(items, Column) else items.tolist()
