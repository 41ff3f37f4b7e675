"""A file or folder on this machine, and the one way to write a file whole."""

import glob
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import IO, NamedTuple

from ..errors import UserError
from .checksums import Checksum


class FileFacts(NamedTuple):
    size: int
    stamp: str  # changes when the file is written to
    tag: str = ""  # a store's own name for the content


@dataclass(frozen=True)
class Location:
    """`remote.RemoteLocation` is the same for a URL."""

    path: str  # absolute, so that it means the same to a worker
    is_local = True
    # Whether a name that ends in .gz may give plain data.
    may_arrive_decompressed = False

    @staticmethod
    def of(path: str | os.PathLike[str]) -> "Location":
        """`urls.locate` takes a URL too."""
        return Location(os.path.abspath(path).replace(os.sep, "/"))

    def __truediv__(self, name: str) -> "Location":
        return replace(self, path=f"{self.bare_path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path

    @property
    def bare_path(self) -> str:
        """Without a URL's query."""
        return self.path

    @property
    def name(self) -> str:
        return self.bare_path.rstrip("/").rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return replace(self, path=self.bare_path.rstrip("/").rpartition("/")[0] or "/")

    def resolved(self) -> "Location":
        return Location.of(os.path.realpath(self.path))

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    def is_stream(self) -> bool:
        """A pipe or a device."""
        return self.exists() and not self.is_folder() and self.facts() is None

    def facts(self) -> FileFacts | None:
        """None unless it is a plain file."""
        with suppress(OSError):
            if stat.S_ISREG((found := os.stat(self.path)).st_mode):
                return FileFacts(found.st_size, f"{found.st_size}-{found.st_mtime_ns}")
        return None

    def size(self) -> int | None:
        return facts.size if (facts := self.facts()) else None

    def files(self) -> dict["Location", FileFacts | None]:
        """All that lie below it, in order."""
        paths = sorted(_walk(self.path)) if self.is_folder() else []
        return {file: file.facts() for file in map(Location.of, paths)}

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Of those of the named files below it that exist."""
        return {name: size for name in names if (size := (self / name).size()) is not None}

    def is_pattern(self) -> bool:
        return glob.has_magic(self.path)

    def matches(self, pattern: str) -> list[tuple["Location", str]]:
        """What matches the pattern that this location was made of, each with a name to show."""
        pattern = self.path if "://" in pattern else pattern
        parts = PurePath(pattern).parts
        # `glob` passes over a folder that it can't list.
        for depth, part in enumerate(parts):
            above = parts[: depth + 1] if part == "**" else parts[:depth]
            if glob.has_magic(part):
                for folder in glob.glob(os.path.join(".", *above, ""), recursive=True):
                    os.scandir(folder).close()
        return [(Location.of(path), path) for path in sorted(glob.glob(pattern, recursive=True))]

    def open(self) -> IO[bytes]:
        return open(self.path, "rb")  # noqa: SIM115

    def open_ranges(self) -> IO[bytes]:
        """For reading here and there."""
        return self.open()

    def read(self) -> bytes | None:
        with suppress(FileNotFoundError), self.open() as stream:
            return stream.read()
        return None

    def read_all(self) -> dict["Location", bytes | None]:
        return {file: file.read() for file in self.files()}

    def read_range(self, start: int, end: int) -> bytes:
        with self.open() as stream:
            stream.seek(start)
            return stream.read(end - start)

    def checksum(self) -> Checksum:
        checksum = Checksum()
        with self.open() as stream:
            while data := stream.read(1 << 18):
                checksum = checksum.after(data)
        return checksum

    @contextmanager
    def drafted(self, folder: "Location | None" = None) -> Iterator["Location"]:
        """An empty local file, in `folder` or beside this one, to fill and then `move_to` it."""
        draft = (folder or self.parent) / f".{os.urandom(16).hex()}.draft"
        os.makedirs(draft.parent.path, exist_ok=True)
        try:
            # Private from the start, if it is to replace a file that may be so.
            os.close(os.open(draft.path, os.O_CREAT, 0o600 if self.facts() else 0o666))
            yield draft
        finally:
            draft.remove()

    @contextmanager
    def written(self, is_durable: bool = True) -> Iterator[IO[bytes]]:
        """The file appears whole, or not at all. If it is durable, that holds after a power cut."""
        with self.drafted() as draft:
            with open(draft.path, "wb") as stream:
                yield stream
            draft.move_to(self) if is_durable else self.receive(draft.path, is_durable=False)

    def write(self, data: bytes, is_durable: bool = True) -> None:
        with self.written(is_durable) as stream:
            stream.write(data)

    def move_to(self, target: "Location") -> None:
        """Put this file in the place of `target`, so that a power cut leaves one whole."""
        flush(self.path)
        target.receive(self.path)

    def receive(self, path: str, is_durable: bool = True) -> None:
        os.makedirs(self.parent.path, exist_ok=True)
        if self.facts():
            copy_access(self.path, path)
        os.replace(path, self.path)
        if is_durable:
            flush(self.parent.path)

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            os.remove(self.path)

    def remove_folder(self, only: Iterable[str] | None = None) -> None:
        """All of it, or `only` the named folders in it."""
        for name in [""] if only is None else only:
            shutil.rmtree((self / name).path.rstrip("/"), ignore_errors=True)


def copy_access(model: str, path: str) -> None:
    # Not every user may set the owners, and not every file system has modes.
    with suppress(OSError, AttributeError):
        os.chown(path, -1, (found := os.stat(model)).st_gid)
        os.chown(path, found.st_uid, -1)
    with suppress(OSError):
        shutil.copymode(model, path)


def flush(path: str) -> None:
    """Write a file, or a folder's list of names, to the disk."""
    # Windows and some network file systems can't do this to a folder.
    with suppress(OSError) if os.path.isdir(path) else nullcontext():
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _walk(folder: str) -> Iterator[str]:
    """Follows links, but enters no folder twice."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise UserError(f"cannot read {error.filename}: {error.strerror}")

    seen = set()
    for top, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders.sort()
        if os.path.realpath(top) in seen:
            folders.clear()
        else:
            seen.add(os.path.realpath(top))
            yield from (os.path.join(top, name) for name in names)
