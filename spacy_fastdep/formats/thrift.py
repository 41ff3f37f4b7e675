"""Thrift's compact protocol, in which Parquet writes its footer. Unknown fields are kept."""

import io
from typing import Any

# By their numbers: each field's type, and its value. A list's value is its items' type and them.
Struct = dict[int, tuple[int, Any]]
_TRUE, _FALSE, _BYTE, I16, I32, I64, _DOUBLE, _BINARY, LIST, _SET, _, STRUCT = range(1, 13)
_WIDTHS = {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}


def decode(data: bytes) -> Struct:
    return _read(io.BytesIO(data), STRUCT)


def encode(value: Any, kind: int = STRUCT) -> bytes:
    """A struct that is given as bytes is encoded already."""
    if kind in (I16, I32, I64):
        return _varint(value << 1 ^ value >> 63)
    if kind == _BINARY:
        return _varint(len(value)) + value
    if isinstance(value, bytes):
        return value
    if kind in (LIST, _SET):
        kind, items = value
        start = bytes([min(len(items), 15) << 4 | kind])
        start += _varint(len(items)) if len(items) >= 15 else b""
        return start + b"".join([encode(item, kind) for item in items])
    out, last = bytearray(), 0
    for number, (kind, field) in sorted(value.items()):
        step, last = number - last, number
        out += bytes([step << 4 | kind]) if step <= 15 else bytes([kind]) + encode(number, I16)
        out += encode(field, kind)
    return bytes(out + b"\0")


def _read(stream: io.BytesIO, kind: int) -> Any:
    if kind in (I16, I32, I64):
        number = _read_varint(stream)
        return number >> 1 ^ -(number & 1)
    if kind == _BINARY or kind in _WIDTHS:
        return stream.read(_WIDTHS.get(kind) or _read_varint(stream))
    if kind in (LIST, _SET):
        count, kind = divmod(stream.read(1)[0], 16)
        count = _read_varint(stream) if count == 15 else count
        return kind, [_read(stream, kind) for _ in range(count)]
    if kind != STRUCT:
        raise ValueError(f"Parquet's footer has no values of Thrift's type {kind}")
    fields, number = {}, 0
    while start := stream.read(1)[0]:
        step, kind = divmod(start, 16)
        number = number + step if step else _read(stream, I16)
        # A field's type is its truth value.
        fields[number] = kind, b"" if kind in (_TRUE, _FALSE) else _read(stream, kind)
    return fields


def _varint(number: int) -> bytes:
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    out.append(number)
    return bytes(out)


def _read_varint(stream: io.BytesIO) -> int:
    number = shift = 0
    while (byte := stream.read(1)[0]) > 127:
        number, shift = number | (byte & 127) << shift, shift + 7
    return number | byte << shift
