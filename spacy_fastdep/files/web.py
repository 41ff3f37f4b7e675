"""A file or a folder's page on a web server."""

import errno
import io
import posixpath
from dataclasses import dataclass, replace
from typing import IO, Any

from .locations import Location
from .remote import Download, RemoteLocation

_MISSING = (404, 410)
# A range of a compressed response could not be read alone.
_AS_STORED = {"Accept-Encoding": "identity"}
_SECONDS_TO_ANSWER = 300


@dataclass(frozen=True)
class WebLocation(RemoteLocation):
    may_arrive_decompressed = True

    @property
    def bare_path(self) -> str:
        return self.path.partition("?")[0].partition("#")[0]

    def is_pattern(self) -> bool:
        return "*" in self.bare_path or "[" in self.bare_path.partition("://")[2].partition("/")[2]

    def fault(self, error: BaseException) -> OSError:
        # fsspec calls a file missing whatever went wrong.
        if isinstance(error, FileNotFoundError) and error.__cause__:
            error = error.__cause__
        status = getattr(error, "status", None)
        if not status or status < 400:
            return super().fault(error)
        number = errno.ENOENT if status in _MISSING else errno.EIO
        reason = getattr(error, "message", "")
        return OSError(number, f"the server answered {status} {reason}", str(self))

    def is_folder(self) -> bool:
        is_page = self._info().get("mimetype") == "text/html" or self.path.endswith("/")
        return is_page and self.path == self.bare_path and bool(self._children())

    @property
    def _headers(self) -> dict[str, str]:
        return self.fs.kwargs.get("headers", {}) | _AS_STORED

    def read_range(self, start: int, end: int) -> bytes:
        return self.ask(self.fs.cat_file, self.path, start=start, end=end, headers=self._headers)

    def open_ranges(self) -> IO[bytes]:
        return io.BufferedReader(Download(self, cache_type="none", headers=self._headers))

    def open(self) -> IO[bytes]:
        import aiohttp  # which fsspec has asked for by now

        # aiohttp's own limit is on the whole download.
        wait = aiohttp.ClientTimeout(sock_connect=_SECONDS_TO_ANSWER, sock_read=_SECONDS_TO_ANSWER)
        options: dict[str, Any] = {"headers": self._headers, "timeout": wait}
        size = self._info().get("size")
        if size and size > self.fs.blocksize and self._serves_ranges(size, options):
            return io.BufferedReader(Download(self, size=size, **options))
        # Any size will do for a stream, and spares fsspec a request.
        return io.BufferedReader(Download(self, is_seekable=False, size=1, block_size=0, **options))

    def _serves_ranges(self, size: int, options: dict[str, Any]) -> bool:
        def probe() -> bool:
            with self.fs.open(self.path, size=size, cache_type="none", **options) as file:
                file.seek(size - 1)
                try:
                    return len(file.read(1)) == 1
                except ValueError:
                    return False

        return self.ask(probe)

    def _children(self) -> dict[Location, dict[str, Any]]:
        """A page also links to its parents, and to itself in other orders."""
        start, found = len(self.path.rstrip("/")) + 1, {}
        for child, info in super()._children().items():
            name = posixpath.normpath(child.path[start:] or ".")
            if not any(mark in name for mark in "?#:") and name.split("/")[0] not in (".", ".."):
                # A server may not answer for a folder without its slash.
                path = (self / name).path + ("/" if info["type"] == "directory" else "")
                found[replace(self, path=path)] = info
        return found  # type: ignore[return-value]
