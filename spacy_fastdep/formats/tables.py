"""Reading CSV and TSV, as spreadsheets and scripts save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

from ..errors import FileError
from ..files.blocks import split_lines
from .field_choice import DEFAULT_ID, FieldChoice, NoTextColumn, missing_field
from .records import MAX_RECORD_BYTES, TOO_LONG, BadRecord, Record, decoded
from .table_headers import DELIMITERS, Header, csv_reader, find_header, likeliest_header, n_filled
from .table_quotes import Reading, reading

# A lone column has none, and this one is in no text.
_NO_DELIMITER = "\x1f"
_ABOUT_TABLES = "A table needs a row of column names. For plain text, pass --input-format lines"
_UNCLOSED = (
    "a quote is not closed, or one inside quotes is not doubled. "
    "If this table's quotes are only text, pass --quoting none"
)


def read_records(
    blocks: Iterator[bytes],
    head: str,
    source: str,
    choice: FieldChoice,
    note: Callable[[str], None],
    quoting: str = "auto",
) -> Iterator[Record]:
    """`head` is the start of `blocks`."""
    if not (header := find_header(head, choice.text)):
        if not any(block.strip(f"\ufeff{DELIMITERS} \n".encode()) for block in blocks):
            return
        line, names = likeliest_header(head)
        cause = missing_field("--text-field", choice.text, dict.fromkeys(filter(None, names)))
        raise NoTextColumn(source, line, f"{cause}. {_ABOUT_TABLES}")
    try:
        columns = _columns(header, choice)
    except BadRecord as fault:
        raise FileError(source, header.n_lines, str(fault)) from None
    if head.lstrip().startswith("```"):
        raise FileError(source, 1, "the table is in a Markdown code fence: take its ``` lines off")
    if header.has_title:
        note(f"the header is on line {header.n_lines}, so what is above it is not read")
    lines = split_lines(blocks, MAX_RECORD_BYTES)
    rows_below = _rows((line for line in lines if line[0] > header.n_lines), header, quoting)
    for number, (line, row) in enumerate(rows_below, 1):
        try:
            yield Record(line, number, choice.document(_fields(row, columns, choice), number))
        except BadRecord as fault:
            yield Record(line, number, fault)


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
    lines: Iterator[tuple[int, bytes, bool]], header: Header, quoting: str
) -> Iterator[tuple[int, list[str] | BadRecord]]:
    """Each with its first line."""
    feed, width = _Feed(lines), len(header.names)
    delimiter = header.delimiter if width > 1 else _NO_DELIMITER
    # Tables that were joined with `cat` repeat their header. A lone word may as well be a text.
    repeat = header.names if header.width > 1 else None
    for row in _split(feed, delimiter, width, quoting):
        line, first, _ = feed.taken[0]
        if isinstance(row, BadRecord):
            yield line, row
            continue
        # Quotes are how a writer tells an empty cell from a blank line.
        if row == repeat or not (n_filled(row) or b'"' in first):
            continue
        data = b"\n".join(data for _, data, _ in feed.taken)
        try:
            decoded(data)
            if n_filled(row[width:]):
                raise BadRecord(
                    f"the row has {len(row)} cells, and the header {width}: "
                    f"put quotes round text that holds {delimiter!r}"
                )
        except BadRecord as fault:
            yield line, BadRecord(str(fault), data.decode(errors="surrogateescape"))
        else:
            yield line, row


def _split(
    feed: "_Feed", delimiter: str, width: int, quoting: str
) -> Iterator[list[str] | BadRecord]:
    """After a stray quote, reading goes on from the next line."""
    if quoting == "none":
        reader = csv_reader(feed, delimiter, quoting=csv.QUOTE_NONE)
    else:
        # The `csv` module refuses spaces after a closing quote, which ends a run of odd length.
        spaced = re.compile(f'(?<=[^" {delimiter}])((?:"")*") +(?=[{delimiter}\n])')
        reader = csv_reader(map(partial(_without_spaces, spaced), feed), delimiter, strict=True)
    # Scripts that write tabs or a lone column seldom quote anything.
    may_be_literal = quoting == "auto" and delimiter not in ",;"
    while True:
        feed.start_row()
        try:
            if (row := next(reader, None)) is None:
                return
        except (csv.Error, BadRecord):
            feed.give_back_later_lines()
            row = feed.first_line().split(delimiter)
            if feed.is_too_long:
                yield BadRecord(TOO_LONG)
            elif may_be_literal and len(row) == width:
                yield row
            else:
                yield BadRecord(_UNCLOSED, feed.first_line())
            continue
        if quoting == "auto" and n_filled(row) and (len(feed.taken) > 1 or len(row) < width):
            row = _reconsidered(row, feed, delimiter, width)
        yield row


def _reconsidered(
    row: list[str], feed: "_Feed", delimiter: str, width: int
) -> list[str] | BadRecord:
    """A row whose quotes may have swallowed other cells or rows."""
    lines = [data.decode(errors="surrogateescape") for _, data, _ in feed.taken]
    if (found := reading(row, lines, delimiter, width)) is Reading.QUOTED:
        return row
    last_line = feed.taken[-1][0]
    feed.give_back_later_lines()
    if found is Reading.LITERAL:
        return lines[0].split(delimiter)
    cause = (
        f"a quote opens here and closes on line {last_line}, round lines that look like rows. "
        "Pass --quoting none if they are rows, or --quoting csv if they are one text"
    )
    return BadRecord(cause, lines[0])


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
