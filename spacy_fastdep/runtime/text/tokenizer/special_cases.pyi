from collections.abc import Iterable

import numpy

class CaseFinder:
    def __new__(cls, cases: Iterable[bytes]) -> CaseFinder: ...
    def occurrences(self, data: bytes, ends: list[int]) -> list[tuple[int, int]]: ...
    def find(
        self, data: bytes, spans: numpy.ndarray, bounds: list[int]
    ) -> list[tuple[int, int, bytes]]: ...
