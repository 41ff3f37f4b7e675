"""The parser states that training passes through, and the right answers in each."""

from typing import NamedTuple

import numpy

from ..runtime.core import ParserCore
from ..runtime.text.words import Words
from ..storage.model_files import SavedModel
from ..transitions.dynamic_oracle import best_actions
from ..transitions.oracle import derive
from ..transitions.slots import Action, Slot
from .corpus import GoldBatch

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

    def __init__(self, saved: SavedModel, gpu_id: int) -> None:
        # A copy, which a checkpoint can save after the weights have moved on.
        self.arrays = {name: array.copy() for name, array in saved.arrays.items()}
        self.engine = ParserCore(saved._replace(arrays=self.arrays, parts={}), gpu_id).engine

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
    lengths = gold.lengths.tolist()
    slot_words, actions, top_words, can_shift, starts = derive(path.heads, slots, lengths)
    right, offsets = best_actions(actions, gold.heads, lengths), starts[:, None]

    # In the order of the arc actions: the word that each would attach, and to which.
    dependents = top_words[:, ::-1] + offsets
    is_gold = right[:, Action.LEFT_ARC :] & (gold.heads[dependents] == top_words)
    labels = numpy.add(*(gold.labels[dependents] * is_gold).T)
    # An arc is sure if its dependent's head is known; a shift, if both top words' are.
    right[:, Action.LEFT_ARC :] &= gold.head_is_known[dependents]
    right[:, Action.SHIFT] &= (
        gold.head_is_known[dependents[:, 0]] & gold.head_is_known[dependents[:, 1]]
    )
    slot_words = numpy.where(slot_words >= 0, slot_words + offsets, -1).astype("int32")
    return Decisions(slot_words, can_shift, right, labels)
