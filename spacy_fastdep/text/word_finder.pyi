from typing import NamedTuple

import numpy

from ..engine.arrays import Words
from ..pipeline.spacy_tokens.chunk_rules import ChunkRules

class FoundWords(NamedTuple):
    words: Words
    spans: numpy.ndarray
    bounds: list[int]

class WordFinder:
    def __init__(
        self, word_rows: dict[str, int], affix_rows: dict[str, int], rules: ChunkRules | None
    ) -> None: ...
    def find(self, data: bytes, ends: list[int], finds_sentences: bool) -> FoundWords: ...
    def spellings(self, data: bytes, spans: numpy.ndarray) -> numpy.ndarray: ...
