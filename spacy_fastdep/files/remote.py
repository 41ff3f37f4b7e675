"""A file or folder behind a URL, through fsspec, in as few requests as can be."""

import errno
import glob
import io
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO, Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from ..errors import UserError
from .locations import FileFacts, Location

# These have no folders to make, and show an upload only once it is whole.
_OBJECT_STORES = {"s3", "gs", "abfs", "memory"}
# What drivers call a value that changes with a file's content.
_TAGS = ("ETag", "etag", "mtime", "modify")
_REQUESTS_AT_ONCE = 16


def locate(url: str) -> Location:
    try:
        fs, path = fsspec.url_to_fs(url)
    except Exception as error:  # each driver has errors of its own
        raise UserError(f"cannot open {url}: {error}") from None
    return Location.of(path) if isinstance(fs, LocalFileSystem) else RemoteLocation(path, fs)


@dataclass(frozen=True)
class RemoteLocation(Location):
    fs: Any
    is_local = False

    def __str__(self) -> str:
        return self.fs.unstrip_protocol(self.path)

    def ask(self, request: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Whatever goes wrong, such as missing credentials, is an OSError that names this URL."""
        try:
            return request(*arguments, **options)
        except Exception as error:  # each driver has errors of its own
            is_missing = isinstance(error, FileNotFoundError)
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise OSError(errno.ENOENT if is_missing else errno.EIO, cause, str(self)) from error

    def resolved(self) -> Location:
        return self

    def exists(self) -> bool:
        return bool(self._info())

    def is_folder(self) -> bool:
        info = self._info()
        # An empty object may mark a folder, and a web server shows a folder as a page.
        if info.get("type") == "file" and (not info["size"] or info.get("mimetype") == "text/html"):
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
        found = (replace(self, path=path) for path in sorted(self.ask(self.fs.glob, self.path)))
        return [(one, str(one)) for one in found if not one.name.startswith(".")]

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Download(self))

    def read(self) -> bytes | None:
        with suppress(FileNotFoundError):
            return self.ask(self.fs.cat_file, self.path)
        return None

    def read_all(self) -> dict[Location, bytes | None]:
        files = list(self.files())
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return dict(zip(files, pool.map(lambda file: file.read(), files), strict=True))

    @contextmanager
    def drafted(self, folder: Location | None = None) -> Iterator[Location]:
        with tempfile.TemporaryDirectory() as temporary:
            yield Location.of(temporary) / "draft"

    def receive(self, path: str) -> None:
        protocols = self.fs.protocol
        if _OBJECT_STORES.intersection([protocols] if isinstance(protocols, str) else protocols):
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
        self.fs.invalidate_cache()
        found = self.ask(self.fs.find, self.path, detail=True)
        folders = {str(parent) for path in found for parent in PurePosixPath(path).parents}
        folders.add(self.path)
        return {
            path: info
            for path, info in found.items()
            if info["type"] == "file" and not path.endswith("/") and path not in folders
        }


def _facts(info: dict[str, Any]) -> FileFacts:
    size = info.get("size") or 0
    tag = next((f"{size}-{info[key]}" for key in _TAGS if info.get(key)), "")
    return FileFacts(size, tag or f"{size}-{info.get('Last-Modified')}", tag)


class _Download(io.RawIOBase):
    """An open remote file that fails as a local one does."""

    def __init__(self, location: RemoteLocation) -> None:
        self.ask = location.ask
        self.file = self.ask(location.fs.open, location.path, "rb")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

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
