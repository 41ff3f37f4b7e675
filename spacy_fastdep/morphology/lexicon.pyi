from collections.abc import Callable, Iterable, Sequence
from typing import final

import numpy

from ..annotations import Column
from .model import Morphology

def normalized(form: str) -> str: ...
def form_keys(forms: list[str], tags: Iterable[int], upos: Iterable[int]) -> numpy.ndarray: ...
def known_key(lemma: str, level: int, upos: int) -> int: ...

@final
class Lexicon:
    def __init__(
        self, model: Morphology, tag_ids: numpy.ndarray, fixed_lemmas: Sequence[str]
    ) -> None: ...
    def of_text(
        self, data: bytes, spans: numpy.ndarray, forms: Column | None, tags: numpy.ndarray
    ) -> tuple[Column, numpy.ndarray]: ...
    def of_hashes(
        self, hashes: numpy.ndarray, form_of: Callable[[int], str], tags: numpy.ndarray
    ) -> tuple[Column, numpy.ndarray]: ...
