from collections.abc import Mapping
from typing import final

import numpy

@final
class Workspace: ...

@final
class NativeTokenizer:
    def __new__(
        cls,
        arrays: Mapping[str, numpy.ndarray],
        rule_keys: list[tuple[bytes, bool]],
        matches_words: bool,
    ) -> NativeTokenizer: ...
    def split(
        self, data: bytes, ends: list[int]
    ) -> tuple[numpy.ndarray, numpy.ndarray, list[int]]: ...
    def ask_neighbours(
        self,
        data: bytes,
        spans: numpy.ndarray,
        bounds: list[int],
        joins: bool,
        examples: list[tuple[int, bytes]] | None = ...,
    ) -> numpy.ndarray: ...
    def gaps(
        self, data: bytes, ends: list[int], verdicts: bytes | None = ...
    ) -> tuple[numpy.ndarray, list[bytes]]: ...
    def prefix_keys(self, word: str) -> list[int]: ...

def split_at_spaces(
    data: bytes, ends: list[int]
) -> tuple[numpy.ndarray, numpy.ndarray, list[int]]: ...
