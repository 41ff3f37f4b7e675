"""The parser states that training passes through, and the right answers in each."""

from typing import NamedTuple

import numpy

from ..runtime.engine.arrays import Engine
from ..runtime.text.words import Words
from ..transitions.dynamic_oracle import best_actions
from ..transitions.oracle import derive
from ..transitions.slots import Action, Slot
from .corpus import GoldBatch
from .gold import NO_TREE

# The share of sentences that follow the model's own parse, under the dynamic oracle.
EXPLORED_RATE = 0.7


class Path(NamedTuple):
    """The trees that get built, in the form of a gold batch's."""

    heads: numpy.ndarray
    labels: numpy.ndarray


class Decisions(NamedTuple):
    """A row for each state."""

    slot_words: numpy.ndarray
    can_shift: numpy.ndarray
    right_actions: numpy.ndarray  # a mask
    right_labels: numpy.ndarray  # as in a gold batch; 0 unless the right action makes a gold arc


class StaticOracle:
    """Every sentence passes through the states that build its gold tree."""

    def path(self, gold: GoldBatch, tag_rows: numpy.ndarray | None) -> Path:
        return Path(gold.heads, gold.labels)


class DynamicOracle:
    """Most sentences pass through the engine's own states, so the model learns to recover."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def path(self, gold: GoldBatch, tag_rows: numpy.ndarray | None) -> Path:
        firsts, starts = gold.firsts, numpy.full(len(gold.heads), -1, "int8")
        starts[firsts] = 1
        tags = None if tag_rows is None else tag_rows.ravel().astype("uint16")
        own = self.engine.parse(Words(gold.features, gold.flags, starts, tags))
        is_whole = numpy.logical_and.reduceat(gold.head_is_known, firsts)
        is_drawn = numpy.random.random(len(firsts)) < EXPLORED_RATE
        follows = (is_whole & is_drawn).repeat(gold.lengths)
        heads = numpy.where(follows, own["heads"] - firsts.repeat(gold.lengths), gold.heads)
        return Path(heads.astype("int32"), numpy.where(follows, own["labels"], gold.labels))


def decide(gold: GoldBatch, path: Path, slots: tuple[Slot, ...]) -> Decisions:
    firsts = gold.firsts
    strays = numpy.logical_or.reduceat(path.heads != gold.heads, firsts)
    derivations, masks = [], []
    for first, end, has_strayed in zip(firsts, firsts + gold.lengths, strays, strict=True):
        one = derive(path.heads[first : first if path.heads[first] == NO_TREE else end], slots)
        derivations.append(one)
        if has_strayed:
            masks.append(best_actions(one.actions, gold.heads[first:end]))
        else:
            masks.append(one.actions[:, None] == numpy.arange(len(Action)))
    slot_words, _, top_words, can_shift = map(numpy.concatenate, zip(*derivations, strict=True))
    offsets = firsts.repeat([len(mask) for mask in masks])[:, None]
    right = numpy.concatenate(masks)

    # In the order of the arc actions: the word that each would attach, and to which.
    dependents = top_words[:, ::-1] + offsets
    is_gold = right[:, Action.LEFT_ARC :] & (gold.heads[dependents] == top_words)
    labels = (gold.labels[dependents] * is_gold).sum(axis=1)
    # An arc is sure if its dependent's head is known; a shift, if both top words' are.
    right[:, Action.LEFT_ARC :] &= gold.head_is_known[dependents]
    right[:, Action.SHIFT] &= gold.head_is_known[dependents].all(axis=1)
    slot_words = numpy.where(slot_words >= 0, slot_words + offsets, -1).astype("int32")
    return Decisions(slot_words, can_shift, right, labels)
