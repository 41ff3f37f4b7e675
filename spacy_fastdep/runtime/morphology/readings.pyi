from collections.abc import Iterable, Sequence
from typing import final

import numpy

from ...annotations import Column
from .model import Morphology

def normalized(form: str) -> str: ...
def form_keys(forms: list[str], tags: Iterable[int], upos: Iterable[int]) -> numpy.ndarray: ...
def known_key(lemma: str, level: int, upos: int) -> int: ...

@final
class Readings:
    def __init__(self, model: Morphology, tag_ids: numpy.ndarray) -> None: ...
    def of_forms(
        self, forms: Column, all_tags: numpy.ndarray | Sequence[int]
    ) -> tuple[list[str], numpy.ndarray]: ...
