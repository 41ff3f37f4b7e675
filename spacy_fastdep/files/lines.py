"""Text files as numbered lines, and what their names say."""

import codecs
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path, PurePath

from ..errors import FileError, UserError
from .blocks import BAD_BYTES, NOT_DECODED, NOT_UTF8, read_blocks, split_lines
from .compression import compression_of, uncompressed_name

STDIN = "-"
MAX_LINE_BYTES = 16 << 20
_LINES_TO_PEEK = 1000
# Bytes that would not decode become lone surrogates. NUL is UTF-16 without its mark.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
# What Windows writes under each of these names.
_SUPERSETS = {
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "cp950",
    "gb2312": "gb18030",
    "gbk": "gb18030",
}


def source_name(path: Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def content_suffix(path: PurePath) -> str:
    """The lower-case extension under any compression: ".conllu" for "a.CONLLU.gz"."""
    return uncompressed_name(path).suffix.lower()


def listed(names_by_kind: Mapping[str, Sequence[object]]) -> str:
    """Every kind of file, with an example, however many files there are."""
    return "; ".join(
        f"{kind} ({first} and {len(rest):,} more)" if rest else f"{kind} ({first})"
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
    if not (found := _NOT_TEXT.search(line)):
        return None
    place = f"character {found.start() + 1}"
    if found[0] == "\0":
        return f"{place} is a NUL, which {NOT_UTF8}"
    is_marked = line.startswith(BAD_BYTES.decode(errors="surrogateescape"), found.start())
    return f"{place} {NOT_DECODED if is_marked else NOT_UTF8}"


def with_encoding_advice(cause: str, encoding: str | None) -> str:
    """The cause of a fault, as a command that has `--encoding` gives it."""
    name = codecs.lookup(encoding or "utf-8").name
    if name == "utf-8":
        advice = ", or name its encoding with --encoding" if cause.endswith(NOT_UTF8) else ""
        return cause + advice
    if cause.endswith(NOT_DECODED):
        advice = f"try --encoding {_SUPERSETS[name]}" if name in _SUPERSETS else "check --encoding"
        return f"{cause.removesuffix(NOT_DECODED)}is not {encoding} text: {advice}"
    return cause.replace(NOT_UTF8, f"is not {encoding} text: check --encoding")


def checked_lines(lines: Iterator[str], source: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if cause := encoding_fault(line):
            raise FileError(source, number, cause)
        yield line
