"""What goes into the engine and what comes out."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy

from ..transitions.slots import Slot

# Columns of `Words.features`. Row 0 is the unknown word, and the blank affix.
WORD, SHAPE, FIRST_AFFIX, N_FEATURES = 0, 1, 2, 8
# Bits of `Words.flags`.
SPACE_AFTER, OPENS_PARAGRAPH = 1, 2
# In the order of kernels.h.
ACTIVATIONS = ("identity", "quadratic", "cubic", "quartic", "quintic", "sextic")
ACTIVATIONS += ("relu", "tanh", "sigmoid", "tanh-cube")  # type: ignore[assignment]


class Words(NamedTuple):
    """The words of any number of texts, end to end, without whitespace tokens."""

    features: numpy.ndarray  # int32 (words, N_FEATURES)
    flags: numpy.ndarray  # uint8
    starts: numpy.ndarray  # int8: 1 starts a sentence, -1 does not, 0 is for the model to say
    tags: numpy.ndarray | None = None  # uint16: 1 + the class of an outside tag, or 0
    vectors: Any = None  # float32 (words, width) from an outside encoder, on the engine's device


class Parses(NamedTuple):
    starts: numpy.ndarray  # int8: 1 or -1
    tags: numpy.ndarray  # uint16
    heads: numpy.ndarray  # int32 indices into the words; a root is its own head
    labels: numpy.ndarray  # uint16: 0 for a root, or else 1 + the label's class
    probabilities: numpy.ndarray | None  # float32


class Engine(Protocol):
    def parse(
        self, words: Words, n_threads: int = 1, with_probabilities: bool = False
    ) -> Parses: ...


class Feature(NamedTuple):
    """One kind of input to a hidden layer."""

    vectors: numpy.ndarray  # (values, width)
    weights: numpy.ndarray  # (places, width, units): a slot, a window position or a direction


class Hidden(NamedTuple):
    features: dict[str, Feature]
    bias: numpy.ndarray
    mean_square: numpy.ndarray


class Output(NamedTuple):
    weights: numpy.ndarray  # (units, classes)
    bias: numpy.ndarray


class Head(NamedTuple):
    """All that lies above the parser's first sum."""

    activation: str
    # With no `actions`, `labels` scores SHIFT, each label to the left, and each to the right.
    actions: Output | None
    labels: Output
    label_gates: Output | None = None  # whose sigmoids multiply the label scores
    extra_layers: Sequence[Output] = ()
    extra_activation: str = "identity"


class Encoder(NamedTuple):
    """Gives each word a vector in context, which the parser reads in place of the word."""

    slot_weights: numpy.ndarray  # (slots that read a word, width, the parser's units)
    scaffold: Output | None
    # A BiLSTM's first inputs: words, affixes. Both are empty for an outside encoder.
    features: dict[str, Feature]
    # Each layer's two directions. They read the layer below, if any, and then their own state.
    layers: Sequence[Sequence[Output]]


class Weights(NamedTuple):
    """A trained model as float arrays.

    A known word's vector includes its affixes, so only unknown words add affix rows.
    """

    segmenter: Hidden  # features: words, affixes, spaces
    starts: Output
    tagger: Hidden | None  # features: words, affixes
    tags: Output | None
    encoder: Encoder | None
    parser: Hidden  # features, each optional: words, tags, labels
    head: Head
    slots: Sequence[Slot]
    runner_up_margin: float
