from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ...text.words import Words

class DocWords(NamedTuple):
    words: Words
    positions: numpy.ndarray
    bounds: list[int]
    orths: numpy.ndarray
    forms: dict[int, str]

class DocReader:
    def __new__(cls, word_rows: dict[str, int], affix_rows: dict[str, int]) -> DocReader: ...
    def read(self, docs: list[Doc]) -> DocWords: ...
    def spellings(self, forms: list[str]) -> numpy.ndarray: ...

def read_tags(
    docs: list[Doc], read: DocWords, source: str, rows: dict[int, int]
) -> numpy.ndarray: ...
