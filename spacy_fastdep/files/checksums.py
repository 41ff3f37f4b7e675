"""The size and CRC-32 of a file, however its bytes are read or written."""

import io
from typing import IO, Any, NamedTuple

# Several times as fast as zlib's, and it can join two.
from zlib_ng.zlib_ng import crc32, crc32_combine


class Checksum(NamedTuple):
    size: int = 0
    crc: int = 0

    def __str__(self) -> str:
        return f"{self.size}-{self.crc:08x}"

    def after(self, data: bytes) -> "Checksum":
        return Checksum(self.size + len(data), crc32(data, self.crc))

    def joined(self, later: "Checksum") -> "Checksum":
        return Checksum(self.size + later.size, crc32_combine(self.crc, later.crc, later.size))


class Checked(io.RawIOBase):
    """A stream that its owner closes, with the checksum of what has passed through it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.checksum = stream, Checksum()

    def writable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read(size)
        self.checksum = self.checksum.after(data)
        return data

    def write(self, data: Any) -> int:
        self.checksum = self.checksum.after(data)
        return self.stream.write(data)
