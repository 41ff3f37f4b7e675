"""Entities as a word and its tag on each line, as in CoNLL 2003 and Universal NER."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import FileError
from ..files.faults import Faults
from ..files.lines import encoding_fault
from .conllu.entities import add_entities
from .conllu.sentence import BLANK, FORM, MISC, NO_SPACE, Sentence
from .word_tables import SEPARATORS, Line, below_header, cells_of

_TAG = re.compile(r"O|([BILUES])[-_](\S.*)", re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d.E+]*")
_HEADER = re.compile(r"(.*\W)?(word|token|form)s?\W(.*\W)?(tag|label|ner|entity|iob2?)s?\W*", re.I)
_LINES_TO_JUDGE = 500


class _Layout(NamedTuple):
    separator: str
    word: int  # columns
    tag: int
    is_numbered: bool


def parse_iob2(lines: Iterable[str], source: str, faults: Faults) -> Iterator[Sentence]:
    """The columns may be parted by tabs, spaces, commas or semicolons. BILOU and BIOES do too."""
    numbered = below_header(lines, _HEADER)
    layout = _layout([line for _, line in numbered[:_LINES_TO_JUDGE] if line[:2] != "# "])
    for block in _blocks(numbered, layout):
        try:
            if sentence := _sentence(block, layout, source):
                yield sentence
        except FileError as error:
            faults.bad(error)


def _layout(lines: list[str]) -> _Layout:
    """The tags are in the last of the columns that hold the most."""
    rows = {separator: [cells_of(line, separator) for line in lines] for separator in SEPARATORS}
    counts = Counter(
        (separator, column)
        for separator, own in rows.items()
        for cells in own
        for column, cell in enumerate(cells)
        if len(cells) > 1 and _TAG.fullmatch(cell)
    )
    separator, tag = max(counts, key=lambda place: (counts[place], place[1]), default=("\t", 1))
    firsts = [cells[0] for cells in rows[separator] if any(cells)]
    is_numbered = tag > 1 and sum(bool(_NUMBER.fullmatch(one)) for one in firsts) > 0.8 * len(
        firsts
    )
    return _Layout(separator, int(is_numbered or tag == 0), tag, is_numbered)


def _blocks(lines: list[Line], layout: _Layout) -> Iterator[list[Line]]:
    block, is_ended = list[Line](), False
    for number, line in lines:
        if not line.strip(f" \t{layout.separator}"):
            is_ended = True
        elif not line.startswith("-DOCSTART-"):
            first = cells_of(line, layout.separator)[0]
            # The words' own numbers show a blank line that is only a slip.
            if is_ended and not (layout.is_numbered and first.isdecimal() and int(first) > 1):
                yield block
                block = []
            block.append((number, line))
            is_ended = False
    yield block


def _sentence(block: list[Line], layout: _Layout, source: str) -> Sentence | None:
    sentence, tags = Sentence([], [], source, block[0][0] if block else 0), [""]
    for number, line in block:
        if cause := encoding_fault(line):
            raise FileError(source, number, cause)
        cells = [*cells_of(line, layout.separator), *[""] * (layout.tag + 2)]
        word, tag = cells[layout.word], _TAG.fullmatch(cells[layout.tag])
        # A hash sign may also be a word.
        if not sentence.rows and line.lstrip('"').startswith("#") and not (tag and "=" not in line):
            sentence.comments.append(cells[0] if line[0] == '"' else line.rstrip(layout.separator))
        elif word and tag:
            sentence.rows.append([str(len(tags)), word, *[BLANK] * 8])
            tags.append(f"{tag[1]}-{tag[2]}" if tag[1] else "")
        else:
            cause = f"expected a word and a tag such as O, B-PER or I-PER, and found {line[:60]!r}"
            raise FileError(source, number, cause)
    _add_spacing(sentence)
    add_entities(sentence, tags[1:], "given")
    return sentence if sentence.rows else None


def _add_spacing(sentence: Sentence) -> None:
    """From the comment that gives the text. A word that it doesn't spell is passed over."""
    texts = (one.partition("=")[2] for one in sentence.comments if re.match(r"#\s*text\s*=", one))
    text, at = next(texts, "").strip(), 0
    for row in sentence.rows:
        if (start := text.find(row[FORM], at, at + len(row[FORM]) + 10)) >= 0:
            at = start + len(row[FORM])
            is_alone = not (text[at - 1 : at + 1].isalpha() and text[at - 1] < "\u0e00")
            if text[at : at + 1].strip() and is_alone:
                row[MISC] = NO_SPACE
