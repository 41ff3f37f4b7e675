from collections.abc import Callable, Sequence
from typing import final

import numpy

from ..lexicon import Lexicon
from .expansions import Expansion
from .native import NativeTokenizer
from .tokens import Tokens

@final
class Splitter:
    def __new__(
        cls,
        native: NativeTokenizer | None = ...,
        rules: Sequence[Expansion] = ...,
        special_cases: Callable[[bytes, list[int], Lexicon], tuple[Tokens, numpy.ndarray]]
        | None = ...,
    ) -> Splitter: ...
    def split(self, data: bytes, ends: list[int], lexicon: Lexicon) -> Tokens: ...
    def cut(self, data: bytes, ends: list[int], lexicon: Lexicon) -> Tokens: ...
