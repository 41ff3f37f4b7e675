from collections.abc import Callable
from typing import Any, final

import numpy

from ..annotations import Column, Utf8

@final
class Strings:
    count: int
    def __init__(
        self,
        column: Column | None,
        data: Utf8 | None,
        spans: numpy.ndarray | None,
        first: int,
        end: int,
    ) -> None: ...
    def buffers(
        self, allocate: Callable[[int], Any], order: numpy.ndarray | None = ...
    ) -> tuple[Any, Any]: ...
