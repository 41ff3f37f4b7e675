"""Annotations as JSON lines."""

import json
from collections.abc import Sequence
from functools import cache, partial
from typing import IO

import numpy

from ..annotations import PROBABILITY, Annotations, Column, as_decimals
from ..threads import in_order
from .fields import ListField, document_runs, list_fields, record_fields, text_field
from .json_rows import json_rows
from .places import Places
from .strings import Strings

# JSON allows these raw, but many readers take them for the end of a line.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_WORDS_A_WRITE = 1 << 14
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def write_jsonl(
    parsed: Annotations, out: IO[bytes], kept: Sequence[str] = (), n_threads: int = 1
) -> None:
    runs = document_runs(parsed, _WORDS_A_WRITE)
    for rows in in_order([partial(_rows, parsed, kept, *run) for run in runs], n_threads):
        out.write(rows)


def _rows(parsed: Annotations, kept: Sequence[str], first: int, end: int) -> bytes:
    places = Places(parsed, first, end)
    fields = record_fields(parsed, places, kept)
    openings = [f'{{"id":{_encode(one)},"text":' for one in fields.pop("id")]

    def closing(row: tuple) -> str:
        return f",{_encode(dict(zip(fields, row, strict=True)))[1:]}\n"

    # Encoding a dict takes microseconds, and with no kept field most rows end alike.
    closings = list(map(closing if kept else cache(closing), zip(*fields.values(), strict=True)))
    lists = list_fields(parsed, places)
    if PROBABILITY in lists:
        decimals = as_decimals(lists[PROBABILITY].items)  # type: ignore[arg-type]
        own = Strings(decimals, None, None, 0, len(decimals.codes))
        lists[PROBABILITY] = ListField(own, places.bounds)
    texts = text_field(parsed, places)
    return json_rows(_strings(openings), texts, lists, _strings(closings), [PROBABILITY])


def _strings(values: list[str]) -> Strings:
    values = [one if one.isascii() else one.translate(_LINE_ENDS) for one in values]
    codes = numpy.arange(len(values), dtype="int32")
    return Strings(Column(codes, values), None, None, 0, len(values))
