"""Picking the text, the ID and the kept fields out of a JSON object or a table's row."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..annotations import Document
from ..errors import FileError
from .fields import NAMES
from .records import MAX_RECORD_BYTES, TOO_LONG, BadRecord

DEFAULT_TEXT, DEFAULT_ID = "text", "id"
_NESTING_TO_LIST = 3
# The output's own fields and comments. SQL engines take no notice of letter case.
_TAKEN = re.compile(rf"(input_)*({'|'.join(NAMES)}|sent_id|new(doc|par)\b.*)", re.I | re.S)


class NoTextColumn(FileError):
    """A table that `--skip-bad` can pass over whole."""


class FieldChoice(NamedTuple):
    text: str = DEFAULT_TEXT
    id: str | None = None
    kept: tuple[str, ...] = ()
    lang: str | None = None

    def named(self) -> list[tuple[str, str]]:
        """Each flag that the user gave, with its field."""
        flags = [("--text-field", self.text)] if self.text != DEFAULT_TEXT else []
        flags += [("--id-field", self.id)] if self.id else []
        flags += [("--lang-field", self.lang)] if self.lang else []
        return flags + [("--keep-field", name) for name in self.kept]

    @property
    def kept_names(self) -> list[str]:
        return list(map(name_in_output, self.kept))

    def paths(self, fields: Mapping[str, Any]) -> dict[str, list[str]]:
        """Where each chosen field lies in a table's columns, which must have those named."""
        for flag, name in [("--text-field", self.text), *self.named()]:
            if not path_to(name, fields):
                raise BadRecord(missing_field(flag, name, fields))
        names = [self.text, self.id or DEFAULT_ID, *self.kept, *filter(None, [self.lang])]
        return {name: path for name in names if (path := path_to(name, fields))}

    def document(self, fields: Mapping[str, Any], number: int) -> Document:
        """Without --id-field, a record with no "id" goes by its number."""
        # Most records have both as strings, under the very names.
        if type(text := fields.get(self.text)) is not str:
            text = _value("--text-field", self.text, fields)
        if type(given := fields.get(self.id or DEFAULT_ID)) is not str:
            given = _value("--id-field" if self.id else None, self.id or DEFAULT_ID, fields)
        if text is None:
            text = ""
        if not isinstance(text, str):
            raise BadRecord(f"the field {self.text!r} holds {repr(text)[:30]}, which is no text")
        if isinstance(given, (dict, list)) or (given is None and self.id):
            cause = f"the ID {repr(given)[:30]} is neither text nor a number: see --id-field"
            raise BadRecord(cause)
        lang = _value(None, self.lang, fields) if self.lang else None
        if not isinstance(lang, str | None):
            raise BadRecord(
                f"the field {self.lang!r} holds {repr(lang)[:30]}, which is no language"
            )
        kept = {name_in_output(name): _value(None, name, fields) for name in self.kept}
        as_json = json.dumps(kept, ensure_ascii=False, default=_as_text) if kept else ""
        name = str(number if given is None else given)
        try:
            size = len(text.encode()) + len(name.encode()) + len(as_json.encode())
        except UnicodeEncodeError:
            raise BadRecord("it holds half of a surrogate pair, which is no character") from None
        if "\0" in text:
            raise BadRecord("it holds a NUL, which is not text")
        if size > MAX_RECORD_BYTES:
            raise BadRecord(TOO_LONG)
        return Document(text, name, kept=_PORTABLE.decode(as_json) if kept else kept, lang=lang)


def name_in_output(name: str) -> str:
    return f"input_{name}" if _TAKEN.fullmatch(name.strip()) else name


def as_string(value: Any) -> str | None:
    """A kept value, for a format that holds only strings."""
    is_plain = value is None or isinstance(value, str)
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def same_name(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


def path_to(name: str, fields: Mapping[str, Any]) -> list[str]:
    """The keys that lead to a field, or none. Letter case counts only where it must."""
    if name in fields:
        return [name]
    folded = name.strip().casefold()
    alike = [key for key in fields if key.strip().casefold() == folded]
    if len(alike) > 1:
        raise BadRecord(f"{name!r} could mean {' or '.join(map(repr, alike))}: name one exactly")
    if alike or "." not in name:
        return alike
    for dot in (at for at, character in enumerate(name) if character == "."):
        if not (outer := path_to(name[:dot], fields))[1:] and outer:
            inner = fields[outer[0]]
            if isinstance(inner, dict) and (rest := path_to(name[dot + 1 :], inner)):
                return outer + rest
    return []


def value_at(path: list[str], fields: Any) -> Any:
    for key in path:
        fields = None if fields is None else fields[key]
    return fields


def missing_field(flag: str, name: str, fields: Mapping[str, Any]) -> str:
    names = ", ".join(_names(fields, _NESTING_TO_LIST))[:200]
    return f"there is no field {name!r}: choose {flag} from {names or 'none'}"


def _names(fields: Mapping[str, Any], depth: int) -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, dict) and value and depth:
            yield from (f"{name}.{inner}" for inner in _names(value, depth - 1))
        else:
            yield name


def _value(required_by: str | None, name: str, fields: Mapping[str, Any]) -> Any:
    if path := path_to(name, fields):
        value = value_at(path, fields)
        return None if _is_null(value) else value
    if required_by and not _lies_in_null(name, fields):
        raise BadRecord(missing_field(required_by, name, fields))
    return None


def _lies_in_null(name: str, fields: Mapping[str, Any]) -> bool:
    """As `data.text` does if `data` is null."""
    outer = (path_to(name[:at], fields) for at, character in enumerate(name) if character == ".")
    return any(path and _is_null(value_at(path, fields)) for path in outer)


def _is_null(value: Any) -> bool:
    # pandas has NaN for a missing value.
    return value is None or (isinstance(value, float) and math.isnan(value))


def _as_text(value: Any) -> str:
    """For the types that Parquet has and JSON lacks."""
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


# JSON has no NaN, and a DocBin no integers past 64 bits.
_PORTABLE = json.JSONDecoder(
    parse_constant=lambda _: None,
    parse_int=lambda digits: number if -(2**63) <= (number := int(digits)) < 2**64 else digits,
)
