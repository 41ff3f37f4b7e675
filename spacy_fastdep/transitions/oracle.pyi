from collections.abc import Sequence
from typing import NamedTuple

import numpy

from .slots import Slot

class Derivation(NamedTuple):
    slot_words: numpy.ndarray
    actions: numpy.ndarray
    top_words: numpy.ndarray
    can_shift: numpy.ndarray
    starts: numpy.ndarray

def derive(
    heads: numpy.ndarray, slots: Sequence[Slot], lengths: Sequence[int] | None = None
) -> Derivation: ...
