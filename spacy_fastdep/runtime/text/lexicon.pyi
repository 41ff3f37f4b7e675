from collections.abc import Iterable
from typing import NamedTuple, final

import numpy

from ...annotations import Utf8
from .speller import Speller

ARENA_BYTES: int

class Types(NamedTuple):
    lexicon: Lexicon
    addresses: numpy.ndarray

@final
class Lexicon:
    def __new__(cls, speller: Speller | None = ...) -> Lexicon: ...
    @property
    def is_full(self) -> bool: ...
    def of_spans(self, data: Utf8, spans: numpy.ndarray) -> Types: ...
    def of_strings(self, forms: Iterable[str]) -> Types: ...

class Lexicons:
    def __init__(self, speller: Speller | None = ...) -> None: ...
    def current(self) -> Lexicon: ...

def features_of(types: Types) -> numpy.ndarray: ...
