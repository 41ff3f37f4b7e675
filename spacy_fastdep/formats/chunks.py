"""Cutting text into chunks of whole records, with no step of Python for each record.

A chunk ends at the first boundary that starts at or after a multiple of the chunk size. So a reader
that starts in the middle of a file finds the same cuts as one that reads it all.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ..files.blocks import with_plain_ends
from .records import MAX_RECORD_BYTES, MAX_RECORDS, Chunk

_END = rb"(?:\r?\n|\r(?=[^\n]))"
_BLANK_LINE = _END + rb"[ \t]*" + _END
_LINE_END = re.compile(_END)
# In CoNLL-U a boundary follows a row, as comments that stand alone go with the next sentence.
_BOUNDARIES = {
    "paragraphs": re.compile(_BLANK_LINE),
    "conllu": re.compile(rb'[\r\n](?!"?#)\S[^\r\n]*' + _BLANK_LINE),
}


class Counts(NamedTuple):
    n_lines: int
    n_records: int
    is_blank: bool  # A line of a paragraph that won't decode has no number, but must be reported.


class Chunker:
    """`blocks` start at the byte `start`, a multiple of `size`, and keep their own line ends."""

    def __init__(self, blocks: Iterator[bytes], kind: str, size: int, start: int = 0) -> None:
        self.blocks, self.kind, self.size = blocks, kind, size
        self.boundary = _BOUNDARIES.get(kind, _LINE_END)
        # How far to look for one. Only a line must be parsed whole, however long it is.
        self.reach = MAX_RECORD_BYTES // (16 if kind in _BOUNDARIES else 1)
        self.held, self.start = bytearray(), start
        self.n_taken = 0  # of `held`: a search may start within the last boundary
        self.goal = start or size  # where the search for the next boundary starts
        self.is_stuck = False

    def take(self) -> bytes | None:
        """The next chunk. None at the end, and if no boundary is within reach."""
        at, ahead = self.goal - self.start, 1 << 10
        while True:
            has_more = self._hold(at + ahead)
            if found := self.boundary.search(self.held, at, at + self.reach):
                first, end = found.span()
                break
            if not has_more or ahead > self.reach:
                first = end = len(self.held)
                self.is_stuck = end > at + self.reach
                break
            ahead *= 4
        # A worker takes a chunk of CoNLL-U whole, so none may hide a sentence that is too long.
        self.is_stuck |= self.kind == "conllu" and end - self.n_taken > MAX_RECORD_BYTES
        if self.is_stuck:
            return None
        data = bytes(memoryview(self.held)[self.n_taken : end])
        del self.held[:first]
        self.start, self.n_taken = self.start + first, end - first
        self.goal = (self.start // self.size + 1) * self.size
        # It is empty if this multiple fell within the last boundary, as between CR and LF.
        return data if found or data else None

    def chunks(self, end: float = float("inf")) -> Iterator[tuple[bytes, Counts]]:
        """Those that end at the boundaries for the multiples up to `end`."""
        while self.goal <= end and (data := self.take()) is not None:
            yield from self._counted(data) if data else ()

    def rest(self) -> Iterator[bytes]:
        return chain([bytes(self.held[self.n_taken :])], self.blocks)

    def _hold(self, size: int) -> bool:
        while len(self.held) < size:
            if not (block := next(self.blocks, b"")):
                return False
            self.held += block
        return True

    def _counted(self, data: bytes) -> Iterator[tuple[bytes, Counts]]:
        chunk = Chunk(with_plain_ends(data))
        n_records = chunk.count(self.kind)
        found = self.boundary.search(data, len(data) // 2) if n_records > MAX_RECORDS else None
        if found and found.end() < len(data):
            yield from self._counted(data[: found.end()])
            yield from self._counted(data[found.end() :])
        else:
            is_blank = not (n_records or chunk.records(self.kind))
            yield data, Counts(chunk.data.count(b"\n"), n_records, is_blank)
