"""Files on this machine or behind a URL, through fsspec."""

import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from ..errors import UserError


@dataclass(frozen=True)
class Location:
    fs: Any
    path: str  # absolute, so that it means the same to a worker

    @classmethod
    def of(cls, name: str) -> "Location":
        if "://" not in name:
            return cls(LocalFileSystem(), os.path.abspath(name).replace(os.sep, "/"))
        try:
            return cls(*fsspec.url_to_fs(name))
        except (ImportError, ValueError) as error:
            raise UserError(f"cannot open {name}: {error}") from None

    def __truediv__(self, name: str) -> "Location":
        return Location(self.fs, f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path if self.is_local else self.fs.unstrip_protocol(self.path)

    @property
    def is_local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def parent(self) -> "Location":
        return Location(self.fs, self.path.rstrip("/").rpartition("/")[0] or "/")

    def resolved(self) -> "Location":
        return Location.of(os.path.realpath(self.path)) if self.is_local else self

    def is_folder(self) -> bool:
        return self.fs.isdir(self.path)

    def size(self) -> int | None:
        """None unless it is a plain file."""
        self.fs.invalidate_cache(self.parent.path)
        return self.fs.size(self.path) if self.fs.isfile(self.path) else None

    def is_stream(self) -> bool:
        """A pipe or a device."""
        exists = self.is_local and os.path.exists(self.path)
        return exists and not self.is_folder() and self.size() is None

    def files(self) -> list["Location"]:
        """All that lie below it."""
        self.fs.invalidate_cache(self.path)
        if not self.is_local:
            return [Location(self.fs, path) for path in sorted(self.fs.find(self.path))]
        return [Location.of(path) for path in sorted(_walk(self.path))] if self.is_folder() else []

    def open(self) -> IO[bytes]:
        return open(self.path, "rb") if self.is_local else self.fs.open(self.path, "rb")  # noqa: SIM115

    def read(self) -> bytes | None:
        try:
            with self.open() as stream:
                return stream.read()
        except FileNotFoundError:
            return None

    def stamp(self) -> str:
        """Changes when the file is written to."""
        if not self.is_local:
            self.fs.invalidate_cache(self.parent.path)
            return str(self.fs.ukey(self.path))
        found = os.stat(self.path)
        return f"{found.st_size}-{found.st_mtime_ns}"

    def digest(self) -> str:
        """Of the content, if that can be read without a download."""
        if not self.is_local:
            return self.stamp()
        checksum = size = 0
        with self.open() as stream:
            while data := stream.read(1 << 20):
                checksum, size = zlib.crc32(data, checksum), size + len(data)
        return f"{size}-{checksum:08x}"

    @contextmanager
    def written(self) -> Iterator[IO[bytes]]:
        """The file appears whole, or not at all."""
        draft = self.parent / f".{uuid.uuid4().hex}.draft"
        try:
            self.fs.makedirs(self.parent.path, exist_ok=True)
            with self.fs.open(draft.path, "wb") as stream:
                yield stream
            draft.move_to(self)
        except BaseException:
            with suppress(OSError):
                draft.remove()
            raise

    def write(self, data: bytes) -> None:
        with self.written() as stream:
            stream.write(data)

    def move_to(self, target: "Location") -> None:
        self.fs.makedirs(target.parent.path, exist_ok=True)
        if self.is_local:
            os.replace(self.path, target.path)
        else:
            # `mv` would read a name with brackets as a pattern.
            self.fs.cp_file(self.path, target.path)
            self.remove()

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            self.fs.rm_file(self.path)

    def remove_folder(self) -> None:
        if self.is_local:
            shutil.rmtree(self.path, ignore_errors=True)
            return
        for file in self.files():
            file.remove()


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
