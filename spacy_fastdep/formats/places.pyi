from typing import final

import numpy

from ..annotations import Annotations

@final
class Places:
    first: int
    end: int
    first_word: int
    end_word: int
    bounds: numpy.ndarray
    text_bounds: numpy.ndarray
    def __init__(self, parsed: Annotations, first: int, end: int) -> None: ...
    def of_words(self) -> numpy.ndarray: ...
    def word_ends(self, offsets: numpy.ndarray) -> numpy.ndarray: ...
    def subtree_edges(self) -> numpy.ndarray: ...
    def of_sentences(self) -> tuple[numpy.ndarray, numpy.ndarray]: ...
    def of_tokens(self) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]: ...
