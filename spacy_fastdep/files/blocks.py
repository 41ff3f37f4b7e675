"""The one text decoder: any file as blocks of UTF-8 with plain line ends."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, Any

import webencodings

from ..errors import FileError
from .compression import decompressed

BLOCK_BYTES = 1 << 18
_BYTES_TO_JUDGE = 4096
_BINARY_STARTS = {
    rb"%PDF-\d\.\d ?[\r\n%]": "a PDF: extract its text first",
    b"PK\3\4": "a ZIP archive, as .xlsx and .docx files are: unpack it, or save it as CSV or text",
    b"\xd0\xcf\x11\xe0": "an Office document: save it as CSV or text",
    b"PAR1\x15": "Parquet, which `parse` reads from a .parquet file or with --input-format parquet",
}
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")
# How the cause of a fault ends, where bytes would not decode.
NOT_UTF8 = "is not UTF-8 text: save the file as UTF-8"
NOT_DECODED = "is not valid in the file's encoding"
# What a block holds where any other encoding than UTF-8 failed.
BAD_BYTES = "\udcff".encode(errors="surrogatepass")
_MARK_BAD_BYTES = "spacy_fastdep.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: ("\udcff", error.end))  # type: ignore[attr-defined]


def read_blocks(
    stream: IO[bytes], source: str, compression: str | None, encoding: str | None
) -> Iterator[bytes]:
    return plain_blocks(raw_blocks(stream, source, compression, encoding))


def plain_blocks(blocks: Iterator[bytes]) -> Iterator[bytes]:
    follows_return = False
    for block in blocks:
        yield with_plain_ends(block.removeprefix(b"\n") if follows_return else block)
        follows_return = block.endswith(b"\r")


def with_plain_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def count_lines(block: bytes) -> int:
    return block.count(b"\n") or block.count(b"\r")


def raw_blocks(
    stream: IO[bytes], source: str, compression: str | None, encoding: str | None
) -> Iterator[bytes]:
    """With the file's own line ends. A byte-order mark beats `encoding`.

    Whatever would not decode is left as bytes that are not UTF-8.
    """
    packed, n_lines = io.BufferedReader(_Borrowed(stream)), 0
    plain = decompressed(packed, compression)
    try:
        if compression and not packed.peek(1):
            raise EOFError("the file is empty")
        for block in _as_utf8(io.BufferedReader(plain), source, encoding or "utf-8"):
            yield block
            n_lines += 0 if plain is packed else count_lines(block)
    except (FileError, MemoryError):
        raise
    except UnicodeError as error:
        raise FileError(source, 1, f"it is not in the --encoding {encoding} ({error})") from None
    except Exception as error:  # each decompressor has errors of its own
        if plain is packed or (isinstance(error, OSError) and error.strerror):
            raise
        cause = f"the compressed data is cut short or damaged ({error})"
        raise FileError(source, n_lines + 1, cause) from None


def _as_utf8(stream: io.BufferedReader, source: str, encoding: str) -> Iterator[bytes]:
    head, fallback = stream.peek(4)[:4], webencodings.Encoding(encoding, codecs.lookup(encoding))
    name = webencodings.decode(head, fallback)[1].codec_info.name
    if head in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):  # which the web has given up
        name = "utf-32"
    _refuse_binary(stream.peek(_BYTES_TO_JUDGE)[:_BYTES_TO_JUDGE], name, source)
    if name == "utf-8":  # Workers share the cost of checking it.
        yield from iter(lambda: stream.read(BLOCK_BYTES), b"")
        return
    text = io.TextIOWrapper(stream, name, _MARK_BAD_BYTES, newline="")
    while block := text.read(BLOCK_BYTES):
        yield block.encode("utf-8", "surrogatepass")


def _refuse_binary(head: bytes, encoding: str, source: str) -> None:
    """Some of its lines would decode, so --skip-bad would parse those."""
    for start, kind in _BINARY_STARTS.items():
        if re.match(start, head):
            raise FileError(source, 1, f"this is not text, but {kind}")
    n_controls = len(_CONTROL.findall(head.decode(encoding, "replace")))
    if n_controls > 4 + len(head) // 25:
        cause = NOT_UTF8 if encoding == "utf-8" else NOT_DECODED
        raise FileError(source, 1, f"this looks like binary data, and {cause}")


class _Borrowed(io.RawIOBase):
    """A stream that its owner closes, and whose reads don't stop short at a pipe's pauses."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def split_lines(
    blocks: Iterator[bytes], limit: int, number: int = 1
) -> Iterator[tuple[int, bytes, bool]]:
    """Each line's number, its bytes, and True. Past `limit`, a line comes in parts with False."""
    held, size, is_start = list[bytes](), 0, True
    for block in blocks:
        *whole, rest = block.split(b"\n")
        for line in whole:
            if held:
                line, held, size = b"".join([*held, line]), [], 0
            yield number, _unmarked(line) if is_start else line, True
            number, is_start = number + 1, True
        held.append(rest)
        size += len(rest)
        if size > limit:
            line = b"".join(held)
            cut = len(line) - 1
            while cut > len(line) - 4 and line[cut] & 0xC0 == 0x80:
                cut -= 1
            yield number, _unmarked(line[:cut]) if is_start else line[:cut], False
            held, size, is_start = [line[cut:]], len(line) - cut, False
    if size:
        yield number, _unmarked(b"".join(held)) if is_start else b"".join(held), True


def _unmarked(line: bytes) -> bytes:
    # Files joined with `cat` have a mark at the start of each.
    return line.removeprefix(codecs.BOM_UTF8)
