from collections.abc import Mapping
from typing import final

import numpy

@final
class NativeTokenizer:
    def __new__(
        cls,
        arrays: Mapping[str, numpy.ndarray],
        rule_keys: list[tuple[str, bool]],
        matches_words: bool,
    ) -> NativeTokenizer: ...
    def neighbour_keys(
        self, data: bytes, spans: numpy.ndarray, bounds: list[int], joins: bool
    ) -> list[tuple[int, bytes]]: ...
    def gaps(
        self, data: bytes, ends: list[int], verdicts: bytes | None = ...
    ) -> tuple[numpy.ndarray, list[bytes]]: ...
    def prefix_keys(self, word: str) -> list[int]: ...
