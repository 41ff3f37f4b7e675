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
    LEFT_OF_LEFT = 5
    RIGHT_OF_RIGHT = 6


class Slot(NamedTuple):
    area: Area
    depth: int
    relation: Relation = Relation.SELF
    reads_word: bool = True
    reads_tag: bool = True


MAX_DEPTH = 3
_CHILDREN = (Relation.LEFT_1, Relation.LEFT_2, Relation.RIGHT_1, Relation.RIGHT_2)
_OUTERMOST = (Relation.LEFT_1, Relation.RIGHT_1)
_GRANDCHILDREN = (Relation.LEFT_OF_LEFT, Relation.RIGHT_OF_RIGHT)
_BUFFER = tuple(Slot(Area.BUFFER, depth) for depth in range(3))
_STACK = tuple(Slot(Area.STACK, depth) for depth in range(3))


def _under_top_two(
    relations: Sequence[Relation], word: bool = True, tag: bool = True
) -> tuple[Slot, ...]:
    return tuple(Slot(Area.STACK, depth, r, word, tag) for depth in range(2) for r in relations)


# Vacariu (2017), section 5.1. Saved weights depend on the order within each set.
THESIS_SLOTS = _BUFFER + _STACK + _under_top_two(_CHILDREN)
SLOT_SETS = {
    "thesis": THESIS_SLOTS,
    "grandchildren": THESIS_SLOTS + _under_top_two(_GRANDCHILDREN),
    "no_arcs": _BUFFER + _STACK,
    # For an encoder, whose vectors already know the words around them.
    "compact": _BUFFER[:1] + _STACK + _under_top_two(_CHILDREN, word=False, tag=False),
    # The thesis's places, without the words and tags that say least. Rare words are slow to fetch.
    "lean": (
        *(slot._replace(reads_word=slot.depth < 2) for slot in _BUFFER + _STACK),
        *(
            Slot(Area.STACK, depth, r, r == Relation.LEFT_1, r in _OUTERMOST)
            for depth in range(2)
            for r in _CHILDREN
        ),
    ),
}


def word_columns(slots: Sequence[Slot]) -> list[int]:
    return [i for i, slot in enumerate(slots) if slot.reads_word]


def tag_columns(slots: Sequence[Slot]) -> list[int]:
    return [i for i, slot in enumerate(slots) if slot.reads_tag]


def child_columns(slots: Sequence[Slot]) -> list[int]:
    """The slots that hold an attached word, and so have a label."""
    return [i for i, slot in enumerate(slots) if slot.relation != Relation.SELF]


def scan_columns(slots: Sequence[Slot]) -> list[int]:
    """The slots that read a scan: the buffer's first word, and the top three of the stack."""
    places = [slot[:3] for slot in slots]
    return [places.index(slot[:3]) for slot in _BUFFER[:1] + _STACK]


@cache
def slot_array(slots: tuple[Slot, ...]) -> numpy.ndarray:
    """The slots as native code reads them, checked because it does not check."""
    for slot in slots:
        childless = slot.area == Area.BUFFER and slot.relation != Relation.SELF
        if childless or not 0 <= slot.depth < MAX_DEPTH:
            raise ValueError(f"{slot} is not a place in a parser state")
    return numpy.array([slot[:3] for slot in slots], dtype=numpy.int32).reshape(len(slots), 3)
