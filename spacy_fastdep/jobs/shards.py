"""Cutting an input into shards. Where the cuts fall depends on its content alone."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import FileError, UserError
from ..files.blocks import read_blocks
from ..files.compression import compression_of
from ..files.lines import STDIN, content_suffix, with_encoding_advice
from ..files.locations import FileFacts, Location
from ..formats import detection, parquet, tables
from ..formats.conllu.runs import sentence_runs
from ..formats.records import MAX_RECORD_BYTES, BadRecord, Record, line_records, paragraph_records
from .recipe import Recipe

# CoNLL-U takes more bytes a word than text does.
_CONLLU_SCALE = 4
_MAX_RECORDS = 20_000
# The fewest that can show whether text is wrapped.
_LINES_IN_HEAD = 4


class Source(NamedTuple):
    name: str  # for messages
    location: Location | None  # None for standard input
    facts: FileFacts | None = None  # from before it was read
    id_prefix: str = ""  # for its sentences, where it shares an output
    label: str = STDIN  # its path below the folder that holds all the inputs
    is_beside_fields: bool = False  # whether another input has the fields that the user named

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        return self.location is None or (not self.facts and self.location.is_stream())

    @property
    def size(self) -> int:
        return self.facts.size if self.facts else 0

    def digest(self, in_format_1: bool = False) -> str:
        """Of the content, and of the extensions, which decide how that is read."""
        location: Any = self.location
        try:
            if in_format_1 and not location.is_local:
                content = location.ask(location.fs.ukey, location.path)
            else:
                content = (self.facts and self.facts.tag) or location.checksum()
        except OSError as error:
            raise UserError(f"cannot read {self.name}: {error.strerror or error}") from None
        return "".join([content, *Path(location.name).suffixes[-2:]])


class Shard(NamedTuple):
    source: str
    label: str
    kind: str  # an input format
    records: list[Record]  # or, for CoNLL-U, one of many sentences
    id_prefix: str
    first_sentence: int  # above that of any sentence before it
    share: float  # of the source, for showing progress
    notes: list[str]  # about the source, for the user


def cut(source: Source, recipe: Recipe, skip_bad: bool) -> Iterator[Shard]:
    """At least one shard. Unless `skip_bad`, none follows a record that is known to be bad."""
    try:
        with source.location.open() if source.location else nullcontext(sys.stdin.buffer) as stream:
            yield from _Cutter(source, stream, recipe).shards(skip_bad)
    except OSError as error:
        raise UserError(f"cannot read {source.name}: {error.strerror or error}") from None
    except FileError as error:
        cause = with_encoding_advice(error.cause, recipe.encoding)
        raise type(error)(error.source, error.line, cause, error.unit) from None


class _Cutter:
    def __init__(self, source: Source, stream: IO[bytes], recipe: Recipe) -> None:
        self.source, self.stream, self.recipe = source, stream, recipe
        self.name = Path(source.location.name if source.location else "")
        self.rows_read, self.notes = 0.0, list[str]()

    def shards(self, skip_bad: bool) -> Iterator[Shard]:
        kind, records = self._records()
        # A file's name need not be UTF-8, but the output must.
        label = os.fsencode(self.source.label).decode(errors="backslashreplace")
        held: list[Record] = []
        size, first_sentence, share_before = 0, 1, 0.0
        for record in chain(records, [None]):
            is_fatal = record and isinstance(record.content, BadRecord) and not skip_bad
            if record:
                held.append(record)
                size += record.size
            is_full = size >= self.recipe.shard_bytes or len(held) == _MAX_RECORDS
            is_full |= kind == "conllu" and bool(held)
            if is_full or is_fatal or (not record and (held or first_sentence == 1)):
                share = self._share_read(kind) if record else 1.0
                name, prefix = self.source.name, self.source.id_prefix
                notes, self.notes = self.notes, []
                share_now = share - share_before
                yield Shard(name, label, kind, held, prefix, first_sentence, share_now, notes)
                held, size, first_sentence, share_before = [], 0, first_sentence + size, share
            if is_fatal:
                return

    def _share_read(self, kind: str) -> float:
        if kind == "parquet" or not self.source.size:
            return self.rows_read
        return min(self.stream.tell() / self.source.size, 1.0)

    def _head_and_blocks(self) -> tuple[str, Iterator[bytes]]:
        """Enough text to tell the format by, and then all of the file."""
        compression = compression_of(self.name)
        if self.source.location and self.source.location.may_arrive_decompressed:
            compression = None
        blocks = read_blocks(self.stream, self.source.name, compression, self.recipe.encoding)
        first, size, n_lines = [], 0, 0
        for block in blocks:
            first.append(block)
            size, n_lines = size + len(block), n_lines + block.count(b"\n")
            is_known = self.recipe.input_format != "auto"
            if is_known or n_lines >= _LINES_IN_HEAD or size > MAX_RECORD_BYTES:
                break
        head = b"".join(first).decode("utf-8-sig", "replace").replace("\0", " ")
        return head, chain(first, blocks)

    def _parquet_records(self) -> Iterator[Record]:
        def note(share: float) -> None:
            self.rows_read = share

        name, choice = self.source.name, self.recipe.field_choice
        if self.stream.seekable():
            yield from parquet.read_records(self.stream, name, choice, note)
            return
        # Its index is at its end.
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            yield from parquet.read_records(copy, name, choice, note)

    def _records(self) -> tuple[str, Iterator[Record]]:
        kind, name, choice = self.recipe.input_format, self.source.name, self.recipe.field_choice
        kind = detection.BY_SUFFIX.get(content_suffix(self.name), kind) if kind == "auto" else kind
        if kind == "parquet":
            return kind, self._parquet_records()
        head, blocks = self._head_and_blocks()
        if kind == "auto":
            kind = detection.input_format(head, self.name, name, choice)
        if kind in ("csv", "tsv"):
            quoting = self.recipe.quoting
            return "csv", tables.read_records(blocks, head, name, choice, self._note, quoting)
        if kind != "jsonl" and head.strip():
            self._refuse_named_fields("CoNLL-U" if kind == "conllu" else "plain text")
        if kind == "conllu":
            return kind, sentence_runs(blocks, _CONLLU_SCALE * self.recipe.shard_bytes)
        return kind, (paragraph_records if kind == "paragraphs" else line_records)(blocks)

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
