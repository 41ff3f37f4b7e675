"""Reading Parquet, through the `parquet` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from ..errors import UserError
from .field_choice import FieldChoice, NoTextColumn, missing_field, path_to, value_at
from .records import MAX_RECORDS, BadRecord, Record

_ROWS_AT_ONCE = 64


class Rows(NamedTuple):
    n_rows: int
    size: int  # above the number of their sentences


def require() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UserError("Parquet and Arrow need pyarrow: install the `parquet` extra") from None
    return pyarrow


class Reader:
    """The chosen fields of a file."""

    def __init__(self, stream: IO[bytes], source: str, choice: FieldChoice) -> None:
        self.source, self.choice = source, choice
        with self._errors():
            # Buffered, or a whole row group would be held.
            self.file = require().parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            if not path_to(choice.text, names := _skeleton(self.file.schema_arrow)):
                cause = missing_field("--text-field", choice.text, names)
                raise NoTextColumn(source, 1, cause, "row")
            self.paths = choice.paths(names)

    def groups(self) -> Iterator[tuple[int, int]]:
        """Each row group's size before compression, and the place of its first byte."""
        for number in range(self.file.num_row_groups):
            group = self.file.metadata.row_group(number)
            first = group.column(0)
            yield group.total_byte_size, first.dictionary_page_offset or first.data_page_offset

    def runs(self, groups: range, size: int) -> Iterator[Rows]:
        """The rows of some groups, in runs that each hold about `size` bytes."""
        n_rows = held = 0
        with self._errors():
            for batch in self._batches(groups):
                for row_size in self._sizes(batch):
                    n_rows, held = n_rows + 1, held + row_size
                    if held >= size or n_rows == MAX_RECORDS:
                        yield Rows(n_rows, held)
                        n_rows = held = 0
        if n_rows:
            yield Rows(n_rows, held)

    def records(self, groups: range, n_before: int = 0, n_passed: int = 0) -> Iterator[Record]:
        """All but the first `n_passed` of the groups' rows. `n_before` come before them in all."""
        number = n_before
        with self._errors():
            for batch in self._batches(groups):
                first, n_passed = min(n_passed, len(batch)), max(n_passed - len(batch), 0)
                columns = {name: batch[path[0]] for name, path in self.paths.items()}
                for row in range(first, len(batch)):
                    number += 1
                    yield Record(number, number, self._content(columns, row, number))

    def _content(self, columns: dict[str, Any], row: int, number: int) -> Any:
        try:
            fields = {
                name: value_at(path[1:], _as_python(columns[name][row]))
                for name, path in self.paths.items()
            }
            return self.choice.document(fields, number)
        except UnicodeDecodeError:
            return BadRecord("the row's text is not UTF-8")
        except BadRecord as fault:
            return fault

    def _batches(self, groups: range) -> Iterator[Any]:
        columns = sorted({".".join(path) for path in self.paths.values()})
        return self.file.iter_batches(_ROWS_AT_ONCE, list(groups), columns, use_threads=False)

    def _sizes(self, batch: Any) -> list[int]:
        """The bytes of each row's text, and its share of the other fields."""
        import pyarrow.compute

        sizes, others = [0] * len(batch), 0
        for name, (column, *inner) in self.paths.items():
            values = batch[column]
            for field in inner:
                values = values.field(field)
            if pyarrow.types.is_dictionary(values.type):
                values = values.dictionary_decode()
            if name != self.choice.text:
                others += values.nbytes
                continue
            try:
                sizes = pyarrow.compute.binary_length(values.cast("large_binary")).to_pylist()
            except pyarrow.ArrowNotImplementedError:  # it is hardly text, so any bound will do
                sizes = [values.nbytes] * len(batch)
        return [1 + (size or 0) + others // len(batch) for size in sizes]

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except BadRecord as fault:
            raise UserError(f"{self.source}: {fault}") from None
        except (require().ArrowException, OSError) as error:
            raise UserError(f"{self.source} is damaged, or is not Parquet: {error}") from None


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
