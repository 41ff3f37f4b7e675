"""What a job has finished, kept in a hidden folder. `docs/saved-format.md` describes it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import UserError
from ..files.locations import Location
from .recipe import Recipe
from .worker import Tally

FORMAT_VERSION = 1


def _key(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _read(location: Location) -> dict[str, Any] | None:
    """None if it is missing or damaged: the work is then done again."""
    try:
        found = json.loads(location.read() or b"")
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def _write(location: Location, value: dict[str, Any]) -> None:
    location.write(json.dumps(value, indent=1, sort_keys=True).encode())


@dataclass(frozen=True)
class Part:
    """One shard's output, and beside it its tally."""

    location: Location

    @property
    def note(self) -> Location:
        return self.location.parent / f"{self.location.name}.json"

    def tally(self) -> Tally | None:
        """None unless the part is whole."""
        note = _read(self.note)
        if note is None or note.pop("size", -1) != self.location.size():
            return None
        return Tally(**note) if set(note) == set(asdict(Tally())) else None

    def finish(self, tally: Tally) -> None:
        _write(self.note, asdict(tally) | {"size": self.location.size()})


@dataclass(frozen=True)
class Entry:
    """One output's parts, and the note that it is done."""

    state: Location
    name: str

    @property
    def parts_folder(self) -> Location:
        return self.state / "parts" / _key(self.name)

    @property
    def note(self) -> Location:
        return self.state / "done" / f"{_key(self.name)}.json"

    def source_folder(self, recipe: Recipe, digest: str, id_prefix: str) -> Location:
        # Named after all that the parts depend on, so that a stray worker can't mix jobs.
        return self.parts_folder / _key([recipe.to_json(), digest, id_prefix])

    def finished(self) -> dict[str, Any] | None:
        return _checked(_read(self.note))

    def finish(self, digests: list[str], files: dict[str, int], n_skipped: int) -> None:
        _write(self.note, {"inputs": digests, "files": files, "n_skipped": n_skipped})


def _checked(note: dict[str, Any] | None) -> dict[str, Any] | None:
    if note is None or set(note) != {"inputs", "files", "n_skipped"}:
        return None
    # These names get deleted, so they must stay inside the output.
    is_inside = isinstance(note["files"], dict) and not any(
        ".." in name.replace("\\", "/").split("/") for name in note["files"]
    )
    return note if is_inside else None


class Ledger:
    def __init__(self, state: Location) -> None:
        self.state, self.job = state, state / "job.json"

    def changes(self, recipe: Recipe) -> list[str]:
        """The settings in which the job that was here before differs."""
        if self.job.size() is None:
            return []
        saved = _read(self.job) or {}
        version, old = saved.get("format_version"), saved.get("recipe")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UserError(
                f"{self.job} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade spacy-fastdep"
            )
        old = old if isinstance(old, dict) else {}
        return [name for name, value in asdict(recipe).items() if old.get(name, False) != value]

    def begin(self, recipe: Recipe) -> None:
        _write(self.job, {"format_version": FORMAT_VERSION, "recipe": recipe.to_json()})

    def has_parts(self) -> bool:
        return any(file.name.endswith(".json") for file in (self.state / "parts").files())

    def finished_files(self) -> dict[str, int]:
        """The size of each."""
        notes = (_checked(_read(location)) for location in (self.state / "done").files())
        return {name: size for note in notes if note for name, size in note["files"].items()}

    def forget(self, *folders: str) -> None:
        for folder in folders:
            (self.state / folder).remove_folder()
