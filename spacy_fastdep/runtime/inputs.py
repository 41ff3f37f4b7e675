"""What `Parser` is given, checked."""

import math
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy

from ..annotations import Texts, encoded
from ..errors import UserError


def texts_of(given: Any, max_characters: int) -> Texts:
    """A null is an empty text. An Arrow array is read where it lies."""
    if (in_place := _arrow_texts(given, max_characters)) is not None:
        return in_place
    items = _items(given, "the texts")
    if not all(type(text) is str for text in items):
        items = [_text(text, number) for number, text in enumerate(items, 1)]
    check_size(items, max_characters)
    try:
        data, ends = encoded(items)
    except UnicodeEncodeError:
        for number, text in enumerate(items, 1):
            _text(text, number)
        raise
    return Texts(data, numpy.array(ends, "int32"))


def strings_of(given: Any, name: str, count: int) -> list[str | None]:
    """One for each of `count` texts. A whole number or a UUID is spelled out."""
    items = _items(given, f"the {name}s")
    if len(items) != count:
        raise UserError(f"there are {len(items):,} {name}s for {count:,} texts")
    strings: list[str | None] = []
    for number, item in enumerate(items, 1):
        is_number = isinstance(item, int | numpy.integer | UUID) and not isinstance(item, bool)
        if not isinstance(item, str) and _is_null(item):
            strings.append(None)
        else:
            strings.append(str(item) if is_number else _checked(item, f"{name} {number}"))
    return strings


def ids_of(given: Any, count: int) -> list[str]:
    ids = strings_of(given, "ID", count)
    if None in ids:
        raise UserError(f"ID {ids.index(None) + 1} is null")
    return list(map(str, ids))


def check_size(texts: Iterable[str], max_characters: int) -> None:
    if sum(map(len, texts)) > max_characters:
        raise _too_long(max_characters)


def _too_long(max_characters: int) -> UserError:
    return UserError(f"one call takes at most {max_characters:,} characters: parse in batches")


def _arrow_texts(given: Any, max_characters: int) -> Texts | None:
    pyarrow = sys.modules.get("pyarrow")
    if not pyarrow or not isinstance(given, pyarrow.Array | pyarrow.ChunkedArray) or not len(given):
        return None
    if given.type not in (pyarrow.string(), pyarrow.large_string()):
        return None
    if given.nbytes > max_characters:
        from pyarrow import compute

        if (compute.sum(compute.utf8_length(given)).as_py() or 0) > max_characters:
            raise _too_long(max_characters)
    if isinstance(given, pyarrow.ChunkedArray):
        given = given.chunk(0) if given.num_chunks == 1 else given.combine_chunks()
    try:
        given.validate(full=True)
    except pyarrow.ArrowInvalid as error:
        raise UserError(f"the texts are not a valid array of strings: {error}") from None
    # A null's slot may hold any bytes.
    given = given.fill_null("") if given.null_count else given
    _, offsets, data = given.buffers()
    kind = "int32" if given.type == pyarrow.string() else "int64"
    edges = numpy.frombuffer(offsets, kind, given.offset + len(given) + 1)[given.offset :]
    text = memoryview(data or b"").cast("B")[edges[0] : edges[-1]]
    return Texts(text, (edges[1:] - edges[0]).astype("int32"))


def sentences_of(given: Any) -> list[list[str]]:
    """A null is a sentence with no words."""
    sentences = []
    for n, sentence in enumerate(_items(given, "the sentences"), 1):
        if isinstance(sentence, str | bytes):
            raise UserError(f"sentence {n} must be a list of words, not {sentence!r:.40}")
        words = [] if _is_null(sentence) else _items(sentence, f"sentence {n}")
        sentences.append([_checked(word, f"a word of sentence {n}") for word in words])
        if not all(map(str.strip, words)):
            raise UserError(f"sentence {n} has a word that is empty or only whitespace")
    return sentences


def _items(given: Any, name: str) -> list:
    if isinstance(given, list | tuple):
        return list(given)
    if given is None:
        return []
    if isinstance(given, str | bytes):
        return [given]
    if _is_table(given):
        # Iterating over one gives its column names, its columns or its rows.
        raise UserError(
            f"{name} must be a list or one column, not a whole {type(given).__name__}: "
            'pass a column of it, such as data["text"]'
        )
    if hasattr(given, "to_pylist"):
        return given.to_pylist()
    if not isinstance(given, Iterable):
        raise UserError(f"{name} must be a list, not {given!r:.40}")
    return list(given)


def _is_table(given: Any) -> bool:
    # Asked of the class, since pandas makes a Series' labels into attributes.
    has_columns = any(hasattr(type(given), name) for name in ("columns", "column_names"))
    return has_columns or isinstance(given, Mapping)


def _text(text: object, number: int) -> str:
    if not isinstance(text, str) and _is_null(text):
        return ""
    return _checked(text, f"text {number}")


def _is_null(value: Any) -> bool:
    """Whether it is how Python, NumPy, pandas or Arrow marks a missing value."""
    if isinstance(value, float | numpy.floating):
        return math.isnan(value)
    if isinstance(value, Decimal):
        return value.is_nan()
    if isinstance(value, numpy.datetime64 | numpy.timedelta64):
        return bool(numpy.isnat(value))
    if value is None:
        return True
    # Only a library that has been imported can have made the value.
    masks, pandas, pyarrow = map(sys.modules.get, ("numpy.ma", "pandas", "pyarrow"))
    if masks and value is masks.masked:
        return True
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return True
    return pyarrow is not None and isinstance(value, pyarrow.Scalar) and not value.is_valid


def _checked(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise UserError(f"{name} must be a string, not {text!r:.40}")
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        raise UserError(f"{name} holds half of a surrogate pair, which is no character") from None
    return text
