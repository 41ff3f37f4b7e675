"""What goes into the model and what comes out."""

from typing import Any, NamedTuple

import numpy

from .layers import Array
from .lstm import Schedule


class Sizes(NamedTuple):
    """The dimensions that come from the training data and from outside models."""

    words: int
    affixes: int
    tags: int
    labels: int
    vector_width: int = 0  # of the pretrained vectors, if there are any
    tok2vec_width: int = 0


class Inputs(NamedTuple):
    """A batch of words and parser states. Indices count words; -1 is an empty place."""

    words: Array  # (words, 1) vocabulary rows
    trained_words: Array  # the same, with 0 for a word that only the pretrained vectors know
    affixes: Array  # (words, 7) rows of the shape and the affixes
    spaces: Array  # (words, 1) 1 where a space follows
    tag_windows: Array  # (words, window) indices, which stop at the ends of the sentence
    start_windows: Array  # (words to score, window) indices, which run across sentences
    schedule: Schedule
    slot_words: Array = None  # (states, slots) indices
    labels: Array = None  # (words, 1) the label that a word has once attached; 0 if unknown
    tags: Array = None  # (words, 1) 1 + the class of an outside tag, or 0
    docs: Any = None  # what a tok2vec reads
    tokens: Array = None  # (words,) each word's token, counted through those Docs


class Scores(NamedTuple):
    """For each softmax: its logits, their gradient, or a mask of its classes. None if absent."""

    tags: Array
    scaffold: Array
    starts: Array
    actions: Array
    labels: Array


def on_device(xp: Any, value: Any) -> Any:
    """A copy of nested named tuples, with `xp`'s arrays in place of NumPy's."""
    if isinstance(value, tuple):
        return type(value)(*(on_device(xp, item) for item in value))
    return xp.asarray(value) if isinstance(value, numpy.ndarray) else value
