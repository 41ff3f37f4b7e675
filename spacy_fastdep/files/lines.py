"""Text files as numbered lines, and what their names say."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path, PurePath

from ..errors import FileError, UserError
from .blocks import read_blocks, split_lines
from .compression import compression_of, uncompressed_name

STDIN = "-"
MAX_LINE_BYTES = 16 << 20
_LINES_TO_PEEK = 1000
# Bytes that would not decode become lone surrogates. NUL is UTF-16 without its mark.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def source_name(path: Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def content_suffix(path: PurePath) -> str:
    """The lower-case extension under any compression: ".conllu" for "a.CONLLU.gz"."""
    return uncompressed_name(path).suffix.lower()


def listed(names_by_kind: Mapping[str, Sequence[object]]) -> str:
    """Every kind of file, with an example, however many files there are."""
    return "; ".join(
        f"{kind} ({first}" + f" and {len(rest):,} more" * bool(rest) + ")"
        for kind, (first, *rest) in names_by_kind.items()
    )


def read_lines(path: Path, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """Lines without their endings. Ask `encoding_fault` about each before trusting it."""
    source = source_name(path)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == STDIN else path.open("rb") as stream:
            blocks = read_blocks(stream, source, compression_of(path), None)
            for number, line, is_whole in split_lines(blocks, limit):
                if not is_whole or len(line) > limit:
                    cause = f"a line may hold at most {limit >> 20} MiB, and this one is longer"
                    raise FileError(source, number, cause)
                yield line.decode(errors="surrogateescape").lstrip("\ufeff")
    except OSError as error:
        raise UserError(f"cannot read {source}: {error.strerror or error}") from None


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
