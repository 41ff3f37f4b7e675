"""Cutting an input into shards. Where the cuts fall depends on its content alone."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import FileError, UserError
from ..files.blocks import read_blocks
from ..files.compression import compression_of
from ..files.lines import STDIN, content_suffix
from ..files.locations import FileFacts, Location
from ..formats import detection, parquet, tables
from ..formats.records import (
    ENCODING_ADVICE,
    MAX_RECORD_BYTES,
    TOO_LONG,
    BadRecord,
    Record,
    line_records,
    paragraph_records,
)
from .recipe import Recipe

# CoNLL-U takes more bytes a word than text does.
_CONLLU_SCALE = 4
_MAX_RECORDS = 20_000
# A blank line may have begun in the block before.
_LOOK_BACK = 100
_BLANK_LINE = re.compile(rb"\n[ \t]*\n")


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
        advice = ENCODING_ADVICE * error.cause.endswith("as UTF-8")
        raise FileError(error.source, error.line, error.cause + advice) from None


def has_text_column(source: Source, recipe: Recipe) -> bool:
    assert source.location
    try:
        with source.location.open() as stream:
            head, _ = _Cutter(source, stream, recipe).head_and_blocks()
    except (OSError, UserError):
        return True  # the job will say what is wrong with it
    return tables.find_header(head, recipe.text_field) is not None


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

    def head_and_blocks(self) -> tuple[str, Iterator[bytes]]:
        """Enough text to tell the format by, and then all of the file."""
        compression = compression_of(self.name)
        blocks = read_blocks(self.stream, self.source.name, compression, self.recipe.encoding)
        first = next(blocks, b"")
        return first.decode("utf-8-sig", "replace").replace("\0", " "), chain([first], blocks)

    def _records(self) -> tuple[str, Iterator[Record]]:
        kind, name, choice = self.recipe.input_format, self.source.name, self.recipe.field_choice
        kind = detection.BY_SUFFIX.get(content_suffix(self.name), kind) if kind == "auto" else kind
        if kind == "parquet":
            if self.source.is_stream and not self.stream.seekable():
                raise UserError(f"{name} is a pipe, and Parquet can be read only from a file")
            note = lambda share: setattr(self, "rows_read", share)  # noqa: E731
            return kind, parquet.read_records(self.stream, name, choice, note)
        head, blocks = self.head_and_blocks()
        if kind == "auto":
            kind = detection.input_format(head, self.name, name, choice)
            if kind == "paragraphs" and detection.has_a_document_a_line(head):
                self._note(
                    "its lines are joined into one paragraph, as no blank lines come between them. "
                    "If each line is a document, pass --input-format lines"
                )
        if kind in ("csv", "tsv"):
            return "csv", tables.read_records(blocks, head, name, choice, self._note)
        if kind != "jsonl" and head.strip():
            self._refuse_named_fields("CoNLL-U" if kind == "conllu" else "plain text")
        if kind == "conllu":
            return kind, _sentence_runs(blocks, _CONLLU_SCALE * self.recipe.shard_bytes)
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


def _sentence_runs(blocks: Iterator[bytes], size: int) -> Iterator[Record]:
    """Runs of whole sentences, each ending at the first blank line past `size`."""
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
                yield Record(line, 0, run.removeprefix(codecs.BOM_UTF8))
            line, searched, is_skipping = line + run.count(b"\n"), 0, False
            del held[: found.end()]
        searched = len(held)
        if len(held) > size + MAX_RECORD_BYTES:
            start = max((blank.end() for blank in _BLANK_LINE.finditer(held)), default=0)
            if not is_skipping:
                yield Record(line, 0, bytes(held[:start]))
                yield Record(line + held.count(b"\n", 0, start), 0, BadRecord(TOO_LONG))
            line, searched, is_skipping = line + held.count(b"\n", 0, -_LOOK_BACK), 0, True
            del held[:-_LOOK_BACK]
    if held and not is_skipping:
        yield Record(line, 0, bytes(held).removeprefix(codecs.BOM_UTF8))


def _follows_row(data: bytearray, end: int) -> bool:
    """Comments that stand alone go with the next sentence."""
    line = data[data.rfind(b"\n", 0, end) + 1 : end]
    return bool(line.strip()) and not line.startswith((b"#", b'"#'))
