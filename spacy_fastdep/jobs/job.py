"""Running a bulk job: into a stream, or into files in a way that can be taken up again."""

import os
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, NamedTuple, Protocol

from ..errors import UserError
from ..files.locations import Location
from ..files.locks import claimed
from . import output_formats, tasks
from .executors import Workers, done
from .ledger import Entry, Ledger, Part
from .plan import Output
from .recipe import Recipe, RunOptions
from .shards import Source, cut
from .worker import Tally

STATE_FOLDER = ".fastdep-job"
# A worker reads a file up to this share of a shard's size itself, which spares the main process.
_SMALL_FILE = 0.5


class Listener(Protocol):
    def expect(self, n_bytes: int) -> None: ...
    def note(self, message: str) -> None: ...
    def count(self, tally: Tally, n_bytes: float, is_new: bool) -> None: ...


class _Pending(NamedTuple):
    entry: Entry
    sources: list[Source]
    digests: list[str]
    stamps: list[str]
    parts: list[Part]


@dataclass
class Job:
    recipe: Recipe
    options: RunOptions
    workers: Workers
    listener: Listener
    overwrite: bool

    def to_stream(self, sources: list[Source], out: IO[bytes]) -> None:
        def futures() -> Iterator[tuple[float, Future]]:
            for source in sources:
                for shard in cut(source, self.recipe, self.options.skip_bad):
                    task = partial(tasks.to_bytes, shard, self.recipe, self.options)
                    yield shard.share * source.size, self.workers.submit(task)

        def parts() -> Iterator[bytes]:
            for n_bytes, (data, tally) in self.workers.in_order(futures()):
                self.listener.count(tally, n_bytes, True)
                yield data

        self.listener.expect(sum(source.size for source in sources))
        output_formats.join(parts(), self.recipe, out)

    def to_file(self, sources: list[Source], file: Location) -> None:
        """The state goes once the file is whole, and the old file stays until then."""
        name = os.fsencode(file.name)[:200].decode(errors="ignore")
        ledger = Ledger(file.parent / f".{name}{STATE_FOLDER}")
        with claimed(ledger.state / "lock", file):
            try:
                entry = Entry(ledger.state, file.name)
                note = entry.finished()
                # Cut off after the file was put in place?
                is_ours = note and note["files"].get(file.name) == file.size()
                if file.size() is not None and not is_ours:
                    self._require_overwrite(f"{file} exists", "replace it")
                self._begin(ledger, file, sources)
                self._run([self._pending(entry, sources)], file.parent, splits=False)
                if self.overwrite and not (entry.finished() or {}).get("n_skipped"):
                    (file.parent / f"{file.name}{tasks.SKIPPED_SUFFIX}").remove()
                ledger.forget("parts")
            finally:
                if not ledger.has_parts():
                    ledger.state.remove_folder()

    def to_folder(self, outputs: list[Output], folder: Location) -> None:
        ledger = Ledger(folder / STATE_FOLDER)
        with claimed(ledger.state / "lock", folder):
            planned = [self._pending(Entry(ledger.state, name), own) for name, own in outputs]
            self._begin(ledger, folder, [source for one in outputs for source in one.sources])
            # Every refusal comes before anything is removed.
            stale = [self._stale_files(one, folder) for one in planned]
            for one, names in zip(planned, stale, strict=True):
                for name in names or ():
                    (folder / name).remove()
                if names is not None:
                    one.entry.note.remove()
            pending = [one for one, names in zip(planned, stale, strict=True) if names is not None]
            self._describe_earlier(ledger, planned, len(planned) - len(pending))
            self._run(pending, folder, splits=True)
            for one in planned:
                one.entry.parts_folder.remove_folder()

    def _require_overwrite(self, problem: str, remedy: str) -> None:
        if not self.overwrite:
            raise UserError(f"{problem}: pass --overwrite to {remedy}")

    def _describe_earlier(self, ledger: Ledger, planned: list[_Pending], n_done: int) -> None:
        notes = [note for one in planned if (note := one.entry.finished())]
        if n_done:
            n_skipped = sum(note["n_skipped"] for note in notes)
            without = f", without {n_skipped:,} damaged records" if n_skipped else ""
            self.listener.note(f"{n_done:,} of {len(planned):,} files were done already{without}.")
        if others := set(ledger.finished_files()).difference(*(note["files"] for note in notes)):
            self.listener.note(
                f"{len(others):,} files there, such as {min(others)}, are of other inputs."
            )

    def _begin(self, ledger: Ledger, target: Location, sources: list[Source]) -> None:
        """Clear away the work of a job with another recipe. Edited files are the user's."""
        if changes := ledger.changes(self.recipe):
            made = ledger.finished_files() if ledger.state.parent == target else {}
            files = [target / name for name, size in made.items() if (target / name).size() == size]
            names = ", ".join(changes).replace("_fingerprint", "").replace("gpu_floats", "device")
            names = names.replace("_", " ")
            problem = f"{target} has work from a job with another {names}"
            read = {source.location.resolved() for source in sources if source.location}
            if any(file.resolved() in read for file in files):
                raise UserError(f"{problem}, which this job reads: choose another output")
            if files or ledger.has_parts():
                self._require_overwrite(problem, f"delete it ({len(files):,} finished files)")
            for file in files:
                file.remove()
            ledger.forget("parts", "done")
        ledger.begin(self.recipe)

    def _pending(self, entry: Entry, sources: list[Source]) -> _Pending:
        stamps, digests = [], []
        for source in sources:
            assert source.location is not None
            try:
                stamps.append(source.location.stamp())
                # The extensions decide how it is read.
                digests.append(
                    "".join(
                        [
                            source.location.digest(),
                            *PurePosixPath(source.location.name).suffixes[-2:],
                        ]
                    )
                )
            except OSError as error:
                raise UserError(f"cannot read {source.name}: {error.strerror or error}") from None
        return _Pending(entry, sources, digests, stamps, [])

    def _stale_files(self, pending: _Pending, folder: Location) -> list[str] | None:
        """What must go before this output is made, or None if it is done."""
        name, note = pending.entry.name, pending.entry.finished()
        if note is None:
            if (folder / name).size() is not None:
                self._require_overwrite(f"{folder / name} exists", "replace it")
            return [name]
        sizes = {file: (folder / file).size() for file in note["files"]}
        if any(size not in (None, note["files"][file]) for file, size in sizes.items()):
            self._require_overwrite(f"{folder / name} has changed since it was made", "replace it")
        elif note["inputs"] != pending.digests:
            problem = f"{pending.sources[0].name} has changed since {folder / name} was made"
            self._require_overwrite(problem, "parse it again")
        elif None not in sizes.values():
            return None
        return list(sizes)

    def _run(self, outputs: list[_Pending], folder: Location, splits: bool) -> None:
        self.listener.expect(sum(source.size for one in outputs for source in one.sources))
        assemblies = []
        for (output, n_bytes), outcomes in self.workers.in_order(self._futures(outputs)):
            for part, tally, is_new in outcomes or ():
                output.parts.append(part)
                self.listener.count(tally, n_bytes / len(outcomes), is_new)
            if outcomes is None:
                for source, stamp in zip(output.sources, output.stamps, strict=True):
                    if source.location and source.location.stamp() != stamp:
                        output.entry.parts_folder.remove_folder()
                        raise UserError(f"{source.name} changed while it was being read")
                parts = output.entry, output.parts, output.digests
                task = partial(tasks.assemble, *parts, folder, self.recipe, splits, self.overwrite)
                assemblies.append(self.workers.submit(task))
                while assemblies and assemblies[0].done():
                    assemblies.pop(0).result()
        for assembly in assemblies:
            assembly.result()

    def _futures(self, outputs: list[_Pending]) -> Iterator[tuple[tuple[_Pending, float], Future]]:
        """Each gives a list of outcomes. One that gives None ends each output."""
        recipe, options, submit = self.recipe, self.options, self.workers.submit
        for output in outputs:
            folders = self._source_folders(output)
            for source, folder in zip(output.sources, folders, strict=True):
                if source.size <= _SMALL_FILE * recipe.shard_bytes:
                    task = partial(tasks.whole_file, source, folder, recipe, options)
                    yield (output, source.size), submit(task)
                    continue
                for shard, part in tasks.numbered_parts(source, folder, recipe, options):
                    earlier = tasks.earlier_outcome(part, options)
                    task = partial(tasks.to_part, shard, part, recipe, options)
                    future = done([earlier]) if earlier else submit(task)
                    yield (output, shard.share * source.size), future
            yield (output, 0), done(None)

    def _source_folders(self, output: _Pending) -> list[Location]:
        entry, pairs = output.entry, zip(output.sources, output.digests, strict=True)
        folders = [entry.source_folder(self.recipe, digest, one.id_prefix) for one, digest in pairs]
        found = {file.parent for file in entry.parts_folder.files()} - {entry.parts_folder}
        if outdated := found - set(folders):
            self.listener.note(
                f"The input of {entry.name} has changed, so its old parts are dropped."
            )
            for folder in outdated:
                folder.remove_folder()
        return folders
