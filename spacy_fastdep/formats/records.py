"""The units of input: finding them in a file, and decoding each."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..annotations import Document
from ..files.blocks import split_lines
from ..files.lines import encoding_fault
from .paragraphs import HARD_LIMIT, SOFT_LIMIT, Paragraphs

MAX_RECORD_BYTES = 16 << 20
# In a shard. Each takes memory, however short it is.
MAX_RECORDS = 20_000
TOO_LONG = f"a record may hold at most {MAX_RECORD_BYTES >> 20} MiB, and this one is longer"
_ABOUT_JSONL = "JSONL has one object on each line, as `jq -c` writes it"
# What `bytes.strip` takes, which decides whether a line is a record.
_BLANKS = " \t\v\f"
_BEFORE_BLANK_LINE = re.compile(rb"\n(?=(?:\xef\xbb\xbf)?[ \t\v\f]*\n)")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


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


class Chunk(NamedTuple):
    """Whole records, in UTF-8 with plain line ends."""

    data: bytes
    line: int = 1  # its first
    n_before: int = 0  # records

    def count(self, kind: str) -> int:
        if kind == "conllu":
            return min(len(self.data), 1)
        if kind != "paragraphs":
            lines = b"\n%b\n" % self.data
            return lines.count(b"\n") - 1 - len(_BEFORE_BLANK_LINE.findall(lines))
        if (paragraphs := self._paragraphs()) is not None:
            return len(paragraphs)
        return self.records(kind)[-1].number - self.n_before

    def records(self, kind: str) -> list[Record]:
        if kind == "conllu":
            return [Record(self.line, 0, self.data.removeprefix(codecs.BOM_UTF8))]
        read = paragraph_records if kind == "paragraphs" else line_records
        return list(read(iter([self.data]), self.line, self.n_before))

    def texts(self, kind: str) -> list[str] | None:
        """Those of its records, if it is plain text with no fault and nothing to cut."""
        if kind == "paragraphs":
            if (paragraphs := self._paragraphs()) is None:
                return None
            return ["\n".join(map(str.strip, one.split("\n"))) for one in paragraphs]
        if kind == "jsonl" or len(self.data) > MAX_RECORD_BYTES or (text := self._text()) is None:
            return None
        return [bare for one in text.split("\n") if (bare := one.strip()) or one.strip(_BLANKS)]

    def _paragraphs(self) -> list[str] | None:
        if (text := self._text()) is None:
            return None
        found = list(filter(None, map(str.strip, _PARAGRAPH_BREAK.split(text))))
        return found if max(map(len, found), default=0) < SOFT_LIMIT else None

    def _text(self) -> str | None:
        if b"\0" not in self.data:
            with suppress(UnicodeDecodeError):
                return self.data.decode().removeprefix("\ufeff").replace("\n\ufeff", "\n")
        return None


def line_records(blocks: Iterator[bytes], first_line: int, number: int) -> Iterator[Record]:
    """`number` is that of the record before."""
    refused = 0
    for line, data, is_whole in split_lines(blocks, MAX_RECORD_BYTES, first_line):
        if line != refused and (data.strip() or not is_whole):
            number += 1
            if not is_whole or len(data) > MAX_RECORD_BYTES:
                refused = line
            yield Record(line, number, BadRecord(TOO_LONG) if line == refused else data)


def paragraph_records(blocks: Iterator[bytes], first_line: int, number: int) -> Iterator[Record]:
    joiner, line, part = Paragraphs(), 0, 0

    def records(parts: Iterator[tuple[str, bool, bool]]) -> Iterator[Record]:
        nonlocal number, part
        for text, is_first, is_last in parts:
            number, part = (number + 1, 0) if is_first else (number, part + 1)
            yield Record(line, number, Document(text, str(number), is_first, is_last, part=part))

    for line, data, is_whole in split_lines(blocks, HARD_LIMIT, first_line):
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
