from typing import final

import numpy

from .tokenizer.tokens import Tokens
from .words import Words

@final
class WordFinder:
    def __new__(cls, word_rows: dict[str, int], affix_rows: dict[str, int]) -> WordFinder: ...
    def words(self, data: bytes, tokens: Tokens, finds_sentences: bool) -> Words: ...
    def spellings(self, data: bytes, spans: numpy.ndarray) -> numpy.ndarray: ...
