from collections.abc import Collection
from typing import final

import numpy

from ..annotations import Column, PackedStrings
from .text.tokenizer.tokens import Tokens

@final
class Part: ...

def words_part(tokens: Tokens, offset: int) -> Part: ...

@final
class Whole:
    arrays: dict[str, numpy.ndarray]
    def __init__(self, parts: list[Part], names: Collection[str]) -> None: ...
    @property
    def lemmas(self) -> PackedStrings: ...
    @property
    def forms(self) -> Column | None: ...
    def take(self, number: int) -> None: ...
