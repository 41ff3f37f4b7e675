"""Feature slots: the places in a parser state that the classifier reads."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy


class Action(IntEnum):
    SHIFT = 0
    LEFT_ARC = 1
    RIGHT_ARC = 2


class Area(IntEnum):
    STACK = 0
    BUFFER = 1


class Relation(IntEnum):
    """Which word of a stack item. Children count from the outside in."""

    SELF = 0
    LEFT_1 = 1
    LEFT_2 = 2
    RIGHT_1 = 3
    RIGHT_2 = 4


class Slot(NamedTuple):
    area: Area
    depth: int
    relation: Relation = Relation.SELF


MAX_DEPTH = 3
_CHILDREN = (Relation.LEFT_1, Relation.LEFT_2, Relation.RIGHT_1, Relation.RIGHT_2)

# Vacariu (2017), section 5.1. Saved weights depend on this order.
THESIS_SLOTS = (
    *(Slot(Area.BUFFER, depth) for depth in range(3)),
    *(Slot(Area.STACK, depth) for depth in range(3)),
    *(Slot(Area.STACK, depth, child) for depth in range(2) for child in _CHILDREN),
)


def child_columns(slots: Sequence[Slot]) -> list[int]:
    """The slots that hold an attached word, and so have a label."""
    return [i for i, slot in enumerate(slots) if slot.relation != Relation.SELF]


@cache
def slot_array(slots: tuple[Slot, ...]) -> numpy.ndarray:
    """The slots as native code reads them, checked because it does not check."""
    for slot in slots:
        childless = slot.area == Area.BUFFER and slot.relation != Relation.SELF
        if childless or not 0 <= slot.depth < MAX_DEPTH:
            raise ValueError(f"{slot} is not a place in a parser state")
    return numpy.array(slots, dtype=numpy.int32).reshape(len(slots), 3)
