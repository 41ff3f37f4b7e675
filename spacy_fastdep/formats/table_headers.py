"""Finding a table's header and its delimiter."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from .field_choice import same_name
from .records import MAX_RECORD_BYTES

DELIMITERS = ",;\t|"
_ROWS_TO_PEEK = 50
_NUMBER = re.compile(r"[\d.,:/+-]+")
_BARE_NAMES = re.compile(r'\s*"?[^\W\d][\w.-]*"?([,;\t])("?\w[\w .-]*"?\1)*"?\w[\w -]*"?\n')


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    n_lines: int  # to its end
    has_title: bool
    is_regular: bool  # whether rows follow, and all those seen are as wide as it is

    @property
    def width(self) -> int:
        return n_filled(self.names)


def find_header(head: str, name: str) -> Header | None:
    """The first row that has this column, under whichever delimiter gives it the most columns."""
    found = filter(None, (_header(head, name, delimiter) for delimiter in DELIMITERS))
    headers = sorted(found, key=lambda one: (one.n_lines, -one.width))
    regular = (one for one in headers if one.width > 1 and one.is_regular)
    return next(regular, headers[0] if headers else None)


def opens_with_names(head: str) -> bool:
    """Whether the first line is a row of names, with no space after its separators."""
    return bool(_BARE_NAMES.match(head[:4096]))


def is_plainly_table(head: str) -> bool:
    """Whether such a row of names heads rows as wide as itself."""
    if not (names := _BARE_NAMES.match(head[:4096])):
        return False
    widths = [len(row) for _, row in _first_rows(head, names[1])]
    return len(widths) > 2 and len(set(widths[:-1])) == 1 and widths[-1] <= widths[0]


def likeliest_header(head: str) -> tuple[int, list[str]]:
    """For a message: of the first rows that are as wide as most others, the fullest."""
    candidates = []
    for rows in (_first_rows(head, delimiter) for delimiter in DELIMITERS):
        widths = [len(row) for _, row in rows]
        candidates += [one for one in rows[:5] if 2 * widths.count(len(one[1])) >= len(rows)]
    return max(candidates, key=lambda one: (n_filled(one[1]), -one[0]), default=(1, []))


def _header(head: str, name: str, delimiter: str) -> Header | None:
    rows = _first_rows(head, delimiter)
    for at, (n_lines, row) in enumerate(rows):
        if not (columns := [n for n, cell in enumerate(row) if same_name(cell, name)]):
            continue
        above, below = [one for _, one in rows[:at]], [one for _, one in rows[at + 1 :]]
        # A title may be the column's name alone.
        if n_filled(row) == 1 and below and any(same_name(cell, name) for cell in below[0][1:]):
            continue
        # The real header may be above, and this a row in which the name is a value.
        if _continues_a_table(rows[: at + 1]):
            return None
        if any(n_filled(one) >= max(n_filled(row), 2) for one in above):
            recurs = any(one != row and row[columns[0]] in one for one in below)
            if recurs or any(map(_NUMBER.fullmatch, row)):
                return None
        # The last row may have been cut short with the head.
        is_regular = bool(below) and all(len(one) == len(row) for one in below[:-1] or below)
        return Header(row, delimiter, n_lines, bool(above), is_regular)
    return None


def _continues_a_table(rows: list[tuple[int, list[str]]]) -> bool:
    """Whether the last row directly follows two that are as full, and that are no comments."""
    if len(rows) < 3 or rows[-1][0] - rows[-2][0] > 1:
        return False
    width = n_filled(rows[-1][1])
    return all(
        n_filled(row) >= width and not row[0].startswith("#") and ":" not in row[0]
        for _, row in rows[-3:-1]
    )


def _first_rows(head: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Those that aren't empty, each with its last line."""
    reader = csv_reader(io.StringIO(head, "\n"), delimiter)
    rows = ((reader.line_num, row) for row in reader if n_filled(row))
    return list(islice(rows, _ROWS_TO_PEEK))


def csv_reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter in ",;|", **dialect)


def n_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
