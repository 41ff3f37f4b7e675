"""Cutting an input into shards. The cuts depend on its content alone, whoever reads it."""

import codecs
import os
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO, Any

from ..errors import FileError, UserError
from ..files.blocks import count_lines, plain_blocks, raw_blocks, with_plain_ends
from ..files.checksums import Checked, Checksum
from ..files.compression import compression_of
from ..files.lines import content_suffix, with_encoding_advice
from ..formats import detection, parquet, tables
from ..formats.chunks import Chunker
from ..formats.conllu.runs import sentence_runs
from ..formats.records import (
    MAX_RECORD_BYTES,
    MAX_RECORDS,
    BadRecord,
    Chunk,
    Record,
    line_records,
    paragraph_records,
)
from . import ranges
from .executors import Workers
from .recipe import JobRecipe
from .shards import Content, Shard, Source
from .surveys import surveyed

# CoNLL-U takes more bytes a word than text does.
_CONLLU_SCALE = 4
# The fewest that can show whether text is wrapped.
_LINES_IN_HEAD = 4
_SHARDS_A_SURVEY = 4
# A worker decodes a row group from its start, so the main process reads those that are longer.
_MOST_SHARDS_A_GROUP = 16
# A shard's content, a bound on its sentences, and the share of the source that is read by its end.
_Cut = tuple[Content, int, float]


class Cutter:
    """One reading of a source. Given `workers`, it leaves the reading to them where it can."""

    def __init__(
        self, source: Source, recipe: JobRecipe, skip_bad: bool, workers: Workers | None = None
    ) -> None:
        self.source, self.recipe, self.skip_bad = source, recipe, skip_bad
        self.workers = workers or Workers()
        self.name = Path(source.location.name if source.location else "")
        self.kind, self.notes, self.is_by_record = recipe.input_format, list[str](), False
        self.line, self.n_records = 1, 0  # where the next chunk starts
        self.checksum = Checksum()

    def shards(self) -> Generator[Shard, None, None]:
        """At least one. Unless `skip_bad`, none follows a record that is known to be bad."""
        if self.recipe.chooses_models:
            return surveyed(self._shards(), self.recipe.field_choice)
        return self._shards()

    def _shards(self) -> Generator[Shard, None, None]:
        source, location = self.source, self.source.location
        # A file's name need not be UTF-8, but the output must.
        label = os.fsencode(source.label).decode(errors="backslashreplace")
        first_sentence, share_before = 1, 0.0

        def shard(content: Content, share: float) -> Shard:
            notes, self.notes, prefix = self.notes, [], source.id_prefix
            return Shard(
                source.name, label, self.kind, content, prefix, first_sentence, share, notes
            )

        try:
            with (
                source.read_errors(),
                location.open() if location else nullcontext(sys.stdin.buffer) as stream,
            ):
                for content, size, share in self._cuts(stream):
                    yield shard(content, share - share_before)
                    first_sentence, share_before = first_sentence + size, share
        except FileError as error:
            cause = with_encoding_advice(error.cause, self.recipe.encoding)
            raise type(error)(error.source, error.line, cause, error.unit) from None
        if first_sentence == 1:
            yield shard([], 1.0)

    def single_records(self) -> Iterator[Shard]:
        """A shard for each, for a look at the first few."""
        self.recipe, self.is_by_record = replace(self.recipe, shard_bytes=1), True
        return self._shards()

    def digest(self) -> str:
        """Of the bytes that the shards came from, once they are all cut."""
        return self.source.digest(self.checksum if self.checksum.size else None)

    def _cuts(self, stream: IO[bytes]) -> Iterator[_Cut]:
        if self.kind == "auto":
            self.kind = detection.BY_SUFFIX.get(content_suffix(self.name), self.kind)
        has_ranges = bool(self.source.size) and stream.seekable() and not self.is_by_record
        if self.kind == "parquet":
            yield from self._row_groups(stream) if has_ranges else self._all_rows(stream)
            return
        checked: Any = Checked(stream)
        head, blocks = self._head_and_blocks(checked)
        text = with_plain_ends(head).decode("utf-8-sig", "replace").replace("\0", " ")
        self._choose_kind(text)
        if self.kind == "csv":
            options = self.source.name, self.recipe.field_choice, self._note, self.recipe.quoting
            records = tables.read_records(plain_blocks(blocks), text, *options)
            yield from self._gathered(records, checked)
        elif self.is_by_record:
            yield from self._gathered(self._records(blocks), checked)
        elif has_ranges and self.workers.executor and self._is_as_stored(head):
            yield from self._byte_ranges()
            return
        else:
            yield from self._chunks(blocks, checked)
        self.checksum = checked.checksum

    def _head_and_blocks(self, stream: IO[bytes]) -> tuple[bytes, Iterator[bytes]]:
        """Enough text to tell the format by, and then all of the file."""
        compression = compression_of(self.name)
        if self.source.location and self.source.location.may_arrive_decompressed:
            compression = None
        blocks = raw_blocks(stream, self.source.name, compression, self.recipe.encoding)
        first, size, n_lines = [], 0, 0
        for block in blocks:
            first.append(block)
            size, n_lines = size + len(block), n_lines + count_lines(block)
            is_known = self.recipe.input_format != "auto"
            if is_known or n_lines >= _LINES_IN_HEAD or size > MAX_RECORD_BYTES:
                break
        return b"".join(first), chain(first, blocks)

    def _choose_kind(self, head: str) -> None:
        name, choice = self.source.name, self.recipe.field_choice
        if self.kind == "auto":
            self.kind = detection.input_format(head, self.name, name, choice)
        if self.kind in ("csv", "tsv"):
            self.kind = "csv"
        elif self.kind != "jsonl" and head.strip():
            self._refuse_named_fields("CoNLL-U" if self.kind == "conllu" else "plain text")

    def _is_as_stored(self, head: bytes) -> bool:
        """Whether it is UTF-8, and not compressed."""
        start = next(ranges.blocks_from(self.source, 0, 64))
        return codecs.lookup(self.recipe.encoding or "utf-8").name == "utf-8" and head[:64] == start

    @property
    def _size(self) -> int:
        return self.recipe.shard_bytes * (_CONLLU_SCALE if self.kind == "conllu" else 1)

    def _share(self, checksum: Checksum) -> float:
        return min(checksum.size / self.source.size, 1.0) if self.source.size else 0.0

    def _chunks(self, blocks: Iterator[bytes], stream: Checked) -> Iterator[_Cut]:
        chunker = Chunker(blocks, self.kind, self._size)
        for data, (n_lines, n_records, is_blank) in chunker.chunks():
            if not is_blank:
                chunk = Chunk(with_plain_ends(data), self.line, self.n_records)
                yield chunk, len(data), self._share(stream.checksum)
            self.line, self.n_records = self.line + n_lines, self.n_records + n_records
        if chunker.is_stuck:
            yield from self._gathered(self._records(chunker.rest()), stream)

    def _byte_ranges(self) -> Iterator[_Cut]:
        source, step = self.source, _SHARDS_A_SURVEY * self._size
        survey = partial(ranges.survey_text, source, self.kind, self._size)
        tasks = (partial(survey, start, start + step) for start in range(0, source.size, step))
        for found, is_stuck in self.workers.results(tasks):
            for checksum, (n_lines, n_records, is_blank) in found:
                place = self.checksum.size, checksum, self.line, self.n_records
                self.checksum = self.checksum.joined(checksum)
                self.line, self.n_records = self.line + n_lines, self.n_records + n_records
                if not is_blank:
                    read = partial(ranges.read_chunk, source, *place)
                    yield read, checksum.size, self._share(self.checksum)
            if is_stuck:
                yield from self._gathered(self._records(self._unread_blocks()), self)
                return

    def _unread_blocks(self) -> Iterator[bytes]:
        for block in ranges.blocks_from(self.source, self.checksum.size):
            self.checksum = self.checksum.after(block)
            yield block

    def _records(self, blocks: Iterator[bytes]) -> Iterator[Record]:
        """One by one, which copes with a record or a paragraph of any length."""
        if self.kind == "conllu":
            runs = sentence_runs(plain_blocks(blocks), self._size)
            return (run._replace(line=run.line + self.line - 1) for run in runs)
        read = paragraph_records if self.kind == "paragraphs" else line_records
        return read(plain_blocks(blocks), self.line, self.n_records)

    def _gathered(self, records: Iterator[Record], read: "Checked | Cutter") -> Iterator[_Cut]:
        """`read` has the checksum of the bytes read so far."""
        held, size = list[Record](), 0
        for record in records:
            held.append(record)
            size += record.size
            is_fatal = isinstance(record.content, BadRecord) and not self.skip_bad
            is_full = size >= self.recipe.shard_bytes or len(held) == MAX_RECORDS
            if is_full or is_fatal or self.kind == "conllu":
                yield held, size, self._share(read.checksum)
                held, size = [], 0
            if is_fatal:
                return
        if held:
            yield held, size, 1.0

    def _row_groups(self, stream: IO[bytes]) -> Iterator[_Cut]:
        source, choice = self.source, self.recipe.field_choice
        reader = parquet.Reader(stream, source.name, choice)
        stretches = list(pairwise(_stretch_starts(reader, self._size, source.size)))
        tasks = (
            partial(ranges.survey_rows, source, choice, range(a, b), self._size, range(start, end))
            for (a, start), (b, end) in stretches
        )
        for index, (runs, checksum) in enumerate(self.workers.results(tasks)):
            (first, start), (last, end) = stretches[index]
            self.checksum, groups, row = self.checksum.joined(checksum), range(first, last), 0
            records, n_rows = reader.records(groups, self.n_records), sum(one[0] for one in runs)
            for run in runs:
                content: Content
                if self.workers.executor and len(runs) <= _MOST_SHARDS_A_GROUP:
                    rows = range(row, row + run.n_rows)
                    content = partial(
                        ranges.read_rows, source, choice, groups, self.n_records, rows
                    )
                else:
                    content = list(islice(records, run.n_rows))
                row, self.n_records = row + run.n_rows, self.n_records + run.n_rows
                yield content, run.size, (start + (end - start) * row / n_rows) / source.size

    def _all_rows(self, stream: Any) -> Iterator[_Cut]:
        with ExitStack() as stack:
            if not stream.seekable():  # Its index is at its end.
                checked: Any = Checked(stream)
                shutil.copyfileobj(checked, stream := stack.enter_context(tempfile.TemporaryFile()))
                self.checksum = checked.checksum
            reader = parquet.Reader(stream, self.source.name, self.recipe.field_choice)
            yield from self._gathered(reader.records(range(reader.file.num_row_groups)), self)

    def _refuse_named_fields(self, kind: str) -> None:
        for flag, field in self.recipe.field_choice.named()[:1]:
            cause = f"it is read as {kind}, which has no field {field!r} for {flag}"
            if not self.source.is_beside_fields:
                raise UserError(
                    f"{self.source.name}: {cause}. Leave that out, or name the file's format "
                    "with --input-format jsonl or csv"
                )
            self._note(cause)

    def _note(self, message: str) -> None:
        self.notes.append(f"note: {self.source.name}: {message}")


def _stretch_starts(reader: parquet.Reader, size: int, n_bytes: int) -> Iterator[tuple[int, int]]:
    """The first row group and byte of each run of groups that holds about `size`, and the end."""
    yield 0, 0
    held = last = 0
    for number, (group_size, start) in enumerate(reader.groups()):
        if held >= size and last < start < n_bytes:
            yield number, start
            held, last = 0, start
        held += group_size
    yield reader.file.num_row_groups, n_bytes
