"""What a worker is asked to do. Each task can run twice, or be cut off, without harm."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from functools import partial
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from ..errors import UserError
from ..files.locations import Location
from . import output_formats
from .ledger import SKIPPED_SUFFIX, Entry, Part, Receipt, key
from .recipe import Recipe, RunOptions
from .shards import Shard, Source, cut
from .worker import Tally, parse_shard

# spaCy reads a .spacy file whole, so in a folder each holds only this many shards.
_SHARDS_A_DOCBIN = 8


class Outcome(NamedTuple):
    part: Part | None  # None if the output was made straight away
    size: int
    tally: Tally
    is_new: bool


class Stored(NamedTuple):
    """What is remembered of an outcome until its output is assembled."""

    part: Part
    size: int
    n_skipped: int


def to_bytes(shard: Shard, recipe: Recipe, options: RunOptions) -> tuple[bytes, Tally]:
    out = io.BytesIO()
    tally = parse_shard(shard, recipe, options, out)
    tally.warnings[:0] = shard.notes
    return out.getvalue(), tally


@dataclass(frozen=True)
class OutputTasks:
    """The work on one output."""

    entry: Entry
    recipe: Recipe
    options: RunOptions
    inputs: list[str]  # as its receipt has them
    replaced: list[str]  # the files that give way to it
    has_parts: bool  # from an earlier run
    splits: bool  # whether a DocBin may become several
    overwrite: bool

    def folder_of(self, source: Source, digest: str) -> Location:
        # Named after all that the parts depend on, so that a stray worker can't mix jobs.
        name = key([self.recipe.to_json(), digest, source.id_prefix, source.label])
        return self.entry.parts_folder / name

    def shards(self, source: Source, folder: Location) -> Iterator[tuple[Shard, Part]]:
        for number, shard in enumerate(cut(source, self.recipe, self.options.skip_bad)):
            yield shard, Part(folder / f"{number:06}")

    def earlier_outcome(self, part: Part) -> Outcome | None:
        note = part.finished() if self.has_parts else None
        if note is None or set(note) != {"size", *(field.name for field in fields(Tally))}:
            return None
        size, tally = note.pop("size"), Tally(**note)
        # Without --skip-bad, a bad record must stop the job.
        is_usable = self.options.skip_bad or not tally.skipped
        return Outcome(part, size, tally, False) if is_usable else None

    def to_part(self, shard: Shard, part: Part) -> list[Outcome]:
        data, tally = to_bytes(shard, self.recipe, self.options)
        part.write(data, asdict(tally))
        return [Outcome(part, len(data), tally, True)]

    def whole_file(self, source: Source, folder: Location, may_publish: bool) -> list[Outcome]:
        """The worker reads a small file itself. An output of one shard needs no parts."""
        shards = self.shards(source, folder)
        first = list(islice(shards, 2))
        if may_publish and len(first) == 1:
            data, tally = to_bytes(first[0][0], self.recipe, self.options)
            self.require_unchanged(source)
            write = partial(output_formats.join, [data], self.recipe)
            self._publish({self.entry.name: write}, iter(tally.skipped), len(tally.skipped))
            return [Outcome(None, len(data), tally, True)]
        outcomes = [
            self.earlier_outcome(part) or self.to_part(shard, part)[0]
            for shard, part in chain(first, shards)
        ]
        self.require_unchanged(source)
        return outcomes

    def require_unchanged(self, source: Source) -> None:
        if source.location and source.location.facts() != source.facts:
            self.entry.parts_folder.remove_folder()
            raise UserError(f"{source.name} changed while it was being read")

    def assemble(self, parts: list[Stored]) -> None:
        """Join the parts, and put the output in its place."""
        groups = {self.entry.name: parts}
        if self.splits and self.recipe.output_format == "spacy" and len(parts) > _SHARDS_A_DOCBIN:
            stem = PurePosixPath(self.entry.name).with_suffix("")
            groups = {
                f"{stem}/{number:05}.spacy": parts[start : start + _SHARDS_A_DOCBIN]
                for number, start in enumerate(range(0, len(parts), _SHARDS_A_DOCBIN))
            }
        writers = {
            name: partial(output_formats.join, map(_read, group), self.recipe)
            for name, group in groups.items()
        }
        faults = chain.from_iterable(_faults(one.part) for one in parts if one.n_skipped)
        try:
            self._publish(writers, faults, sum(one.n_skipped for one in parts))
        except _PartGone:
            receipt, folder = self.entry.finished(), self.entry.destination
            is_done = receipt and receipt[:2] == (self.recipe.to_json(), self.inputs)
            if not (receipt and is_done and folder.sizes(receipt.files) == receipt.files):
                output = folder / self.entry.name
                raise UserError(f"parts of {output} have gone: run the command again") from None
        # Small ones are left to the end of the job, when one request deletes many.
        if len(parts) > 1:
            self.entry.parts_folder.remove_folder()

    def _publish(
        self,
        writers: Mapping[str, Callable[[IO[bytes]], object]],
        faults: Iterator[dict],
        n_skipped: int,
    ) -> None:
        def write_faults(out: IO[bytes]) -> None:
            out.writelines(f"{json.dumps(fault, sort_keys=True)}\n".encode() for fault in faults)

        if n_skipped:
            writers = {self.entry.name + SKIPPED_SUFFIX: write_faults, **writers}
        receipt = Receipt(self.recipe.to_json(), self.inputs, {}, n_skipped)
        self.entry.publish(writers, receipt, self.replaced, self.overwrite)


def is_list_of_faults(file: Location) -> bool:
    """Whether a job wrote this file of skipped records."""
    with file.open() as stream:
        return stream.read(11) in (b"", b'{"cause": "')


class _PartGone(Exception):
    pass


def _read(stored: Stored) -> bytes:
    if (data := stored.part.location.read()) is None or len(data) != stored.size:
        raise _PartGone
    return data


def _faults(part: Part) -> list[dict]:
    if (note := part.finished()) is None:
        raise _PartGone
    return note["skipped"]
