"""Parquet in and out, through the `parquet` extra."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from ..errors import UserError
from ..jobs.recipe import Recipe
from .records import BadRecord, Record, from_fields, missing_field

_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 64, 200_000


def require() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UserError("Parquet needs pyarrow: install the `parquet` extra") from None
    return pyarrow


def read_records(
    stream: IO[bytes], source: str, recipe: Recipe, on_share_read: Callable[[float], None]
) -> Iterator[Record]:
    pyarrow, number = require(), 0
    try:
        # Buffered, or a whole row group would be held.
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        for flag, name in [("--text-field", recipe.text_field), ("--id-field", recipe.id_field)]:
            if name is not None and name not in names:
                raise UserError(f"{source}: {missing_field(flag, name, names)}")
        columns = [name for name in names if name in (recipe.text_field, recipe.id_field or "id")]
        for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
            for row in range(len(batch)):
                number += 1
                on_share_read(number / file.metadata.num_rows)
                try:
                    fields = {name: batch[name][row].as_py() for name in columns}
                    yield Record(number, number, from_fields(fields, number, recipe))
                except UnicodeDecodeError:
                    yield Record(number, number, BadRecord("the row's text is not UTF-8"))
                except BadRecord as fault:
                    yield Record(number, number, fault)
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{source} is damaged, or is not Parquet: {error}") from None


def _schema() -> Any:
    pyarrow = require()
    text, texts = pyarrow.string(), pyarrow.list_(pyarrow.string())
    numbers = pyarrow.list_(pyarrow.int32())
    lists = {"words": texts, "offsets": numbers, "upos": texts, "xpos": texts}
    lists |= {"heads": numbers, "deprels": texts, "sentence_starts": numbers}
    return pyarrow.schema({"id": text, "text": text, **lists})


def write_rows(rows: Iterable[dict[str, Any]], out: IO[bytes]) -> None:
    pyarrow = require()
    schema, batches, held, size = _schema(), [], [], 0
    for row in rows:
        held.append(row)
        if (size := size + len(row["text"])) > _CHARACTERS_AT_ONCE:
            batches.append(pyarrow.RecordBatch.from_pylist(held, schema))
            held, size = [], 0
    table = pyarrow.Table.from_batches([*batches, pyarrow.RecordBatch.from_pylist(held, schema)])
    pyarrow.parquet.write_table(table, out, compression="zstd")


def join(parts: Iterable[bytes], out: IO[bytes]) -> None:
    """A row group for each part."""
    parquet = require().parquet
    with parquet.ParquetWriter(out, _schema(), compression="zstd", write_statistics=False) as file:
        for part in parts:
            if len(table := parquet.ParquetFile(io.BytesIO(part)).read(use_threads=False)):
                file.write_table(table)
