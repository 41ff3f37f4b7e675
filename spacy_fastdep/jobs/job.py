"""Running a bulk job: into a stream, or into files in a way that can be taken up again."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import IO, Protocol

from ..files.locations import Location
from . import folder_state, output_formats
from .cutter import Cutter
from .drafts import Draft
from .earlier_work import EarlierWork, summary_of
from .executors import Workers, done
from .field_checks import KeptFields
from .ledger import Ledger, OutputPart
from .plan import PlannedOutput
from .recipe import JobRecipe, RunOptions
from .shards import Source
from .tasks import OutputTasks, Stored, TaskResult, to_bytes
from .worker import Tally

# A worker reads a file up to this share of a shard's size itself, which spares the main process.
_SMALL_FILE = 0.5


class Listener(Protocol):
    def expect(self, n_bytes: int) -> None: ...
    def note(self, message: str) -> None: ...
    def count(self, tally: Tally, n_bytes: float, is_new: bool) -> None: ...


@dataclass
class _Pending:
    tasks: OutputTasks
    sources: list[Source]
    waits: bool  # to replace an old result, until all the job's input has been parsed
    # The parts that an earlier run left, by their folders and numbers.
    earlier: dict[str, OutputPart]
    parts: list[Stored] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)
    draft: Draft | None = None
    has_changed: bool = False


@dataclass
class ParsingJob:
    recipe: JobRecipe
    options: RunOptions
    workers: Workers
    listener: Listener
    overwrite: bool
    mix_releases: bool = False

    def to_stream(self, sources: list[Source], out: IO[bytes]) -> None:
        kept_fields = self._kept_fields(sources)
        sizes = {source.name: source.size for source in sources}

        def futures() -> Iterator[tuple[float, Future]]:
            shards = (self._cutter(source).shards() for source in sources)
            for shard in kept_fields.watched(chain.from_iterable(shards)):
                task = partial(to_bytes, shard, self.recipe, self.options)
                yield shard.share * sizes[shard.source], self.workers.submit(task)

        def parts() -> Iterator[bytes]:
            for n_bytes, (data, tally) in self.workers.in_order(futures()):
                self.listener.count(tally, n_bytes, True)
                yield data

        self.listener.expect(sum(source.size for source in sources))
        output_formats.join(parts(), self.recipe, out)

    def to_file(self, sources: list[Source], file: Location) -> None:
        """The state goes once the file is whole, and the old file stays until then."""
        self._kept_fields(sources)
        ledger, outputs = Ledger.beside(file), [PlannedOutput(file.name, sources)]
        with ledger.claimed(file):
            try:
                self._make(outputs, ledger, file, splits=False)
            finally:
                if not ledger.part_notes():
                    ledger.state.remove_folder()

    def to_folder(self, outputs: list[PlannedOutput], folder: Location, ledger: Ledger) -> None:
        self._kept_fields([source for output in outputs for source in output.sources])
        with ledger.claimed(folder):
            folder_state.make_folder(ledger)
            if old := folder_state.misplaced(ledger):
                is_moving = old.state != ledger.state
                with old.claimed(folder) if is_moving else nullcontext():
                    # A job that is refused can still be finished by the release that began it.
                    if not (is_moving and ledger.job.exists()):
                        self._earlier(old, outputs).replaced(self.workers, folder)
                    folder_state.migrate(old, ledger)
                if is_moving:
                    old.state.remove_folder()
            self._make(outputs, ledger, folder, splits=True)

    def _kept_fields(self, sources: list[Source]) -> KeptFields:
        kept_fields = KeptFields(self.recipe, self.options.skip_bad, self.listener.note)
        kept_fields.look_in_files(sources)
        return kept_fields

    def _earlier(self, ledger: Ledger, outputs: list[PlannedOutput]) -> EarlierWork:
        choices = self.overwrite, self.mix_releases
        return EarlierWork(ledger, outputs, self.recipe, *choices, self.listener.note)

    def _cutter(self, source: Source) -> Cutter:
        workers = self.workers if self._is_large(source) else None
        return Cutter(source, self.recipe, self.options.skip_bad, workers)

    def _make(
        self, outputs: list[PlannedOutput], ledger: Ledger, target: Location, splits: bool
    ) -> None:
        earlier = self._earlier(ledger, outputs)
        replaced = earlier.replaced(self.workers, target)
        earlier.begin()
        parts: dict[Location, dict[str, OutputPart]] = defaultdict(dict)
        for note in earlier.parts:
            part = OutputPart(note.parent / note.name.removesuffix(".json"))
            parts[note.parent.parent][_place(part)] = part
        pending = []
        for (name, sources), old in zip(outputs, replaced, strict=True):
            if old is not None:
                found = parts[(entry := ledger.entry(name)).parts_folder]
                options = self.recipe, self.options, old, bool(found), splits, self.overwrite
                waits = bool(old or earlier.foreign_files)
                pending.append(_Pending(OutputTasks(entry, *options), sources, waits, found))
        try:
            self._run(pending)
        finally:
            for draft in filter(None, (output.draft for output in pending)):
                draft.file.remove()
        earlier.end()
        ledger.parts.remove_folder(ledger.entry(name).parts_folder.name for name, _ in outputs)

    def _run(self, outputs: list[_Pending]) -> None:
        self.listener.expect(sum(source.size for one in outputs for source in one.sources))
        whole, removals = list[_Pending](), list[Future]()
        assemblies: list[tuple[_Pending, Future]] = []

        def finish_first() -> None:
            output, assembly = assemblies.pop(0)
            assembly.result()
            removals.extend(output.draft.remove_parts() if output.draft else ())

        for (output, n_bytes), progress in self.workers.in_order(self._futures(outputs)):
            if progress:
                self._take(output, progress, n_bytes)
            else:
                for source in filter(self._is_large, output.sources):
                    source.require_unchanged()
                whole += [output] if output.parts and not output.waits else []
            while whole and (not whole[0].draft or whole[0].draft.is_ready()):
                assemblies.append(self._assemble(whole.pop(0)))
            while assemblies and assemblies[0][1].done():
                finish_first()
        assemblies += map(self._assemble, whole + [one for one in outputs if one.waits])
        while assemblies:
            finish_first()
        for removal in removals:
            removal.result()

    def _take(self, output: _Pending, progress: TaskResult, n_bytes: float) -> None:
        output.digests += [progress.digest] if progress.digest else []
        for part, checksum, tally, is_new in progress.outcomes:
            self.listener.count(tally, n_bytes / len(progress.outcomes), is_new)
            if part:
                output.parts.append(Stored(part, checksum, len(tally.skipped)))
                if output.draft:
                    output.draft.add(output.parts[-1])
                if (old := output.earlier.pop(_place(part), part)) != part:
                    self._drop(old, output)

    def _drop(self, old: OutputPart, output: _Pending) -> None:
        if not output.has_changed:
            name = output.tasks.entry.name
            self.listener.note(f"The input of {name} has changed, so its old parts are dropped.")
        output.has_changed = True
        old.note.remove()
        old.location.remove()

    def _assemble(self, output: _Pending) -> tuple[_Pending, Future]:
        joined = output.draft.filled() if output.draft else None
        task = partial(output.tasks.assemble, output.parts, summary_of(output.digests), joined)
        return output, self.workers.submit(task)

    def _is_large(self, source: Source) -> bool:
        return source.size > _SMALL_FILE * self.recipe.shard_bytes

    def _draft(self, output: _Pending) -> Draft | None:
        entry = output.tasks.entry
        # Machines that write to one file at once may spoil it.
        is_local = self.workers.is_local and entry.state.is_local
        is_long = sum(source.size for source in output.sources) > self.recipe.shard_bytes
        if is_local and is_long and self.recipe.output_format in output_formats.END_TO_END:
            return Draft(
                entry.parts_folder / "joined", entry.destination / entry.name, self.workers
            )
        return None

    def _futures(self, outputs: list[_Pending]) -> Iterator[tuple[tuple[_Pending, float], Future]]:
        """Each gives a `Progress`. One that gives None ends each output."""
        submit = self.workers.submit
        for output in outputs:
            tasks, may_publish = output.tasks, len(output.sources) == 1 and not output.waits
            # The drafts of all that wait would double the room that the job takes.
            if not output.waits or output is outputs[-1]:
                output.draft = self._draft(output)
            for source in output.sources:
                if not self._is_large(source):
                    task = partial(tasks.whole_file, source, may_publish)
                    yield (output, source.size), submit(task)
                    continue
                cutter, folder = self._cutter(source), tasks.folder_of(source)
                for number, shard in enumerate(cutter.shards()):
                    task = partial(tasks.to_part, shard, folder, number)
                    yield (output, shard.share * source.size), submit(task)
                yield (output, 0), done(TaskResult([], cutter.digest()))
            yield (output, 0), done(None)


def _place(part: OutputPart) -> str:
    """Its folder and its number."""
    return part.location.path.rpartition("-")[0]
