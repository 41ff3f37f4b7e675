"""Compressed files, by their extensions."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSORS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}
# What they raise on damaged data.
DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError)
_DECOMPRESSORS: dict[str, Any] = {".bz2": bz2.BZ2Decompressor, ".xz": lzma.LZMADecompressor}


def decompressed(stream: IO[bytes], suffix: str) -> Any:
    if suffix in _DECOMPRESSORS:
        return io.BufferedReader(_Streams(stream, _DECOMPRESSORS[suffix]))
    return COMPRESSORS[suffix].open(stream)


class _Streams(io.RawIOBase):
    """Streams end to end, as in Wikipedia's dumps.

    Python's own readers take a damaged later stream for the end of the file.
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
