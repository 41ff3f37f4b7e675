"""Text files as people save them: compressed, with a byte-order mark, with any line ending."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import FileError, UserError
from .compression import COMPRESSORS, DAMAGE, decompressed

STDIN = "-"
_LINES_TO_PEEK = 1000
# Bytes that would not decode become lone surrogates. NUL is UTF-16 without its mark.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
MARK_BAD_BYTES = "spacy_fastdep.mark"
codecs.register_error(MARK_BAD_BYTES, lambda error: ("\udcff", error.end))  # type: ignore[attr-defined]


def source_name(path: Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def content_suffix(path: Path) -> str:
    """The lower-case extension under any compression: ".conllu" for "a.CONLLU.gz"."""
    is_compressed = path.suffix.lower() in COMPRESSORS
    return (path.with_suffix("") if is_compressed else path).suffix.lower()


def read_lines(path: Path) -> Iterator[str]:
    """Lines without their endings. Ask `encoding_fault` about each before trusting it."""
    number = 0
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer
            if str(path) != STDIN:
                stream = stack.enter_context(path.open("rb"))
            if path.suffix.lower() in COMPRESSORS:
                stream = stack.enter_context(decompressed(stream, path.suffix.lower()))
            buffered = io.BufferedReader(stream)
            is_utf16 = buffered.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            text = io.TextIOWrapper(buffered, "utf-16" if is_utf16 else "utf-8", MARK_BAD_BYTES)
            for line in text:
                number += 1
                # Files joined with `cat` have a mark at the start of each.
                yield line.rstrip("\n").lstrip("\ufeff")
    except DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise UserError(f"cannot read {source_name(path)}: {error.strerror}") from None
        cause = f"the compressed data is cut short or damaged ({error})"
        raise FileError(source_name(path), number + 1, cause) from None


def peek(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """Enough lines to tell a file's format by, and then all of its lines."""
    head = list(islice(lines, _LINES_TO_PEEK))
    return head, chain(head, lines)


def encoding_fault(line: str) -> str | None:
    if found := _NOT_TEXT.search(line):
        return f"character {found.start() + 1} is not UTF-8 text: save the file as UTF-8"
    return None


def checked_lines(lines: Iterator[str], source: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if cause := encoding_fault(line):
            raise FileError(source, number, cause)
        yield line
