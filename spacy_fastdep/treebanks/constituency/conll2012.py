"""Reads the trees in CoNLL-2012's columns: word 4th, tag 5th, and a piece of the tree 6th."""

import re
from collections.abc import Iterable, Iterator

from ...errors import FileError
from ...files.faults import Faults
from ...files.lines import encoding_fault
from .builder import TreeBuilder, TreeFault
from .tree import SourceTree

BEGIN_DOCUMENT = "#begin document"
_COLUMN = re.compile(r"\S+", re.ASCII)
_PARSE_BIT = re.compile(r"((?:\([^()*]+)*)\*(\)*)")

Block = list[tuple[int, str]]


def is_row(line: str) -> bool:
    columns = line.split(maxsplit=6)
    return len(columns) > 5 and columns[2].isdigit() and bool(_PARSE_BIT.fullmatch(columns[5]))


def read_conll2012(lines: Iterable[str], source: str, faults: Faults) -> Iterator[SourceTree]:
    for block in _sentence_blocks(lines):
        builder, first_line = TreeBuilder(), block[0][0]
        number = first_line
        try:
            for position, (number, line) in enumerate(block):  # noqa: B007
                _add_row(builder, line, position)
            if not builder.root:
                number = first_line
                raise TreeFault(
                    "unbalanced brackets: the sentence that starts here lacks "
                    f"{builder.depth} closing )"
                )
        except TreeFault as fault:
            faults.bad(FileError(source, number, str(fault)))
        else:
            yield SourceTree(builder.root, first_line, _COLUMN.findall(block[0][1])[0])


def _sentence_blocks(lines: Iterable[str]) -> Iterator[Block]:
    block: Block = []
    for number, line in enumerate(lines, 1):
        is_break = not line.strip() or line.lstrip().startswith("#")
        if block and (is_break or ("(TOP" in line and line.split()[2:3] == ["0"])):
            yield block
            block = []
        if not is_break:
            block.append((number, line))
    if block:
        yield block


def _add_row(builder: TreeBuilder, line: str, position: int) -> None:
    if cause := encoding_fault(line):
        raise TreeFault(cause)
    columns = _COLUMN.findall(line)
    if len(columns) < 6:
        raise TreeFault(f"expected at least 6 CoNLL-2012 columns, found {len(columns)}")
    number, word, tag, bit = columns[2:6]
    if not (parts := _PARSE_BIT.fullmatch(bit)):
        raise TreeFault(f"column 6 should be a piece of a tree such as (NP*, not {bit[:30]!r}")
    if number != str(position):
        raise TreeFault(f"expected word {position} in column 3, found {number[:30]!r}")
    for label in parts[1].split("(")[1:]:
        builder.open(label)
    if builder.root or not builder.depth:
        raise TreeFault("unbalanced brackets: this word is outside the sentence's tree")
    if len(parts[2]) > builder.depth:
        raise TreeFault("unbalanced brackets: a ) too many")
    builder.open(tag)
    builder.add_word(word)
    for _ in range(1 + len(parts[2])):
        builder.close()
