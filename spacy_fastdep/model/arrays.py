"""What goes into the model and what comes out."""

from typing import Any, NamedTuple

import numpy

from .layers import Array


class Schedule(NamedTuple):
    """The words of a batch in the order that a recurrent layer reads them, longest sentence first.

    A step reads one word of each unfinished sentence, so no work goes on padding.
    """

    order: Array  # (2, words) indices: forwards, and backwards
    step_sizes: list[int]


def schedule(lengths: list[int]) -> Schedule:
    ranked = numpy.argsort(lengths, kind="stable")[::-1]
    ends, sizes = numpy.cumsum(lengths)[ranked], numpy.array(lengths)[ranked]
    steps, sentences = numpy.nonzero(numpy.arange(sizes[0])[:, None] < sizes)
    order = numpy.stack([(ends - sizes)[sentences] + steps, ends[sentences] - 1 - steps])
    return Schedule(order, numpy.bincount(steps).tolist())


class SpacedWords(NamedTuple):
    """Running text, as the segmenter reads it. Training lays it out anew, with added words."""

    trained_words: Array  # as in `Inputs`
    affixes: Array
    spaces: Array  # (words, 1) the spacing after each word
    windows: Array  # (words to score, window) indices, which run across sentences


class Inputs(NamedTuple):
    """A batch of words and parser states. Indices count words; -1 is an empty place."""

    words: Array  # (words, 1) vocabulary rows
    trained_words: Array  # the same, with 0 for a word that only the pretrained vectors know
    affixes: Array  # (words, 7) rows of the shape and the affixes
    spaced: SpacedWords | None = None
    tag_windows: Array = None  # (words, window) indices, which stop at the ends of the sentence
    schedule: Schedule | None = None
    slot_words: Array = None  # (states, slots) indices
    labels: Array = None  # (words, 1) the label that a word has once attached; 0 if unknown
    tags: Array = None  # (words, 1) 1 + the class of an outside tag, or 0
    docs: Any = None  # what a tok2vec reads
    tokens: Array = None  # (words,) each word's token, counted through those Docs


# Logits, or their gradient: each head's by its name, and the classifier's "actions" and "labels".
Scores = dict[str, Array]


def on_device(xp: Any, value: Any) -> Any:
    """A copy of nested named tuples and dicts, with `xp`'s arrays in place of NumPy's."""
    if isinstance(value, dict):
        return {name: on_device(xp, item) for name, item in value.items()}
    if isinstance(value, tuple):
        return type(value)(*(on_device(xp, item) for item in value))
    return xp.asarray(value) if isinstance(value, numpy.ndarray) else value
