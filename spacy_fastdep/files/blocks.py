"""A file's text as blocks of UTF-8 with plain line ends, however it was saved."""

import codecs
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from ..errors import FileError
from .compression import DAMAGE, decompressed
from .lines import MARK_BAD_BYTES

BLOCK_BYTES = 1 << 18
# Longest first. Each decoder drops its mark.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_blocks(
    stream: IO[bytes], source: str, compression: str, encoding: str | None
) -> Iterator[bytes]:
    """Whatever would not decode is left as bytes that are not UTF-8. A mark beats `encoding`."""
    n_lines = 0
    try:
        with ExitStack() as stack:
            if compression:
                stream = stack.enter_context(decompressed(stream, compression))
            for block in _with_plain_line_ends(_as_utf8(stream, encoding)):
                yield block
                n_lines += block.count(b"\n") if compression else 0
    except DAMAGE as error:
        if not compression or (isinstance(error, OSError) and error.strerror):
            raise
        cause = f"the compressed data is cut short or damaged ({error})"
        raise FileError(source, n_lines + 1, cause) from None
    except UnicodeError as error:
        raise FileError(source, 1, f"it is not in the --encoding {encoding} ({error})") from None


def _as_utf8(stream: IO[bytes], encoding: str | None) -> Iterator[bytes]:
    block = stream.read(BLOCK_BYTES)
    marked = (name for mark, name in _MARKS.items() if block.startswith(mark))
    name = codecs.lookup(next(marked, encoding or "utf-8")).name
    decoder = codecs.getincrementaldecoder(name)(MARK_BAD_BYTES)
    while block:
        yield block if name == "utf-8" else decoder.decode(block).encode("utf-8", "surrogatepass")
        block = stream.read(BLOCK_BYTES)
    yield decoder.decode(b"", final=True).encode("utf-8", "surrogatepass")


def _with_plain_line_ends(blocks: Iterator[bytes]) -> Iterator[bytes]:
    was_return = False
    for block in filter(None, blocks):
        is_half_done, was_return = was_return and block.startswith(b"\n"), block.endswith(b"\r")
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield block[1:] if is_half_done else block


def split_lines(blocks: Iterator[bytes], limit: int) -> Iterator[tuple[int, bytes, bool]]:
    """Each line's number, its bytes, and True. Past `limit`, a line comes in parts with False."""
    number, held, size, is_start = 1, list[bytes](), 0, True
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
