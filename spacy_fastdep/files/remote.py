"""A file or folder behind a URL, through fsspec, in as few requests as can be."""

import errno
import glob
import io
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO, Any

from fsspec.utils import glob_translate

from .locations import FileFacts, Location

# These list all that lies below a folder at once.
_FLAT_STORES = {"s3", "gs", "abfs"}
# These have no folders to make, and show an upload only once it is whole.
_OBJECT_STORES = {*_FLAT_STORES, "memory"}
# What drivers call a value that changes with a file's content.
_TAGS = ("ETag", "etag", "mtime", "modify")
_REQUESTS_AT_ONCE = 16


@dataclass(frozen=True)
class RemoteLocation(Location):
    fs: Any
    is_local = False

    def __str__(self) -> str:
        return self.fs.unstrip_protocol(self.path)

    @property
    def protocols(self) -> set[str]:
        return {self.fs.protocol} if isinstance(self.fs.protocol, str) else set(self.fs.protocol)

    def ask(self, request: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Whatever goes wrong, such as missing credentials, is an OSError that names this URL."""
        try:
            return request(*arguments, **options)
        except Exception as error:  # each driver has errors of its own
            raise self.fault(error) from error

    def fault(self, error: BaseException) -> OSError:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if isinstance(error, FileNotFoundError):
            # Some drivers give only the path.
            cause = os.strerror(errno.ENOENT) if cause in (self.path, str(self)) else cause
            return OSError(errno.ENOENT, cause, str(self))
        number = errno.EACCES if isinstance(error, PermissionError) else errno.EIO
        return OSError(number, cause, str(self))

    def resolved(self) -> Location:
        return self

    def exists(self) -> bool:
        return bool(self._info())

    def is_folder(self) -> bool:
        info = self._info()
        # An empty object may mark a folder.
        if info.get("type") == "file" and not info["size"]:
            return bool(self.files())
        return info.get("type") == "directory"

    def is_stream(self) -> bool:
        return False

    def facts(self) -> FileFacts | None:
        return _facts(info) if (info := self._info()).get("type") == "file" else None

    def files(self) -> dict[Location, FileFacts | None]:
        """The facts are left out where a listing tells less than a request for the file would."""
        return {
            replace(self, path=path): facts if (facts := _facts(info)).tag else None
            for path, info in sorted(self._listing().items())
        }

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        if len(names := list(names)) < _REQUESTS_AT_ONCE:
            return super().sizes(names)
        found = self._listing()
        return {
            name: found[path]["size"] for name in names if (path := (self / name).path) in found
        }

    def matches(self, pattern: str) -> list[tuple[Location, str]]:
        top = re.split(r"[*?[]", self.path)[0].rpartition("/")[0]
        below = self.path[len(top) + 1 :].rstrip("/")
        depth = math.inf if "**" in below else below.count("/") + 1
        wanted, found = re.compile(glob_translate(below)), []
        for path in sorted(replace(self, path=top or "/")._entries(depth)):
            name = path[len(top) + 1 :].rstrip("/")
            if wanted.match(name) and ("/." in f"/{below}" or "/." not in f"/{name}"):
                found.append(replace(self, path=path))
        return [(one, str(one)) for one in found]

    def open(self) -> IO[bytes]:
        return io.BufferedReader(Download(self))

    def open_ranges(self) -> IO[bytes]:
        # A driver would read tens of megabytes ahead.
        return io.BufferedReader(Download(self, cache_type="none"))

    def read(self) -> bytes | None:
        with suppress(FileNotFoundError):
            return self.ask(self.fs.cat_file, self.path)
        return None

    def read_range(self, start: int, end: int) -> bytes:
        return self.ask(self.fs.cat_file, self.path, start=start, end=end)

    def read_all(self) -> dict[Location, bytes | None]:
        files = list(self.files())
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return dict(zip(files, pool.map(lambda file: file.read(), files), strict=True))

    @contextmanager
    def drafted(self, folder: Location | None = None) -> Iterator[Location]:
        with tempfile.TemporaryDirectory() as temporary:
            yield Location.of(temporary) / "draft"

    def move_to(self, target: Location) -> None:
        """For the files of a job's state, each of which fits in memory."""
        if (data := self.read()) is not None:
            target.write(data)
            self.remove()

    def receive(self, path: str, is_durable: bool = True) -> None:
        if self.protocols & _OBJECT_STORES:
            self.ask(self.fs.put_file, path, self.path)
            return
        draft = self.parent / f".{os.urandom(16).hex()}.draft"
        try:
            self.ask(self.fs.makedirs, self.parent.path, exist_ok=True)
            self.ask(self.fs.put_file, path, draft.path)
            # `mv` would read a name with brackets as a pattern.
            move = self.fs.cp_file if glob.has_magic(self.path) else self.fs.mv
            self.ask(move, draft.path, self.path)
        finally:
            with suppress(OSError):
                draft.remove()

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            self.ask(self.fs.rm_file, self.path)

    def remove_folder(self, only: Iterable[str] | None = None) -> None:
        names, start = None if only is None else set(only), len(self.path.rstrip("/")) + 1
        paths = [p for p in self._listing() if names is None or p[start:].split("/")[0] in names]
        # One request can delete many files, but it too reads brackets as a pattern.
        if any(map(glob.has_magic, paths)):
            for path in paths:
                replace(self, path=path).remove()
        elif paths:
            with suppress(FileNotFoundError):
                self.ask(self.fs.rm, paths)

    def _info(self) -> dict[str, Any]:
        self.fs.invalidate_cache()
        with suppress(FileNotFoundError):
            return self.ask(self.fs.info, self.path)
        return {}

    def _listing(self) -> dict[str, dict[str, Any]]:
        """The files below it, without the empty objects that some tools leave to mark folders."""
        return {path: info for path, info in self._entries().items() if info["type"] == "file"}

    def _entries(self, depth: float = math.inf) -> dict[str, dict[str, Any]]:
        """The files and folders below it.

        fsspec's `walk` and `glob` leave out a subfolder that they fail to list, even when they are
        told to raise errors.
        """
        self.fs.invalidate_cache()
        if depth == math.inf and self.protocols & _FLAT_STORES:
            return self._flat_entries()
        found: dict[str, dict[str, Any]] = {}
        waiting: list[tuple[Any, int]] = [(self, 1)]
        while waiting:
            folder, level = waiting.pop()
            try:
                children = folder._children()
            except FileNotFoundError:
                if folder is not self:
                    raise
                children = {}
            for child, info in children.items():
                found[child.path] = info
                if info["type"] == "directory" and level < depth:
                    waiting.append((child, level + 1))
        return found

    def _children(self) -> dict[Location, dict[str, Any]]:
        return {
            replace(self, path=info["name"]): info
            for info in self.ask(self.fs.ls, self.path, detail=True)
            if info["name"].rstrip("/") != self.path.rstrip("/")
        }

    def _flat_entries(self) -> dict[str, dict[str, Any]]:
        found = self.ask(self.fs.find, self.path, detail=True)
        folders = {str(parent) for path in found for parent in PurePosixPath(path).parents}
        entries = found | dict.fromkeys(folders, {"type": "directory"})
        below = f"{self.path.rstrip('/')}/"
        return {
            path: info
            for path, info in entries.items()
            if path.startswith(below) and not path.endswith("/")
        }


def _facts(info: dict[str, Any]) -> FileFacts:
    size = info.get("size") or 0
    tag = next((f"{size}-{info[key]}" for key in _TAGS if info.get(key)), "")
    return FileFacts(size, tag or f"{size}-{info.get('Last-Modified')}", tag)


class Download(io.RawIOBase):
    """An open remote file that fails as a local one does."""

    def __init__(self, location: RemoteLocation, is_seekable: bool = True, **options: Any) -> None:
        self.ask, self.is_seekable = location.ask, is_seekable
        self.file = self.ask(location.fs.open, location.path, "rb", **options)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.is_seekable

    def tell(self) -> int:
        return self.file.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.ask(self.file.seek, offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self.ask(self.file.read, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if hasattr(self, "file"):
            self.file.close()
        super().close()
