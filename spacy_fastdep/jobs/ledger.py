"""What a parsing or labelling job has finished. `docs/architecture.md` describes its folder."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from ..errors import UserError
from ..files.locations import Location
from ..files.locks import claimed
from ..files.outputs import refuse_existing
from .releases import from_format_1

FORMAT_VERSION = 3
STATE_FOLDER = ".fastdep-job"
SKIPPED_SUFFIX = ".skipped"
# What fills a file, or a draft that is filled already.
Writer = Callable[[IO[bytes]], object] | Location


def key(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def json_object(data: bytes | None) -> dict[str, Any]:
    """Empty if it is missing or damaged: the work is then done again."""
    try:
        found = json.loads(data or b"")
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def refuse_newer(file: object, version: object) -> None:
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UserError(
            f"{file} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade spacy-fastdep"
        )


def _write(location: Location, value: Mapping[str, Any], is_durable: bool = True) -> None:
    location.write(json.dumps(value, indent=1, sort_keys=True).encode(), is_durable)


@dataclass(frozen=True)
class OutputPart:
    """A piece of an output, with a note beside it."""

    location: Location

    @property
    def note(self) -> Location:
        return self.location.parent / f"{self.location.name}.json"

    def finished(self) -> dict[str, Any] | None:
        """Its note, unless it is missing or cut short."""
        note = json_object(self.note.read())
        return note if note and note.get("size", -1) == self.location.size() else None

    def write(self, data: bytes, note: Mapping[str, Any]) -> None:
        self.location.write(data)
        self.finish(len(data), note)

    def finish(self, size: int, note: Mapping[str, Any], is_durable: bool = True) -> None:
        _write(self.note, {**note, "size": size}, is_durable)


class Receipt(NamedTuple):
    """The note that an output is done."""

    recipe: dict[str, Any]
    inputs: Any  # what identifies the input
    files: dict[str, int]  # the size of each
    n_skipped: int = 0


def _receipt(note: dict[str, Any]) -> Receipt | None:
    if set(note) != set(Receipt._fields):
        return None
    found = Receipt(**note)
    if not (isinstance(found.files, dict) and isinstance(found.recipe, dict)):
        return None
    # These names get deleted, so they must stay inside the output.
    is_inside = not any(".." in name.replace("\\", "/").split("/") for name in found.files)
    return found if is_inside and isinstance(found.n_skipped, int) else None


@dataclass(frozen=True)
class Destination:
    """Where the files that receipts name lie."""

    folder: Location
    lists: Location  # of skipped records

    def __truediv__(self, name: str) -> Location:
        return (self.lists if name.endswith(SKIPPED_SUFFIX) else self.folder) / name

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Of those that exist."""
        if self.lists == self.folder:
            return self.folder.sizes(names)
        names = set(names)
        lists = {name for name in names if name.endswith(SKIPPED_SUFFIX)}
        return self.folder.sizes(names - lists) | self.lists.sizes(lists)


@dataclass(frozen=True)
class Entry:
    """One output: its parts, and its receipt."""

    state: Location
    destination: Destination
    name: str

    @property
    def parts_folder(self) -> Location:
        return self.state / "parts" / key(self.name)

    @property
    def note(self) -> Location:
        return self.state / "done" / f"{key(self.name)}.json"

    def finished(self) -> Receipt | None:
        return _receipt(json_object(self.note.read()))

    def finish(self, receipt: Receipt) -> None:
        _write(self.note, receipt._asdict())

    def publish(
        self,
        writers: Mapping[str, Writer],
        receipt: Receipt,
        replaced: Collection[str] = (),
        overwrite: bool = False,
    ) -> None:
        """Write the named files, and only then put them in the place of those `replaced`."""
        folder = self.destination
        with ExitStack() as stack:
            drafts = {}
            for name, write in writers.items():
                if isinstance(write, Location):
                    drafts[name] = write
                    continue
                drafts[name] = stack.enter_context((folder / name).drafted(self.parts_folder))
                with open(drafts[name].path, "wb") as out:
                    write(out)
            receipt = receipt._replace(files={n: draft.size() or 0 for n, draft in drafts.items()})
            for name in drafts:
                is_in_the_way = not overwrite and name not in replaced and (folder / name).facts()
                # A task may run twice.
                if is_in_the_way and self.finished() != receipt:
                    refuse_existing(folder / name, overwrite)
            # Wherever this is cut off, no receipt may vouch for an old file. With no old file it
            # comes first, as a file without one would look like the user's own.
            self.note.remove() if replaced else self.finish(receipt)
            for name, draft in drafts.items():
                draft.move_to(folder / name)
        if replaced:
            for name in set(replaced) - set(drafts):
                (folder / name).remove()
            self.finish(receipt)


class Ledger:
    def __init__(self, state: Location, destination: Destination) -> None:
        self.destination = destination
        self.state, self.job, self.parts = state, state / "job.json", state / "parts"

    @classmethod
    def beside(cls, file: Location) -> "Ledger":
        name = os.fsencode(file.name)[:200].decode(errors="ignore")
        return cls(file.parent / f".{name}{STATE_FOLDER}", Destination(file.parent, file.parent))

    def claimed(self, output: object) -> AbstractContextManager[None]:
        return claimed(self.state / "lock", output)

    def entry(self, name: str) -> Entry:
        return Entry(self.state, self.destination, name)

    def version(self) -> int | None:
        """None if no job has begun here."""
        if (data := self.job.read()) is None:
            return None
        refuse_newer(self.job, version := json_object(data).get("format_version"))
        return version if isinstance(version, int) else FORMAT_VERSION

    def read(self) -> tuple[dict[str, Any], dict[Location, Receipt]]:
        """The recipe of the job that was here last, and the receipts by their places."""
        saved = json_object(self.job.read())
        refuse_newer(self.job, version := saved.get("format_version"))
        recipe = saved["recipe"] if isinstance(saved.get("recipe"), dict) else {}
        recipe = from_format_1(recipe) if version == 1 else recipe
        receipts = {}
        for file, data in (self.state / "done").read_all().items():
            note = json_object(data)
            if receipt := _receipt({"recipe": recipe} | note):
                receipts[file] = receipt
                # In format 1, all outputs shared the job's recipe, which is about to change.
                if "recipe" not in note:
                    _write(file, receipt._asdict())
        return recipe, receipts

    def begin(self, recipe: Mapping[str, Any]) -> None:
        _write(self.job, {"format_version": FORMAT_VERSION, "recipe": recipe})

    def part_notes(self) -> list[Location]:
        return [file for file in self.parts.files() if file.name.endswith(".json")]
