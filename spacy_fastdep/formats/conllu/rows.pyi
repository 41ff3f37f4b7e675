from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy

from ...annotations import Annotations

class Rows(NamedTuple):
    columns: numpy.ndarray
    spans: numpy.ndarray
    starts: numpy.ndarray

def read_rows(data: bytes, is_mended: bool = False) -> Rows | None: ...
def write_rows(
    data: bytes,
    rows: Rows,
    parsed: Annotations,
    filled: Sequence[str],
    write: Callable[[bytes], object],
) -> None: ...
