"""Telling quotes that enclose a cell from quotes that are part of a text.

In a table that quotes nothing, one text may start with a quote and a later one end with one. The
rows from the first to the second then read as one valid cell.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

QUOTINGS = ("auto", "csv", "none")
_LETTERS, _DIGITS = re.compile(r"[^\W\d]+"), re.compile(r"\d+")


class Reading(Enum):
    QUOTED = auto()
    LITERAL = auto()
    UNCLEAR = auto()


def reading(row: list[str], lines: Sequence[str], delimiter: str, width: int) -> Reading:
    """`row` is what the `csv` module made of `lines`, and `width` is the header's."""
    first, *later = (line.split(delimiter) for line in lines if line.strip())
    # Scripts that write tabs or bars seldom quote anything, and prose seldom holds either.
    is_rare = delimiter in "\t|"
    if width == 1 or len(first) != width:
        return Reading.QUOTED
    if not later:
        return Reading.LITERAL if is_rare and len(row) < width else Reading.QUOTED
    # Prose puts a space after a comma, and a tab before an indented line.
    rows = [cells for cells in later if len(cells) == width and _is_row(cells, first)]
    if 2 * len(rows) <= len(later) or (not is_rare and len(rows) < len(later)):
        return Reading.QUOTED
    opened = next(at for at, cell in enumerate(row) if "\n" in cell)
    if _shows_a_quoting_writer(row[opened], first[:opened] + later[-1][opened + 1 :]):
        return Reading.QUOTED
    shape = _shape(first, opened)
    is_alike = 2 * sum(_shape(cells, opened) == shape for cells in rows) > len(rows)
    if is_rare and (is_alike or width > 2):
        return Reading.LITERAL
    return Reading.UNCLEAR if is_alike or (is_rare and len(rows) > 1) else Reading.QUOTED


def _is_row(cells: list[str], first: list[str]) -> bool:
    is_spaced = cells[1].startswith(" ") and not first[1].startswith(" ")
    return not is_spaced and (bool(cells[0].strip()) or not first[0].strip())


def _shows_a_quoting_writer(cell: str, others: list[str]) -> bool:
    """By another quoted cell, or by a quote in this one, which must have been doubled."""
    return '"' in cell or any(one.startswith('"') for one in others)


def _shape(cells: list[str], without: int) -> list[str]:
    """The same for IDs such as d9 and d10, and for labels of one word."""
    others = cells[:without] + cells[without + 1 :]
    return [_DIGITS.sub("0", _LETTERS.sub("a", cell.strip())) for cell in others]
