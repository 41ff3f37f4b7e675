"""What a worker is asked to do. Each task can run twice, or be cut off, without harm."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from functools import partial
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from ..errors import UserError
from ..files.checksums import Checked, Checksum
from ..files.locations import Location
from . import output_formats
from .cutter import Cutter
from .ledger import SKIPPED_SUFFIX, Entry, OutputPart, Receipt, Writer, key
from .recipe import JobRecipe, RunOptions
from .shards import Shard, Source
from .worker import Tally, parse_shard

# spaCy reads a .spacy file whole, so in a folder each holds only this many shards.
_SHARDS_A_DOCBIN = 8


class Outcome(NamedTuple):
    part: OutputPart | None  # None if the output was made straight away
    checksum: Checksum
    tally: Tally
    is_new: bool


class TaskResult(NamedTuple):
    outcomes: list[Outcome]
    digest: str | None = None  # of a source that has been read to its end


class Stored(NamedTuple):
    """What is remembered of an outcome until its output is assembled."""

    part: OutputPart
    checksum: Checksum
    n_skipped: int


def to_bytes(shard: Shard, recipe: JobRecipe, options: RunOptions) -> tuple[bytes, Tally]:
    tally = _parse(shard, recipe, options, out := io.BytesIO())
    return out.getvalue(), tally


def _parse(shard: Shard, recipe: JobRecipe, options: RunOptions, out: Any) -> Tally:
    tally = parse_shard(shard, recipe, options, out)
    tally.warnings[:0] = shard.notes
    return tally


@dataclass(frozen=True)
class OutputTasks:
    """The work on one output."""

    entry: Entry
    recipe: JobRecipe
    options: RunOptions
    replaced: list[str]  # the files that give way to it
    has_parts: bool  # from an earlier run
    splits: bool  # whether a DocBin may become several
    overwrite: bool

    def folder_of(self, source: Source) -> Location:
        name = key([self.recipe.to_json(), source.id_prefix, source.label])
        return self.entry.parts_folder / name

    def to_part(self, shard: Shard, folder: Location, number: int) -> TaskResult:
        # Named after all that it depends on, so that a changed input or a stray worker can't mix.
        shard = shard.loaded()
        part = OutputPart(folder / f"{number:06}-{shard.digest()}")
        return TaskResult([self._earlier_outcome(part) or self._new_outcome(shard, part)])

    def _earlier_outcome(self, part: OutputPart) -> Outcome | None:
        note = part.finished() if self.has_parts else None
        if note is None or set(note) != {"size", "crc", *(field.name for field in fields(Tally))}:
            return None
        checksum, tally = Checksum(note.pop("size"), note.pop("crc")), Tally(**note)
        # Without --skip-bad, a bad record must stop the job.
        is_usable = self.options.skip_bad or not tally.skipped
        is_whole = not part.location.is_local or part.location.checksum() == checksum
        return Outcome(part, checksum, tally, False) if is_usable and is_whole else None

    def _new_outcome(self, shard: Shard, part: OutputPart) -> Outcome:
        # Waiting for the disk would idle the core. The checksum shows what a power cut has spoilt.
        with part.location.written(is_durable=False) as stream:
            tally = _parse(shard, self.recipe, self.options, out := Checked(stream))
        size, crc = out.checksum
        part.finish(size, asdict(tally) | {"crc": crc}, is_durable=False)
        return Outcome(part, out.checksum, tally, True)

    def whole_file(self, source: Source, may_publish: bool) -> TaskResult:
        """The worker reads a small file itself. An output of one shard needs no parts."""
        cutter, folder = Cutter(source, self.recipe, self.options.skip_bad), self.folder_of(source)
        shards = cutter.shards()
        first = list(islice(shards, 2))
        if may_publish and len(first) == 1:
            data, tally = to_bytes(first[0], self.recipe, self.options)
            source.require_unchanged()
            writers = {self.entry.name: partial(output_formats.join, [data], self.recipe)}
            self._publish(writers, [cutter.digest()], iter(tally.skipped), len(tally.skipped))
            return TaskResult([Outcome(None, Checksum(), tally, True)])
        numbered = enumerate(chain(first, shards))
        outcomes = [self.to_part(shard, folder, number).outcomes[0] for number, shard in numbered]
        source.require_unchanged()
        return TaskResult(outcomes, cutter.digest())

    def assemble(self, parts: list[Stored], inputs: list[str], joined: Location | None) -> None:
        """Join the parts unless they are `joined` already, and put the output in its place."""
        groups = {self.entry.name: parts}
        if self.splits and self.recipe.output_format == "spacy" and len(parts) > _SHARDS_A_DOCBIN:
            stem = PurePosixPath(self.entry.name).with_suffix("")
            groups = {
                f"{stem}/{number:05}.spacy": parts[start : start + _SHARDS_A_DOCBIN]
                for number, start in enumerate(range(0, len(parts), _SHARDS_A_DOCBIN))
            }
        writers = {
            name: joined or partial(output_formats.join, map(_read, group), self.recipe)
            for name, group in groups.items()
        }
        faults = chain.from_iterable(_faults(one.part) for one in parts if one.n_skipped)
        try:
            self._publish(writers, inputs, faults, sum(one.n_skipped for one in parts))
        except _PartGone:
            receipt, folder = self.entry.finished(), self.entry.destination
            is_done = receipt and receipt[:2] == (self.recipe.to_json(), inputs)
            if not (receipt and is_done and folder.sizes(receipt.files) == receipt.files):
                raise parts_gone(folder / self.entry.name) from None
        # Small ones are left to the end of the job, when one request deletes many.
        if len(parts) > 1 and not joined:
            self.entry.parts_folder.remove_folder()

    def _publish(
        self,
        writers: Mapping[str, Writer],
        inputs: list[str],
        faults: Iterator[dict],
        n_skipped: int,
    ) -> None:
        def write_faults(out: IO[bytes]) -> None:
            out.writelines(f"{json.dumps(fault, sort_keys=True)}\n".encode() for fault in faults)

        if n_skipped:
            writers = {self.entry.name + SKIPPED_SUFFIX: write_faults, **writers}
        receipt = Receipt(self.recipe.to_json(), inputs, {}, n_skipped)
        self.entry.publish(writers, receipt, self.replaced, self.overwrite)


def is_list_of_faults(file: Location) -> bool:
    """Whether a job wrote this file of skipped records."""
    with file.open() as stream:
        return stream.read(11) in (b"", b'{"cause": "')


def parts_gone(output: Location) -> UserError:
    return UserError(f"parts of {output} have gone: run the command again")


class _PartGone(Exception):
    pass


def _read(stored: Stored) -> bytes:
    # On a cluster, the machine that wrote it may have failed since.
    if (data := stored.part.location.read()) is None or Checksum().after(data) != stored.checksum:
        raise _PartGone
    return data


def _faults(part: OutputPart) -> list[dict]:
    if (note := part.finished()) is None:
        raise _PartGone
    return note["skipped"]
