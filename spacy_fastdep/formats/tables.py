"""Reading CSV and TSV, as spreadsheets and scripts save them."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from ..errors import FileError
from ..files.blocks import split_lines
from .field_choice import DEFAULT_ID, FieldChoice, missing_field, same_name
from .records import MAX_RECORD_BYTES, TOO_LONG, BadRecord, Record, decoded

_DELIMITERS = ",;\t|"
# A lone column has none, and this one is in no text.
_NO_DELIMITER = "\x1f"
_ROWS_TO_PEEK = 50
_ABOUT_TABLES = "A table needs a row of column names. For plain text, pass --input-format lines"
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
        return _n_filled(self.names)


def find_header(head: str, name: str) -> Header | None:
    """The first row that has this column, under whichever delimiter gives it the most columns."""
    found = filter(None, (_header(head, name, delimiter) for delimiter in _DELIMITERS))
    headers = sorted(found, key=lambda one: (one.n_lines, -one.width))
    regular = (one for one in headers if one.width > 1 and one.is_regular)
    return next(regular, headers[0] if headers else None)


def is_plainly_table(head: str) -> bool:
    """Whether a row of names, with no space after its separators, heads rows as wide as itself."""
    if not (names := _BARE_NAMES.match(head[:4096])):
        return False
    widths = [len(row) for _, row in _first_rows(head, names[1])]
    return len(widths) > 2 and len(set(widths[:-1])) == 1 and widths[-1] <= widths[0]


def _header(head: str, name: str, delimiter: str) -> Header | None:
    rows = _first_rows(head, delimiter)
    for at, (n_lines, row) in enumerate(rows):
        if not (columns := [n for n, cell in enumerate(row) if same_name(cell, name)]):
            continue
        above, below = [one for _, one in rows[:at]], [one for _, one in rows[at + 1 :]]
        # A title may be the column's name alone.
        if _n_filled(row) == 1 and below and any(same_name(cell, name) for cell in below[0][1:]):
            continue
        if any(_n_filled(one) >= max(_n_filled(row), 2) for one in above):
            # The real header may be above, and this a row in which the name is a value.
            recurs = any(one != row and row[columns[0]] in one for one in below)
            if recurs or any(map(_NUMBER.fullmatch, row)):
                return None
        # The last row may have been cut short with the head.
        is_regular = bool(below) and all(len(one) == len(row) for one in below[:-1] or below)
        return Header(row, delimiter, n_lines, bool(above), is_regular)
    return None


def _first_rows(head: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Those that aren't empty, each with its last line."""
    reader = _reader(io.StringIO(head, "\n"), delimiter, strict=False)
    rows = ((reader.line_num, row) for row in reader if _n_filled(row))
    return list(islice(rows, _ROWS_TO_PEEK))


def _reader(lines: Iterator[str], delimiter: str, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_BYTES))
    is_spaced = delimiter in ",;|"
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced, strict=strict)


def _n_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def read_records(
    blocks: Iterator[bytes],
    head: str,
    source: str,
    choice: FieldChoice,
    note: Callable[[str], None],
) -> Iterator[Record]:
    """`head` is the start of `blocks`."""
    if not (header := find_header(head, choice.text)):
        if not any(block.strip(f"\ufeff{_DELIMITERS} \n".encode()) for block in blocks):
            return
        line, names = _likeliest_header(head)
        cause = missing_field("--text-field", choice.text, dict.fromkeys(filter(None, names)))
        raise FileError(source, line, f"{cause}. {_ABOUT_TABLES}")
    try:
        columns = _columns(header, choice)
    except BadRecord as fault:
        raise FileError(source, header.n_lines, str(fault)) from None
    if header.has_title:
        note(f"the header is on line {header.n_lines}, so what is above it is not read")
    lines = split_lines(blocks, MAX_RECORD_BYTES)
    rows_below = _rows((line for line in lines if line[0] > header.n_lines), header)
    for number, (line, row) in enumerate(rows_below, 1):
        try:
            yield Record(line, number, choice.document(_fields(row, columns, choice), number))
        except BadRecord as fault:
            yield Record(line, number, fault)


def _likeliest_header(head: str) -> tuple[int, list[str]]:
    """For a message: of the first rows that are as wide as most others, the fullest."""
    candidates = []
    for rows in (_first_rows(head, delimiter) for delimiter in _DELIMITERS):
        widths = [len(row) for _, row in rows]
        candidates += [one for one in rows[:5] if 2 * widths.count(len(one[1])) >= len(rows)]
    return max(candidates, key=lambda one: (_n_filled(one[1]), -one[0]), default=(1, []))


def _columns(header: Header, choice: FieldChoice) -> dict[str, int]:
    names = header.names
    paths = choice.paths(dict.fromkeys(filter(str.strip, names)))
    for (name,) in paths.values():
        if names.count(name) > 1:
            raise BadRecord(f"two columns are named {name!r}: rename one")
    return {field: names.index(name) for field, (name,) in paths.items()}


def _fields(
    row: list[str] | BadRecord, columns: dict[str, int], choice: FieldChoice
) -> dict[str, str | None]:
    if isinstance(row, BadRecord):
        raise row
    needed = max(columns.get(name, 0) for name in (choice.text, choice.id or DEFAULT_ID))
    if len(row) <= needed:
        cause = f"the row ends before column {needed + 1}: put quotes round text with line breaks"
        raise BadRecord(cause, "\t".join(row))
    cells = {name: row[at].strip() if at < len(row) else "" for name, at in columns.items()}
    return {name: cell or None for name, cell in cells.items()} | {choice.text: cells[choice.text]}


def _rows(
    lines: Iterator[tuple[int, bytes, bool]], header: Header
) -> Iterator[tuple[int, list[str] | BadRecord]]:
    """Each with its first line. After a stray quote, reading goes on from the next line."""
    delimiter = header.delimiter if len(header.names) > 1 else _NO_DELIMITER
    feed = _Feed(lines)
    # The `csv` module refuses spaces after a closing quote, which ends a run of odd length.
    spaced = re.compile(f'(?<=[^" {delimiter}])((?:"")*") +(?=[{delimiter}\n])')
    reader = _reader(map(partial(_without_spaces, spaced), feed), delimiter, strict=True)
    while True:
        feed.start_row()
        try:
            if (row := next(reader, None)) is None:
                return
        except (csv.Error, BadRecord):
            feed.give_back_later_lines()
            row = feed.first_line().split(delimiter)
            # Scripts that write tabs or a lone column seldom quote anything.
            if delimiter in _DELIMITERS[:2] or len(row) != len(header.names) or feed.is_too_long:
                cause = "a quote is not closed, or one inside quotes is not doubled"
                cause = TOO_LONG if feed.is_too_long else cause
                yield feed.taken[0][0], BadRecord(cause, feed.first_line())
                continue
        # Tables that were joined with `cat` repeat their header.
        if row == header.names or not _n_filled(row):
            continue
        data = b"\n".join(data for _, data, _ in feed.taken)
        try:
            decoded(data)
            if _n_filled(row[len(header.names) :]):
                raise BadRecord(
                    f"the row has {len(row)} cells, and the header {len(header.names)}: "
                    f"put quotes round text that holds {delimiter!r}"
                )
        except BadRecord as fault:
            yield feed.taken[0][0], BadRecord(str(fault), data.decode(errors="surrogateescape"))
        else:
            yield feed.taken[0][0], row


def _without_spaces(spaced: re.Pattern, line: str) -> str:
    return spaced.sub(r"\1", line) if '" ' in line else line


class _Feed:
    """Hands lines to the `csv` module, and remembers those of the current row."""

    def __init__(self, lines: Iterator[tuple[int, bytes, bool]]) -> None:
        self.lines, self.given_back = lines, deque[tuple[int, bytes, bool]]()
        self.taken: list[tuple[int, bytes, bool]] = []
        self.size = self.refused = 0

    def start_row(self) -> None:
        self.taken, self.size = [], 0

    @property
    def is_too_long(self) -> bool:
        return len(self.taken[0][1]) > MAX_RECORD_BYTES or not self.taken[0][2]

    def first_line(self) -> str:
        return "" if self.is_too_long else self.taken[0][1].decode(errors="surrogateescape")

    def give_back_later_lines(self) -> None:
        self.given_back.extendleft(reversed(self.taken[1:]))
        self.refused = self.taken[0][0]
        del self.taken[1:]

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self.given_back.popleft() if self.given_back else next(self.lines)
        # The rest of a line that was too long.
        while line[0] == self.refused:
            line = next(self.lines)
        self.taken.append(line)
        self.size += len(line[1]) + 1
        if self.size > MAX_RECORD_BYTES or not line[2]:
            raise BadRecord(TOO_LONG)
        # Before Python 3.11, the module refuses a NUL without saying where.
        return line[1].decode(errors="surrogateescape").replace("\0", " ") + "\n"
