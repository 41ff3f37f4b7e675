"""The cells of a file with a word on each line, as people type it or a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterable

SEPARATORS = "\t ,;"
LINES_OF_TITLE = 5
Line = tuple[int, str]


def below_header(lines: Iterable[str], header: re.Pattern) -> list[Line]:
    """The numbered lines, without a header and any title above it."""
    numbered = list(enumerate(lines, 1))
    headers = [number for number, line in numbered[:LINES_OF_TITLE] if header.fullmatch(line)]
    return numbered[headers[0] if headers else 0 :]


def cells_of(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    # A spreadsheet puts a quote in quotes. A lone one is a word.
    is_quoted = separator != "\t" or re.search(r'(^|\t)"[^\t]+"(\t|$)', line)
    if is_quoted and line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
    return [cell.strip() for cell in line.split(separator)]
