"""What goes into the model and what comes out."""

from typing import NamedTuple

from .layers import Array


class Sizes(NamedTuple):
    """The dimensions that come from the training data."""

    words: int
    affixes: int
    tags: int
    labels: int


class Inputs(NamedTuple):
    """A batch of words and parser states. Indices count words; -1 is an empty place."""

    words: Array  # (words, 1) vocabulary rows
    affixes: Array  # (words, 7) rows of the shape and the affixes
    spaces: Array  # (words, 1) 1 where a space follows
    tag_windows: Array  # (words, window) indices, which stop at the ends of the sentence
    start_windows: Array  # (words, window) indices, which run across sentences
    slot_words: Array  # (states, slots) indices
    labels: Array  # (words, 1) the label that a word has once it is attached; 0 if unknown


class Scores(NamedTuple):
    """One array for each softmax: its logits, their gradient, or a mask of its classes."""

    tags: Array
    starts: Array
    actions: Array
    labels: Array
