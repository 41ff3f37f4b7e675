from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ...runtime.text.lexicon import Lexicon, Types
from ...runtime.text.words import Words

class DocWords(NamedTuple):
    words: Words
    positions: numpy.ndarray
    bounds: list[int]
    types: Types

def read_docs(docs: list[Doc], lexicon: Lexicon, unwraps: bool = ...) -> DocWords: ...
def read_tags(
    docs: list[Doc], read: DocWords, source: str, rows: dict[int, int]
) -> numpy.ndarray: ...
