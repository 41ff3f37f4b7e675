"""Entities as a word and its tag on each line, as in CoNLL 2003 and Universal NER."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..errors import FileError
from ..files.faults import Faults
from ..files.lines import encoding_fault
from .conllu.entities import add_entities
from .conllu.sentence import BLANK, FORM, MISC, NO_SPACE, Sentence

_TAG = re.compile(r"O|([BILUES])[-_](\S.*)", re.IGNORECASE)
_HEADER = re.compile(r"(.*\W)?(word|token|form)s?\W(.*\W)?(tag|label|ner|entity|iob2?)s?\W*", re.I)
_LINES_OF_TITLE = 5
_Line = tuple[int, str]


def parse_iob2(lines: Iterable[str], source: str, faults: Faults) -> Iterator[Sentence]:
    """The columns may be parted by tabs, spaces, commas or semicolons. BILOU and BIOES do too."""
    numbered = list(enumerate(lines, 1))
    headers = [n for n, line in numbered[:_LINES_OF_TITLE] if _HEADER.fullmatch(line)]
    numbered = numbered[headers[0] if headers else 0 :]
    # The separator that gives the most lines a tag.
    separator = max(
        "\t ,;", key=lambda one: sum(bool(_tag(_cells(line, one))) for _, line in numbered[:200])
    )
    for is_blank, block in groupby(numbered, lambda line: not line[1].strip(f" \t{separator}")):
        try:
            if not is_blank and (sentence := _sentence(list(block), separator, source)):
                yield sentence
        except FileError as error:
            faults.bad(error)


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    # A spreadsheet puts a quote in quotes. A lone one is a word.
    is_quoted = separator != "\t" or '"""' in line or re.search(r'(^|\t)"[^\t"]+"\t', line)
    if is_quoted and line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
    return [cell.strip() for cell in line.split(separator)]


def _tag(cells: list[str]) -> re.Match | None:
    """Universal NER has it third of five columns, and the others have it last."""
    filled = [cell for cell in cells if cell]
    if len(cells) >= 5 and cells[0].isdigit() and (found := _TAG.fullmatch(cells[2])):
        return found
    return _TAG.fullmatch(filled[-1]) if len(filled) > 1 else None


def _sentence(block: list[_Line], separator: str, source: str) -> Sentence | None:
    rows = [(number, line, _cells(line, separator)) for number, line in block]
    for number, line, _ in rows:
        if cause := encoding_fault(line):
            raise FileError(source, number, cause)
    comments = []
    # A hash sign may also be a word.
    while (
        rows
        and rows[0][1].lstrip('"').startswith("#")
        and ("=" in rows[0][1] or not _tag(rows[0][2]))
    ):
        _, line, cells = rows.pop(0)
        comments.append(cells[0] if line.startswith('"') else line.rstrip(separator))
    rows = [row for row in rows if not row[1].startswith("-DOCSTART-")]
    is_numbered = all(len(row[2]) > 2 and row[2][0] == str(n) for n, row in enumerate(rows, 1))
    sentence, tags = Sentence([], comments, source, block[0][0]), [""]
    for number, line, cells in rows:
        if not (tag := _tag(cells)) or not cells[is_numbered]:
            cause = f"expected a word and a tag such as O, B-PER or I-PER, and found {line[:60]!r}"
            raise FileError(source, number, cause)
        sentence.rows.append([str(len(tags)), cells[is_numbered], *[BLANK] * 8])
        goes_on = tag[1] and tag[1] in "ILEile" and tags[-1][2:] == tag[2]
        tags.append(f"{'I' if goes_on else 'B'}-{tag[2]}" if tag[1] else "")
    _add_spacing(sentence)
    add_entities(sentence, tags[1:], "given")
    return sentence if rows else None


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
