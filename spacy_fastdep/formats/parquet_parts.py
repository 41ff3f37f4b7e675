"""Writing Parquet in parts, and joining them without decoding their pages.

A part is its number of documents, and then a Parquet file with at most one row group.
"""

import io
from collections.abc import Iterable, Sequence
from typing import IO, Any

from ..annotations import Annotations
from ..errors import UserError
from . import thrift
from .arrow import to_arrow
from .arrow_arrays import array_of
from .parquet import require
from .thrift import I64, LIST, STRUCT, Struct

_MAGIC, _COUNT_BYTES = b"PAR1", 8
# The fields of parquet.thrift's FileMetaData, RowGroup, ColumnChunk and ColumnMetaData.
_SCHEMA, _N_FILE_ROWS, _GROUPS = 2, 3, 4
_COLUMNS, _GROUP_SIZE, _N_ROWS, _GROUP_START, _GROUP_BYTES, _ORDINAL = 1, 2, 3, 5, 6, 7
_OLD_START, _METADATA = 2, 3
_SIZE, _BYTES, _DATA_START, _DICTIONARY_START = 6, 7, 9, 11
# A column's description in the footer, and its pages.
_Column = tuple[Struct, memoryview]


def write_parquet(
    parsed: Annotations, out: IO[bytes], kept: Sequence[str], layout: str, n_threads: int
) -> None:
    out.write((len(parsed.bounds) - 1).to_bytes(_COUNT_BYTES, "little"))
    # Pages end where chunks do, and chunks depend on the threads.
    out.write(_encoded(to_arrow(parsed, kept, layout, n_threads).combine_chunks()))


def join_parquet(parts: Iterable[bytes], out: IO[bytes], layout: str) -> None:
    """A row group for each part that has rows."""
    whole: Struct = {}
    groups, n_rows, n_documents, place = [], 0, 0, out.write(_MAGIC)
    for part in parts:
        footer = _footer(file := part[_COUNT_BYTES:])
        whole = whole or footer
        for group in footer[_GROUPS][1][1]:
            if footer[_SCHEMA] != whole[_SCHEMA]:
                raise UserError("these inputs give different columns: write them to a folder")
            columns = _columns(file, group)
            if layout != "documents" and n_documents:
                _renumber(file, columns, n_documents)
            place = _copy(group, columns, place, out)
            groups.append(thrift.encode(group))
            n_rows += group[_N_ROWS][1]
        n_documents += int.from_bytes(part[:_COUNT_BYTES], "little")
    end = thrift.encode(whole | {_N_FILE_ROWS: (I64, n_rows), _GROUPS: (LIST, (STRUCT, groups))})
    out.write(end + len(end).to_bytes(4, "little") + _MAGIC)


def _encoded(table: Any) -> bytes:
    out, options = io.BytesIO(), {"compression": "zstd", "write_statistics": False}
    with require().parquet.ParquetWriter(out, table.schema, **options) as file:
        if len(table):
            file.write_table(table, row_group_size=len(table))
    return out.getvalue()


def _footer(file: bytes) -> Struct:
    return thrift.decode(file[-8 - int.from_bytes(file[-8:-4], "little") : -8])


def _start(column: Struct) -> int:
    metadata = column[_METADATA][1]
    return metadata.get(_DICTIONARY_START, metadata[_DATA_START])[1]


def _columns(file: bytes, group: Struct) -> list[_Column]:
    return [
        (column, memoryview(file)[_start(column) :][: column[_METADATA][1][_BYTES][1]])
        for column in group[_COLUMNS][1][1]
    ]


def _renumber(file: bytes, columns: list[_Column], n_before: int) -> None:
    """Only the join knows how many documents come before a part, so it writes that one column."""
    pyarrow = require()
    part = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(file))
    numbers = part.read(["document"], use_threads=False).column(0).to_numpy()
    own = _encoded(pyarrow.table({"document": array_of(numbers + n_before)}))
    (group,) = _footer(own)[_GROUPS][1][1]
    (columns[part.schema.names.index("document")],) = _columns(own, group)


def _copy(group: Struct, columns: list[_Column], place: int, out: IO[bytes]) -> int:
    """Write the pages at `place`, and make `group` describe them there. Returns their end."""
    first, size = place, 0
    for column, pages in columns:
        metadata, shift = column[_METADATA][1], place - _start(column)
        for field in metadata.keys() & {_DATA_START, _DICTIONARY_START}:
            metadata[field] = I64, metadata[field][1] + shift
        column[_OLD_START] = I64, 0
        place, size = place + out.write(pages), size + metadata[_SIZE][1]
    group[_COLUMNS] = LIST, (STRUCT, [column for column, _ in columns])
    group[_GROUP_START], group[_GROUP_BYTES] = (I64, first), (I64, place - first)
    group[_GROUP_SIZE] = I64, size
    group.pop(_ORDINAL, None)  # which only encryption needs
    return place
