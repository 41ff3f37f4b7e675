"""Reads bracketed trees: the Penn Treebank's .mrg and OntoNotes' .parse."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ...errors import FileError
from ...files.faults import Faults
from ...files.lines import encoding_fault
from .builder import ROOT_LABELS, TreeBuilder, TreeFault
from .tree import SourceTree

HEADER_STARTS = ("*x*", "#")
_PIECE = re.compile(r"[()]|[^\s()]+", re.ASCII)


class Kind(Enum):
    OPEN = auto()
    CLOSE = auto()
    WORD = auto()
    UNREADABLE = auto()


class Token(NamedTuple):
    kind: Kind
    text: str  # an opening bracket's label, a word, or why it is unreadable
    line: int
    indent: int | None  # None unless it is the first on its line

    @property
    def opens_root(self) -> bool:
        return self.kind is Kind.OPEN and self.text in ROOT_LABELS


def read_brackets(lines: Iterable[str], source: str, faults: Faults) -> Iterator[SourceTree]:
    """A tree is held back until the next begins, as a surplus bracket only shows after it."""
    first: Token | None = None
    builder: TreeBuilder | None = None
    is_skipping = False
    for token in _tokens(lines):
        starts_tree = _starts_tree(token, first, builder)
        is_stray_text = token.kind in (Kind.WORD, Kind.UNREADABLE) and builder and builder.root
        if first and builder and (starts_tree or is_stray_text):
            yield from _finish(builder, first, source, faults)
            builder = None
        if starts_tree:
            first, builder, is_skipping = token, TreeBuilder(), False
        if is_skipping:
            continue
        try:
            _feed(builder, token, first.line if first else 0)
        except TreeFault as fault:
            builder, is_skipping = None, True
            faults.bad(FileError(source, token.line, str(fault)))
    if first and builder:
        yield from _finish(builder, first, source, faults)


def _tokens(lines: Iterable[str]) -> Iterator[Token]:
    opening: Token | None = None  # waits for its label
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith(HEADER_STARTS):
            continue
        line_fault, is_first = encoding_fault(line), True
        for found in _PIECE.finditer(line):
            text, indent, is_first = found.group(), found.start() if is_first else None, False
            if text.isspace():
                continue
            unreadable = line_fault if line_fault and encoding_fault(text) else None
            if opening:
                is_label = text not in ("(", ")") and not unreadable
                yield opening._replace(text=text) if is_label else opening
                opening = None
                if is_label:
                    continue
            if text == "(":
                opening = Token(Kind.OPEN, "", number, indent)
            elif text == ")":
                yield Token(Kind.CLOSE, text, number, indent)
            elif unreadable:
                yield Token(Kind.UNREADABLE, unreadable, number, indent)
            else:
                yield Token(Kind.WORD, text, number, indent)
    if opening:
        yield opening


def _starts_tree(token: Token, first: Token | None, builder: TreeBuilder | None) -> bool:
    """Judged by label and layout and not by counting, so that a bad tree cannot take in the next.

    `first` opened the tree before, and `builder` holds that tree unless it was bad.
    """
    if token.kind is not Kind.OPEN:
        return False
    if first is None:
        return True
    is_at_margin = token.indent is not None and token.indent <= (first.indent or 0)
    if builder and builder.is_blank:
        return token.opens_root and is_at_margin
    if token.opens_root:
        return True
    if first.opens_root:
        return is_at_margin and builder is not None and builder.root is not None
    shares_line = token.indent is None and builder is not None and builder.root is not None
    return is_at_margin or shares_line


def _feed(builder: TreeBuilder | None, token: Token, first_line: int) -> None:
    if token.kind is Kind.UNREADABLE:
        raise TreeFault(token.text)
    if not builder:
        raise TreeFault(f"expected a bracketed tree, found {token.text[:30]!r}")
    if builder.root:
        raise TreeFault(f"unbalanced brackets: the tree from line {first_line} has a ) too many")
    if token.kind is Kind.OPEN:
        builder.open(token.text)
    elif token.kind is Kind.CLOSE:
        builder.close()
    else:
        builder.add_word(token.text)


def _finish(
    builder: TreeBuilder, first: Token, source: str, faults: Faults
) -> Iterator[SourceTree]:
    if builder.root:
        yield SourceTree(builder.root, first.line)
    else:
        cause = f"unbalanced brackets: the tree that starts here lacks {builder.depth} closing )"
        faults.bad(FileError(source, first.line, cause))
