"""Reading and writing gzip, bzip2, xz and Zstandard."""

import bz2
import gzip
import io
import lzma
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSIONS = ("gz", "bz2", "xz", "zst")
# A block or the end of the stream follows the level.
_BZIP2_START = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
_DECOMPRESSORS: dict[type, Any] = {
    bz2.BZ2File: bz2.BZ2Decompressor,
    lzma.LZMAFile: lzma.LZMADecompressor,
}


def compression_of(path: PurePath) -> str | None:
    suffix = path.suffix.lower()[1:]
    return suffix if suffix in COMPRESSIONS else None


def uncompressed_name(path: PurePath) -> PurePath:
    return path.with_suffix("") if compression_of(path) else path


def decompressed(stream: "io.BufferedReader[Any]", compression: str | None) -> Any:
    """Without a `compression` the content decides, and plain data gives `stream` itself."""
    from xopen import xopen  # slow to import

    start = stream.peek(10)
    # xopen goes by these three letters alone.
    if not compression and start.startswith(b"BZh") and not _BZIP2_START.match(start):
        return stream
    opened = xopen(stream, "rb", threads=0, format=compression)
    decompressor = _DECOMPRESSORS.get(type(opened))
    return _Streams(stream, decompressor) if decompressor else opened


@contextmanager
def compressed(out: IO[bytes], compression: str | None) -> Iterator[Any]:
    """The same data always gives the same bytes, which xopen's choice of libraries would not."""
    if compression is None:
        yield out
        return
    # At their default levels, gzip and xz take longer than parsing.
    with {
        "gz": lambda: gzip.GzipFile("", "wb", compresslevel=3, fileobj=out, mtime=0),
        "bz2": lambda: bz2.open(out, "wb"),  # noqa: SIM115
        "xz": lambda: lzma.open(out, "wb", preset=1),  # noqa: SIM115
        "zst": lambda: zstd.open(out, "wb"),
    }[compression]() as stream:
        yield stream


class _Streams(io.RawIOBase):
    """Streams end to end, as in Wikipedia's dumps.

    Python's own readers, which xopen uses, take a damaged later stream for the end of the file.
    """

    def __init__(self, stream: IO[bytes], start: Any) -> None:
        self.stream, self.start, self.current = stream, start, start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            data = b""
            if self.current.eof:
                # Zeros may pad a stream.
                data = self.current.unused_data.lstrip(b"\0")
                while not data:
                    if not (data := self.stream.read(1 << 16)):
                        return 0
                    data = data.lstrip(b"\0")
                self.current = self.start()
            elif self.current.needs_input and not (data := self.stream.read(1 << 16)):
                raise EOFError("it ends in the middle of a stream")
            if found := self.current.decompress(data, len(buffer)):
                buffer[: len(found)] = found
                return len(found)
