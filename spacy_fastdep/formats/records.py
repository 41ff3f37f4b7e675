"""The units of input: finding them in a file, and turning each into a document."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..annotations import Document
from ..files.blocks import split_lines
from ..files.lines import encoding_fault
from ..jobs.recipe import Recipe
from .paragraphs import HARD_LIMIT, Paragraphs

MAX_RECORD_BYTES = 16 << 20
TOO_LONG = f"a record may hold at most {MAX_RECORD_BYTES >> 20} MiB, and this one is longer"
ENCODING_ADVICE = ", or name its encoding with --encoding"


class BadRecord(Exception):
    """Its one argument is the cause."""


class Record(NamedTuple):
    line: int  # or a Parquet file's row
    number: int  # among the file's records, from 1
    # Bytes are decoded by a worker, so that workers share that cost.
    content: bytes | Document | BadRecord

    @property
    def size(self) -> int:
        content = self.content.text if isinstance(self.content, Document) else self.content
        return 1 + (0 if isinstance(content, BadRecord) else len(content))


def line_records(blocks: Iterator[bytes]) -> Iterator[Record]:
    number = refused = 0
    for line, data, is_whole in split_lines(blocks, MAX_RECORD_BYTES):
        if line != refused and (data.strip() or not is_whole):
            number += 1
            if not is_whole or len(data) > MAX_RECORD_BYTES:
                refused = line
            yield Record(line, number, BadRecord(TOO_LONG) if line == refused else data)


def paragraph_records(blocks: Iterator[bytes]) -> Iterator[Record]:
    joiner, number, line = Paragraphs(), 0, 0

    def records(parts: Iterator[tuple[str, bool, bool]]) -> Iterator[Record]:
        nonlocal number
        for text, is_first, is_last in parts:
            number += is_first
            yield Record(line, number, Document(text, str(number), is_first, is_last))

    for line, data, is_whole in split_lines(blocks, HARD_LIMIT):
        try:
            text = decoded(data)
        except BadRecord:
            yield from records(joiner.end())
            yield Record(line, number, data)
        else:
            yield from records(joiner.add(text, is_whole))
    yield from records(joiner.end())


def decoded(data: bytes) -> str:
    try:
        if b"\0" not in data:
            return data.decode()
    except UnicodeDecodeError:
        pass
    raise BadRecord(f"{encoding_fault(data.decode(errors='surrogateescape'))}{ENCODING_ADVICE}")


def document(record: Record, kind: str, recipe: Recipe) -> Document:
    if isinstance(record.content, BadRecord):
        raise record.content
    if isinstance(record.content, Document):
        return record.content
    text = decoded(record.content)
    if kind != "jsonl":
        return Document(text.strip(), str(record.number))
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at character {error.pos + 1}" if hasattr(error, "pos") else error  # type: ignore[union-attr]
        raise BadRecord(f"not JSON ({cause}): JSONL has one object on each line") from None
    if not isinstance(fields, dict):
        raise BadRecord("expected a JSON object: JSONL has one on each line")
    return from_fields(fields, record.number, recipe)


def from_fields(fields: dict[str, Any], number: int, recipe: Recipe) -> Document:
    """Without --id-field, a record with no "id" goes by its number."""
    for flag, name in [("--text-field", recipe.text_field), ("--id-field", recipe.id_field)]:
        if name is not None and name not in fields:
            raise BadRecord(missing_field(flag, name, list(fields)))
    text, given = fields[recipe.text_field], fields.get(recipe.id_field or "id")
    if not isinstance(text, str):
        raise BadRecord(
            f"the field {recipe.text_field!r} holds {repr(text)[:30]}, which is no text"
        )
    if isinstance(given, dict | list) or (given is None and recipe.id_field):
        raise BadRecord(f"the ID {repr(given)[:30]} is neither text nor a number: see --id-field")
    found = Document(text, str(number if given is None else given))
    try:
        size = len(found.text.encode()) + len(str(found.id).encode())
    except UnicodeEncodeError:
        raise BadRecord("it holds half of a surrogate pair, which is no character") from None
    if "\0" in text:
        raise BadRecord("it holds a NUL, which is not text")
    if size > MAX_RECORD_BYTES:
        raise BadRecord(TOO_LONG)
    return found


def missing_field(flag: str, name: str, names: list[str]) -> str:
    return f"there is no field {name!r}: choose {flag} from {', '.join(names)[:200] or 'none'}"
