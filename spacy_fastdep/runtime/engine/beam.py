"""How a beam weighs its states: in whole numbers, so that every machine keeps the same ones."""

import math
from typing import NamedTuple

import numpy

from .tables import HeadTables

# A cost is a negative log-probability times this.
PER_LOGIT = 64
# Scores that are further apart than this count as this far apart.
MAX_GAP = 1023
# What a rival that is so far behind adds to a choice's cost. No entry is near a half, so any
# library's `exp` rounds to the same.
RIVAL_COSTS = numpy.array(
    [round(PER_LOGIT * math.log1p(math.exp(-gap / PER_LOGIT))) for gap in range(MAX_GAP + 1)],
    "int32",
)
# After each run of so many transitions only the best state is kept, which bounds the memory.
HORIZON = 1024


class Beam(NamedTuple):
    width: int
    margin: int  # a state that costs this much more than the best is the last to be kept
    # What one unit of the engine's scores is worth, in costs.
    action_unit: float
    label_unit: float

    @classmethod
    def of(cls, head: HeadTables, width: int) -> "Beam":
        actions, labels = head.actions or head.labels, head.labels
        margin = round(PER_LOGIT * (0.5 + math.log2(width)))
        return cls(width, margin, PER_LOGIT / actions.per_logit, PER_LOGIT / labels.per_logit)
