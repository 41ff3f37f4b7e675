"""The parser states that a lesson passes through, and the right answers in each."""

from typing import NamedTuple

import numpy

from ..engine.arrays import Engine, Words
from ..transitions.dynamic_oracle import best_actions
from ..transitions.oracle import derive
from ..transitions.slots import Action, Slot
from .examples import NO_TREE, Lesson

# The share of sentences that follow the model's own parse, when there is one to follow.
EXPLORED_RATE = 0.7


class Path(NamedTuple):
    """The trees that get built, in the form of a lesson's."""

    heads: numpy.ndarray
    labels: numpy.ndarray


class Decisions(NamedTuple):
    """A row for each state."""

    slot_words: numpy.ndarray
    can_shift: numpy.ndarray
    right_actions: numpy.ndarray  # a mask
    right_labels: numpy.ndarray  # as in a lesson; 0 unless the right action makes a gold arc


def gold_path(lesson: Lesson) -> Path:
    return Path(lesson.heads, lesson.labels)


def explored_path(lesson: Lesson, engine: Engine) -> Path:
    firsts, starts = lesson.firsts, numpy.full(len(lesson.heads), -1, "int8")
    starts[firsts] = 1
    own = engine.parse(Words(lesson.features, lesson.flags, starts))
    is_whole = numpy.logical_and.reduceat(lesson.head_is_known, firsts)
    follows = (is_whole & (numpy.random.random(len(firsts)) < EXPLORED_RATE)).repeat(lesson.lengths)
    heads = numpy.where(follows, own.heads - firsts.repeat(lesson.lengths), lesson.heads)
    return Path(heads.astype("int32"), numpy.where(follows, own.labels, lesson.labels))


def decide(lesson: Lesson, path: Path, slots: tuple[Slot, ...]) -> Decisions:
    firsts = lesson.firsts
    strays = numpy.logical_or.reduceat(path.heads != lesson.heads, firsts)
    derivations, masks = [], []
    for first, end, has_strayed in zip(firsts, firsts + lesson.lengths, strays, strict=True):
        one = derive(path.heads[first : first if path.heads[first] == NO_TREE else end], slots)
        derivations.append(one)
        if has_strayed:
            masks.append(best_actions(one.actions, lesson.heads[first:end]))
        else:
            masks.append(one.actions[:, None] == numpy.arange(len(Action)))
    slot_words, _, top_words, can_shift = map(numpy.concatenate, zip(*derivations, strict=True))
    offsets = firsts.repeat([len(mask) for mask in masks])[:, None]
    right = numpy.concatenate(masks)

    # In the order of the arc actions: the word that each would attach, and to which.
    dependents = top_words[:, ::-1] + offsets
    is_gold = right[:, Action.LEFT_ARC :] & (lesson.heads[dependents] == top_words)
    labels = (lesson.labels[dependents] * is_gold).sum(axis=1)
    # An arc is sure if its dependent's head is known; a shift, if both top words' are.
    right[:, Action.LEFT_ARC :] &= lesson.head_is_known[dependents]
    right[:, Action.SHIFT] &= lesson.head_is_known[dependents].all(axis=1)
    slot_words = numpy.where(slot_words >= 0, slot_words + offsets, -1).astype("int32")
    return Decisions(slot_words, can_shift, right, labels)
