"""Reading Parquet, through the `parquet` extra."""

from collections.abc import Callable, Iterator
from typing import IO, Any

from ..errors import UserError
from ..jobs.recipe import Recipe
from .records import BadRecord, Record, from_fields, missing_field

_ROWS_AT_ONCE = 64


def require() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UserError("Parquet and Arrow need pyarrow: install the `parquet` extra") from None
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
