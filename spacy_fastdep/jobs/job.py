"""Running a bulk job: into a stream, or into files in a way that can be taken up again."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO, NamedTuple, Protocol

from ..files.locations import Location
from . import folder_state, output_formats
from .earlier_work import EarlierWork, summary_of
from .executors import Workers, done
from .field_checks import KeptFields
from .ledger import Ledger
from .plan import Output
from .recipe import Recipe, RunOptions
from .shards import Source, cut
from .tasks import OutputTasks, Stored, to_bytes
from .worker import Tally

# A worker reads a file up to this share of a shard's size itself, which spares the main process.
_SMALL_FILE = 0.5


class Listener(Protocol):
    def expect(self, n_bytes: int) -> None: ...
    def note(self, message: str) -> None: ...
    def count(self, tally: Tally, n_bytes: float, is_new: bool) -> None: ...


class _Pending(NamedTuple):
    tasks: OutputTasks
    sources: list[Source]
    digests: list[str]
    waits: bool  # to replace an old result, until all the job's input has been parsed
    parts: list[Stored]


@dataclass
class Job:
    recipe: Recipe
    options: RunOptions
    workers: Workers
    listener: Listener
    overwrite: bool
    mix_releases: bool = False

    def to_stream(self, sources: list[Source], out: IO[bytes]) -> None:
        kept_fields = self._kept_fields(sources)
        sizes = {source.name: source.size for source in sources}

        def futures() -> Iterator[tuple[float, Future]]:
            shards = (cut(source, self.recipe, self.options.skip_bad) for source in sources)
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
        ledger, outputs = Ledger.beside(file), [Output(file.name, sources)]
        with ledger.claimed(file):
            try:
                self._make(outputs, _digests(outputs), ledger, file, splits=False)
            finally:
                if not ledger.part_notes():
                    ledger.state.remove_folder()

    def to_folder(self, outputs: list[Output], folder: Location, ledger: Ledger) -> None:
        self._kept_fields([source for output in outputs for source in output.sources])
        with ledger.claimed(folder):
            folder_state.make_folder(ledger)
            digests = _digests(outputs)
            if old := folder_state.misplaced(ledger):
                is_moving = old.state != ledger.state
                with old.claimed(folder) if is_moving else nullcontext():
                    # A job that is refused can still be finished by the release that began it.
                    if not (is_moving and ledger.job.exists()):
                        self._earlier(old, outputs).replaced(digests, folder)
                    folder_state.migrate(old, ledger)
                if is_moving:
                    old.state.remove_folder()
            self._make(outputs, digests, ledger, folder, splits=True)

    def _kept_fields(self, sources: list[Source]) -> KeptFields:
        kept_fields = KeptFields(self.recipe, self.options.skip_bad, self.listener.note)
        kept_fields.look_in_files(sources)
        return kept_fields

    def _earlier(self, ledger: Ledger, outputs: list[Output]) -> EarlierWork:
        choices = self.overwrite, self.mix_releases
        return EarlierWork(ledger, outputs, self.recipe, *choices, self.listener.note)

    def _make(
        self,
        outputs: list[Output],
        digests: list[list[str]],
        ledger: Ledger,
        target: Location,
        splits: bool,
    ) -> None:
        earlier = self._earlier(ledger, outputs)
        replaced = earlier.replaced(digests, target)
        earlier.begin()
        part_folders = defaultdict(set)
        for note in earlier.parts:
            part_folders[note.parent.parent].add(note.parent)
        pending = []
        for (name, sources), own_digests, old in zip(outputs, digests, replaced, strict=True):
            if old is not None:
                found = part_folders[(entry := ledger.entry(name)).parts_folder]
                tasks = OutputTasks(
                    entry,
                    self.recipe,
                    self.options,
                    summary_of(own_digests),
                    old,
                    has_parts=bool(found),
                    splits=splits,
                    overwrite=self.overwrite,
                )
                self._drop(found - set(map(tasks.folder_of, sources, own_digests)), name)
                waits = bool(old or earlier.foreign_files)
                pending.append(_Pending(tasks, sources, own_digests, waits, []))
        self._run(pending)
        earlier.end()
        ledger.parts.remove_folder(ledger.entry(name).parts_folder.name for name, _ in outputs)

    def _drop(self, outdated: set[Location], name: str) -> None:
        if outdated:
            self.listener.note(f"The input of {name} has changed, so its old parts are dropped.")
        for folder in outdated:
            folder.remove_folder()

    def _run(self, outputs: list[_Pending]) -> None:
        self.listener.expect(sum(source.size for one in outputs for source in one.sources))
        assemblies = []
        for (output, n_bytes), outcomes in self.workers.in_order(self._futures(outputs)):
            for part, size, tally, is_new in outcomes or ():
                output.parts.extend([Stored(part, size, len(tally.skipped))] if part else ())
                self.listener.count(tally, n_bytes / len(outcomes), is_new)
            if outcomes is None:
                for source in filter(self._is_large, output.sources):
                    output.tasks.require_unchanged(source)
                if output.parts and not output.waits:
                    assemblies.append(self._assemble(output))
                while assemblies and assemblies[0].done():
                    assemblies.pop(0).result()
        for assembly in assemblies + [self._assemble(one) for one in outputs if one.waits]:
            assembly.result()

    def _assemble(self, output: _Pending) -> Future:
        return self.workers.submit(partial(output.tasks.assemble, output.parts))

    def _is_large(self, source: Source) -> bool:
        return source.size > _SMALL_FILE * self.recipe.shard_bytes

    def _futures(self, outputs: list[_Pending]) -> Iterator[tuple[tuple[_Pending, float], Future]]:
        """Each gives a list of outcomes. One that gives None ends each output."""
        submit = self.workers.submit
        for output in outputs:
            tasks, may_publish = output.tasks, len(output.sources) == 1 and not output.waits
            for source, digest in zip(output.sources, output.digests, strict=True):
                folder = tasks.folder_of(source, digest)
                if not self._is_large(source):
                    task = partial(tasks.whole_file, source, folder, may_publish)
                    yield (output, source.size), submit(task)
                    continue
                for shard, part in tasks.shards(source, folder):
                    kept = tasks.earlier_outcome(part)
                    future = done([kept]) if kept else submit(partial(tasks.to_part, shard, part))
                    yield (output, shard.share * source.size), future
            yield (output, 0), done(None)


def _digests(outputs: list[Output]) -> list[list[str]]:
    return [[source.digest() for source in output.sources] for output in outputs]
