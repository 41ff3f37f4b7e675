"""The units of input: finding them in a file, and decoding each."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..annotations import Document
from ..files.blocks import split_lines
from ..files.lines import encoding_fault
from .paragraphs import HARD_LIMIT, Paragraphs

MAX_RECORD_BYTES = 16 << 20
TOO_LONG = f"a record may hold at most {MAX_RECORD_BYTES >> 20} MiB, and this one is longer"
_ABOUT_JSONL = "JSONL has one object on each line, as `jq -c` writes it"


class BadRecord(Exception):
    def __init__(self, cause: str, text: str = "") -> None:
        super().__init__(cause, text)
        self.cause, self.text = cause, text

    def __str__(self) -> str:
        return self.cause


class Record(NamedTuple):
    line: int  # or a Parquet file's row
    number: int  # among the file's records, from 1
    # Bytes are decoded by a worker, so that workers share that cost.
    content: bytes | Document | BadRecord

    @property
    def size(self) -> int:
        if isinstance(content := self.content, Document):
            return 1 + len(content.text) + (len(str(content.kept)) if content.kept else 0)
        return 1 + (0 if isinstance(content, BadRecord) else len(content))


def line_records(blocks: Iterator[bytes]) -> Iterator[Record]:
    number = refused = 0
    for line, data, is_whole in split_lines(blocks, MAX_RECORD_BYTES):
        if line != refused and (data.strip() or not is_whole):
            number += 1
            if not is_whole or len(data) > MAX_RECORD_BYTES:
                refused = line
            yield Record(line, number, BadRecord(TOO_LONG) if line == refused else data)


def paragraph_records(blocks: Iterator[bytes]) -> Iterator[Record]:
    joiner, number, line, part = Paragraphs(), 0, 0, 0

    def records(parts: Iterator[tuple[str, bool, bool]]) -> Iterator[Record]:
        nonlocal number, part
        for text, is_first, is_last in parts:
            number, part = (number + 1, 0) if is_first else (number, part + 1)
            yield Record(line, number, Document(text, str(number), is_first, is_last, part=part))

    for line, data, is_whole in split_lines(blocks, HARD_LIMIT):
        try:
            text = decoded(data)
        except BadRecord:
            yield from records(joiner.end())
            yield Record(line, number, data)
        else:
            yield from records(joiner.add(text, is_whole))
    yield from records(joiner.end())


def decoded(data: bytes) -> str:
    try:
        if b"\0" not in data:
            return data.decode()
    except UnicodeDecodeError:
        pass
    raise BadRecord(str(encoding_fault(data.decode(errors="surrogateescape"))))


def json_object(data: bytes) -> dict[str, Any]:
    text = decoded(data)
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at character {error.pos + 1}" if hasattr(error, "pos") else error  # type: ignore[union-attr]
        raise BadRecord(f"not JSON ({cause}): {_ABOUT_JSONL}") from None
    if not isinstance(fields, dict):
        raise BadRecord(f"expected a JSON object: {_ABOUT_JSONL}")
    return fields
