"""The one reader of CoNLL-U, and of the CoNLL-X and DDR tables that resemble it.

Lines are split here and not by the `conllu` library, which gives no line numbers, merges
sentences that lack a blank line, and loses parts of some columns.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ...errors import FileError
from ...files.faults import Faults
from ...files.lines import content_suffix, encoding_fault, read_lines, source_name
from .sentence import BLANK, COLUMNS, DEPREL, FORM, HEAD, ID, UPOS, XPOS, Row, Sentence

SUFFIXES = (".conllu", ".conllx", ".conll")
DDR_SUFFIXES = (".ddr", ".tsv")
_NUMBER = re.compile("0|[1-9][0-9]{0,8}")
_SPACE = re.compile(r"\s")
# A spreadsheet pads comments and blank lines to ten cells, and quotes cells with quotes or commas.
_PADDING, _COMMENT_STARTS = "\t" * (len(COLUMNS) - 1), ("#", '"#')
_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")+)"(?![^\t])')

Block = list[tuple[int, str]]


class _Fault(Exception):
    """(line, cause)"""


def looks_like_conllu(lines: Iterable[str]) -> bool:
    """Whether the first line that is neither blank nor a comment is a first word's row."""
    first = next(
        (line for line in lines if line.strip() and not line.startswith(_COMMENT_STARTS)), ""
    )
    return bool(re.match(r'"?(1|1-\d+|0\.1)"?\t', first)) and first.count("\t") >= 6


def read_conllu(path: Path, faults: Faults, *, one_root: bool = True) -> Iterator[Sentence]:
    is_ddr = content_suffix(path) in DDR_SUFFIXES
    return parse_conllu(read_lines(path), source_name(path), faults, one_root, is_ddr)


def parse_conllu(
    lines: Iterable[str],
    source: str,
    faults: Faults,
    one_root: bool = True,
    is_ddr: bool = False,
    first_line: int = 1,
) -> Iterator[Sentence]:
    """Without `one_root`, several roots are only a warning: the heads will be replaced."""
    layout = None
    for block in _blocks(enumerate(lines, first_line), source, faults):
        layout = layout or _layout(block, is_ddr)
        try:
            sentence, word_lines = _sentence(block, source, *layout)
            roots = [word_lines[word] for word in _check_heads(sentence, word_lines)]
            if len(roots) > 1:
                cause = f"a second root: the word on line {roots[0]} also has head 0"
                if one_root:
                    raise _Fault(roots[1], cause)
                faults.warn(FileError(source, roots[1], cause))
        except _Fault as fault:
            faults.bad(FileError(source, *fault.args))
        else:
            yield sentence


def _blocks(lines: Iterable[tuple[int, str]], source: str, faults: Faults) -> Iterator[Block]:
    """Runs of comments and rows. Comments that stand alone go with the next sentence."""
    block: Block = []
    rows_end, has_word, is_from_spreadsheet = 0, False, False

    def restored(block: Block) -> Block:
        return [(at, _unquoted(line)) for at, line in block] if is_from_spreadsheet else block

    for number, line in lines:
        if line.endswith(_PADDING) or line.startswith(('"#', '"1"\t')):
            is_from_spreadsheet = True
        line = line.rstrip(" \t")
        if not line or line.isspace():
            if rows_end:
                yield restored(block)
                block, rows_end, has_word = [], 0, False
            continue
        if has_word and line.startswith(("1\t", "1-")):
            start = block[rows_end][0] if rows_end < len(block) else number
            faults.warn(FileError(source, start, "no blank line comes before this sentence"))
            yield restored(block[:rows_end])
            block, rows_end, has_word = block[rows_end:], 0, False
        block.append((number, line))
        if not line.startswith(_COMMENT_STARTS):
            rows_end = len(block)
            has_word = has_word or line.partition("\t")[0].isdigit()
    if rows_end:
        yield restored(block)
    elif block:
        cause = encoding_fault("".join(line for _, line in block))
        faults.warn(FileError(source, block[0][0], cause or "no sentence follows these comments"))


def _unquoted(line: str) -> str:
    return _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), line)


def _layout(block: Block, is_ddr: bool) -> tuple[int, Callable[[Row], Row]]:
    """A file's number of columns, and how they map to CoNLL-U's, from its first sentence."""
    rows = [line.split("\t") for _, line in block if not line.startswith("#")]
    width = len(rows[0])
    # Nine columns are far more often CoNLL-U that has lost one.
    if all(len(row) == width for row in rows) and (width == 8 or (is_ddr and width in (7, 9))):
        if all(row[5].isdigit() for row in rows):
            return width, lambda row: [*row[:3], BLANK, *row[3:7], BLANK, BLANK]
        if width == 8 and all(row[6].isdigit() for row in rows):
            return width, lambda row: [*row, BLANK, BLANK]
    return len(COLUMNS), lambda row: row


def _sentence(
    block: Block, source: str, width: int, to_conllu: Callable[[Row], Row]
) -> tuple[Sentence, list[int]]:
    sentence = Sentence([], [], source, block[0][0])
    word_lines: list[int] = []
    range_end = range_line = 0
    for number, line in block:
        if cause := encoding_fault(line):
            raise _Fault(number, cause)
        if line.startswith("#"):
            if sentence.rows:
                raise _Fault(number, "a comment inside a sentence: comments go before it")
            sentence.comments.append(line)
            continue
        row = to_conllu(_split(number, line, width))
        _check_columns(number, row)
        expected = len(word_lines) + 1
        if row[ID] == str(expected):
            word_lines.append(number)
        else:
            first, kind, last = _compound_id(number, row[ID], expected)
            if kind == "-":
                if first <= range_end:
                    raise _Fault(number, f"the range {row[ID]} overlaps the one before it")
                range_end, range_line = last, number
        sentence.rows.append(row)
    if not word_lines:
        raise _Fault(block[-1][0], "the sentence has no words")
    if range_end > len(word_lines):
        raise _Fault(range_line, f"the range ends after the last word, {len(word_lines)}")
    return sentence, word_lines


def _split(number: int, line: str, width: int) -> Row:
    row = line.split("\t")
    if len(row) != width:
        hint = " (columns are separated by tabs, not spaces)" if len(row) == 1 else ""
        if line.lstrip().startswith("("):
            hint = " (these look like bracketed trees: run `convert` on them first)"
        raise _Fault(number, f"expected {width} columns, found {len(row)}{hint}")
    return row


def _check_columns(number: int, row: Row) -> None:
    if "" in row:
        raise _Fault(number, f"{COLUMNS[row.index('')]} is empty: write _ for no value")
    if row[FORM].isspace():
        raise _Fault(number, "FORM holds only whitespace")
    for column in (UPOS, XPOS, DEPREL):
        if _SPACE.search(row[column]):
            raise _Fault(number, f"{COLUMNS[column]} {row[column]!r} holds whitespace")


def _compound_id(number: int, text: str, expected: int) -> tuple[int, str, int]:
    """The parts of a range's or an empty node's ID, where word `expected` comes next."""
    # Imported here, as parsing text has no need of them.
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value

    try:
        value = parse_id_value(text) if len(text) < 20 else None
    except ParseException:
        value = None
    if isinstance(value, tuple) and value[0] == (expected if value[1] == "-" else expected - 1):
        return value
    raise _Fault(number, f"expected word {expected}, found the ID {text[:20]!r}")


def _check_heads(sentence: Sentence, lines: list[int]) -> list[int]:
    """Returns the roots' indices."""
    words = sentence.words
    for row, line in zip(words, lines, strict=True):
        if row[HEAD] != BLANK and not _NUMBER.fullmatch(row[HEAD]):
            raise _Fault(line, f"HEAD {row[HEAD][:20]!r} is not a word's ID, 0 or _")
        if row[HEAD] != BLANK and int(row[HEAD]) > len(words):
            raise _Fault(line, f"head {row[HEAD]} is out of range: the last word is {len(words)}")
    heads = [0, *(head or 0 for head in sentence.heads)]
    reached_from = [-1] + [0] * len(words)
    for start in range(1, len(heads)):
        word = start
        while not reached_from[word]:
            reached_from[word], word = start, heads[word]
        if reached_from[word] == start:
            raise _Fault(lines[word - 1], f"the heads form a cycle through word {word}")
    return [index for index, row in enumerate(words) if row[HEAD] == "0"]
