"""Reading a stretch of a file in a worker.

A shard's IDs and line numbers depend on all that comes before it. So a quick survey first cuts
and counts each stretch, and the main process only adds up the counts.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ..files.blocks import BLOCK_BYTES, with_plain_ends
from ..files.checksums import Checksum
from ..formats import parquet
from ..formats.chunks import Chunker, Counts
from ..formats.field_choice import FieldChoice
from ..formats.records import Chunk, Record
from .shards import Source

# Past its stretch, a survey usually needs only the end of one record.
_OVERLAP = 1 << 16
_LINE_END = re.compile(rb"[\r\n]")


def blocks_from(source: Source, start: int, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The first has `size` bytes."""
    while start < source.size:
        end = min(start + size, source.size)
        yield _read(source, start, end)
        start, size = end, 4 * BLOCK_BYTES


def survey_text(
    source: Source, kind: str, size: int, start: int, end: int
) -> tuple[list[tuple[Checksum, Counts]], bool]:
    """The chunks between two multiples of `size`, and whether the next could not be cut."""
    blocks = blocks_from(source, start, end - start + _OVERLAP)
    head = next(blocks)
    if start and not _LINE_END.search(head, 0, end - start):
        return [], False  # This is inside a long line, which an earlier stretch reads to its end.
    chunker = Chunker(chain([head], blocks), kind, size, start)
    if start:
        chunker.take()  # which ends the stretch before
    found = [(Checksum().after(data), counts) for data, counts in chunker.chunks(end)]
    return found, chunker.is_stuck


def read_chunk(source: Source, start: int, checksum: Checksum, line: int, n_before: int) -> Chunk:
    data = _read(source, start, start + checksum.size)
    if Checksum().after(data) != checksum:
        raise source.changed()
    return Chunk(with_plain_ends(data), line, n_before)


def survey_rows(
    source: Source, choice: FieldChoice, groups: range, size: int, span: range
) -> tuple[list[parquet.Rows], Checksum]:
    """The shards of some row groups, and the checksum of the bytes in `span`."""
    assert source.location
    checksum = Checksum()
    for start in range(0) if source.tag else span[:: 16 * BLOCK_BYTES]:
        checksum = checksum.after(_read(source, start, min(start + 16 * BLOCK_BYTES, span.stop)))
    with source.read_errors(), source.location.open_ranges() as stream:
        return list(parquet.Reader(stream, source.name, choice).runs(groups, size)), checksum


def read_rows(
    source: Source, choice: FieldChoice, groups: range, n_before: int, rows: range
) -> list[Record]:
    """`rows` are counted within the groups, and `n_before` rows of the file come before them."""
    assert source.location
    with source.read_errors(), source.location.open_ranges() as stream:
        records = parquet.Reader(stream, source.name, choice).records(groups, n_before, rows.start)
        return list(islice(records, len(rows)))


def _read(source: Source, start: int, end: int) -> bytes:
    assert source.location
    with source.read_errors():
        data = source.location.read_range(start, end)
    if len(data) != end - start:
        raise source.changed()
    return data
