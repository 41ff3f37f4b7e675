"""Cutting an input into shards. Where the cuts fall depends on its content alone."""

import codecs
import json
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import UserError
from ..files.blocks import read_blocks
from ..files.compression import COMPRESSORS
from ..files.lines import content_suffix
from ..files.locations import Location
from ..formats import parquet
from ..formats.conllu import reader as conllu_reader
from ..formats.records import (
    MAX_RECORD_BYTES,
    TOO_LONG,
    BadRecord,
    Record,
    line_records,
    paragraph_records,
)
from .recipe import Recipe

KINDS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
KINDS |= dict.fromkeys(conllu_reader.SUFFIXES, "conllu")
# CoNLL-U takes more bytes a word than text does.
_CONLLU_SCALE = 4
_MAX_RECORDS = 20_000
# A blank line may have begun in the block before.
_LOOK_BACK = 100
_BLANK_LINE = re.compile(rb"\n[ \t]*\n")


class Source(NamedTuple):
    name: str  # for messages
    location: Location | None  # None for standard input
    size: int = 0
    id_prefix: str = ""  # for its sentences, where it shares an output

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        return self.location is None or self.location.is_stream()


class Shard(NamedTuple):
    source: str
    kind: str  # an input format
    records: list[Record]  # or, for CoNLL-U, one of many sentences
    id_prefix: str
    first_sentence: int  # above that of any sentence before it
    share: float  # of the source, for showing progress


def cut(source: Source, recipe: Recipe, skip_bad: bool) -> Iterator[Shard]:
    """At least one shard. Unless `skip_bad`, none follows a record that is known to be bad."""
    try:
        with source.location.open() if source.location else nullcontext(sys.stdin.buffer) as stream:
            yield from _Cutter(source, stream, recipe).shards(skip_bad)
    except OSError as error:
        raise UserError(f"cannot read {source.name}: {error.strerror or error}") from None


class _Cutter:
    def __init__(self, source: Source, stream: IO[bytes], recipe: Recipe) -> None:
        self.source, self.stream, self.recipe = source, stream, recipe
        self.rows_read = 0.0

    def shards(self, skip_bad: bool) -> Iterator[Shard]:
        kind, records = self._records()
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
                yield Shard(name, kind, held, prefix, first_sentence, share - share_before)
                held, size, first_sentence, share_before = [], 0, first_sentence + size, share
            if is_fatal:
                return

    def _share_read(self, kind: str) -> float:
        if kind == "parquet" or not self.source.size:
            return self.rows_read
        return min(self.stream.tell() / self.source.size, 1.0)

    def _records(self) -> tuple[str, Iterator[Record]]:
        name, recipe = Path(self.source.location.name if self.source.location else ""), self.recipe
        suffix = content_suffix(name)
        kind = KINDS.get(suffix, "auto") if recipe.input_format == "auto" else recipe.input_format
        if kind == "parquet":
            note = lambda share: setattr(self, "rows_read", share)  # noqa: E731
            return kind, parquet.read_records(self.stream, self.source.name, recipe, note)
        compression = name.suffix.lower() if name.suffix.lower() in COMPRESSORS else ""
        blocks = read_blocks(self.stream, self.source.name, compression, recipe.encoding)
        if kind == "auto":
            head = list(islice(blocks, 1))
            kind, blocks = _sniff(b"".join(head), suffix, recipe), chain(head, blocks)
        if kind == "conllu":
            return kind, _sentence_runs(blocks, _CONLLU_SCALE * recipe.shard_bytes)
        return kind, (paragraph_records if kind == "paragraphs" else line_records)(blocks)


def _sniff(head: bytes, suffix: str, recipe: Recipe) -> str:
    lines = head.decode("utf-8-sig", "replace").split("\n", 1000)
    if conllu_reader.looks_like_conllu(lines):
        return "conllu"
    first = next(filter(str.strip, lines), "")
    has_field = re.match(r'\s*\{\s*"', first) and f"{json.dumps(recipe.text_field)}:" in first
    return "jsonl" if has_field and suffix != ".txt" else "paragraphs"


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
    return bool(line.strip()) and not line.startswith(b"#")
