"""Cutting CoNLL-U into runs of whole sentences, without reading their rows."""

import codecs
import re
from collections.abc import Iterator

from ..records import MAX_RECORD_BYTES, TOO_LONG, BadRecord, Record

# A blank line may have begun in the block before.
_LOOK_BACK = 100
_BLANK_LINE = re.compile(rb"\n[ \t]*\n")


def sentence_runs(blocks: Iterator[bytes], size: int) -> Iterator[Record]:
    """Each ends at the first blank line past `size`, or before a sentence that is too long."""
    held, line, searched, is_skipping = bytearray(), 1, 0, False
    for block in blocks:
        held += block
        while found := _BLANK_LINE.search(
            held, max(0 if is_skipping else size, searched - _LOOK_BACK)
        ):
            if not is_skipping and not _follows_row(held, found.start()):
                searched = found.end() - 1 + _LOOK_BACK
                continue
            run = bytes(held[: found.end()])
            if not is_skipping:
                yield from _within_limit(run, line)
            line, searched, is_skipping = line + run.count(b"\n"), 0, False
            del held[: found.end()]
        searched = len(held)
        if len(held) > size + MAX_RECORD_BYTES:
            if not is_skipping:
                start = max((blank.end() for blank in _BLANK_LINE.finditer(held)), default=0)
                yield from _within_limit(bytes(held[:start]), line)
                yield _too_long(held, start, line + held.count(b"\n", 0, start))
            line, searched, is_skipping = line + held.count(b"\n", 0, -_LOOK_BACK), 0, True
            del held[:-_LOOK_BACK]
    if held and not is_skipping:
        yield from _within_limit(bytes(held), line)


def _within_limit(run: bytes, line: int) -> Iterator[Record]:
    """The run, with a fault in the place of each sentence that is too long."""
    start = taken = 0
    ends = [blank.end() for blank in _BLANK_LINE.finditer(run)] if _is_long(0, len(run)) else []
    for end in [*ends, len(run)]:
        if _is_long(start, end):
            yield Record(line, 0, run[taken:start].removeprefix(codecs.BOM_UTF8))
            yield _too_long(run, start, line + run.count(b"\n", taken, start))
            line, taken = line + run.count(b"\n", taken, end), end
        start = end
    yield Record(line, 0, run[taken:].removeprefix(codecs.BOM_UTF8))


def _is_long(start: int, end: int) -> bool:
    return end - start > MAX_RECORD_BYTES


def _too_long(data: bytes | bytearray, start: int, first_line: int) -> Record:
    """Names the line on which the sentence at `start` passes the limit."""
    rows = data[start : start + MAX_RECORD_BYTES].rstrip(b"\n")
    return Record(first_line + rows.count(b"\n"), 0, BadRecord(TOO_LONG))


def _follows_row(data: bytearray, end: int) -> bool:
    """Comments that stand alone go with the next sentence."""
    line = data[data.rfind(b"\n", 0, end) + 1 : end]
    return bool(line.strip()) and not line.startswith((b"#", b'"#'))
