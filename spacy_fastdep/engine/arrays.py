"""What goes into the engine and what comes out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from ..transitions.slots import Slot

# Columns of `Words.features`. Row 0 is the unknown word, and the blank affix.
WORD, SHAPE, FIRST_AFFIX, N_FEATURES = 0, 1, 2, 8
# Bits of `Words.flags`.
SPACE_AFTER, OPENS_PARAGRAPH = 1, 2


class Words(NamedTuple):
    """The words of any number of texts, end to end, without whitespace tokens."""

    features: numpy.ndarray  # int32 (words, N_FEATURES)
    flags: numpy.ndarray  # uint8
    starts: numpy.ndarray  # int8: 1 starts a sentence, -1 does not, 0 is for the model to say


class Parses(NamedTuple):
    starts: numpy.ndarray  # int8: 1 or -1
    tags: numpy.ndarray  # uint16
    heads: numpy.ndarray  # int32 indices into the words; a root is its own head
    labels: numpy.ndarray  # uint16: 0 for a root, or else 1 + the label's class
    probabilities: numpy.ndarray | None  # float32


class Feature(NamedTuple):
    """One kind of input to a hidden layer."""

    vectors: numpy.ndarray  # (values, width)
    weights: numpy.ndarray  # (places, width, units): a place is a slot or a window position


class Hidden(NamedTuple):
    features: dict[str, Feature]
    bias: numpy.ndarray
    mean_square: numpy.ndarray


class Output(NamedTuple):
    weights: numpy.ndarray  # (units, classes)
    bias: numpy.ndarray


class Weights(NamedTuple):
    """A trained model as float arrays.

    A known word's vector includes its affixes, so only unknown words add affix rows.
    """

    segmenter: Hidden  # features: words, affixes, spaces
    starts: Output
    tagger: Hidden  # features: words, affixes
    tags: Output
    parser: Hidden  # features: words, tags, labels
    actions: Output
    labels: Output
    slots: Sequence[Slot]
    runner_up_margin: float
