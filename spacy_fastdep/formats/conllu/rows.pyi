from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy

from ...engine.arrays import Parses

class Rows(NamedTuple):
    columns: numpy.ndarray
    spans: numpy.ndarray
    starts: numpy.ndarray

def read_rows(data: bytes, is_mended: bool = False) -> Rows | None: ...
def write_rows(
    data: bytes,
    rows: Rows,
    parses: Parses,
    relations: Sequence[str],
    tags: Sequence[tuple[str, str]],
    write: Callable[[bytes], object],
) -> None: ...
