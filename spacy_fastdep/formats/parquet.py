"""Reading Parquet, through the `parquet` extra."""

from collections.abc import Callable, Iterator
from typing import IO, Any

from ..errors import UserError
from .field_choice import FieldChoice, NoTextColumn, missing_field, path_to, value_at
from .records import BadRecord, Record

_ROWS_AT_ONCE = 64


def require() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UserError("Parquet and Arrow need pyarrow: install the `parquet` extra") from None
    return pyarrow


def read_records(
    stream: IO[bytes], source: str, choice: FieldChoice, on_share_read: Callable[[float], None]
) -> Iterator[Record]:
    pyarrow, number = require(), 0
    try:
        # Buffered, or a whole row group would be held.
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if not path_to(choice.text, names := _skeleton(file.schema_arrow)):
            cause = missing_field("--text-field", choice.text, names)
            raise NoTextColumn(source, 1, cause, "row")
        paths = choice.paths(names)
        columns = sorted({".".join(path) for path in paths.values()})
        for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
            for row in range(len(batch)):
                number += 1
                on_share_read(number / file.metadata.num_rows)
                try:
                    fields = {
                        name: value_at(inner, _as_python(batch[column][row]))
                        for name, (column, *inner) in paths.items()
                    }
                    yield Record(number, number, choice.document(fields, number))
                except UnicodeDecodeError:
                    yield Record(number, number, BadRecord("the row's text is not UTF-8"))
                except BadRecord as fault:
                    yield Record(number, number, fault)
    except BadRecord as fault:
        raise UserError(f"{source}: {fault}") from None
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{source} is damaged, or is not Parquet: {error}") from None


def _skeleton(fields: Any) -> dict[str, Any]:
    """A schema's names, nested as its structs are."""
    is_struct = require().types.is_struct
    return {one.name: _skeleton(one.type) if is_struct(one.type) else None for one in fields}


def _as_python(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        raise
    except (ValueError, OverflowError):
        # Python's dates have no nanoseconds, and stop at the year 9999.
        return scalar.cast("string").as_py()
