from typing import Any, NamedTuple

import numpy

from .words import Words

class FoundWords(NamedTuple):
    words: Words
    spans: numpy.ndarray
    bounds: list[int]

class WordFinder:
    def __init__(
        self, word_rows: dict[str, int], affix_rows: dict[str, int], rules: Any
    ) -> None: ...
    def find(self, data: bytes, ends: list[int], finds_sentences: bool) -> FoundWords: ...
    def spellings(self, data: bytes, spans: numpy.ndarray) -> numpy.ndarray: ...
