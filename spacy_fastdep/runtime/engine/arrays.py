"""What goes into the engine and what comes out."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy

from ...transitions.slots import Slot
from ..text.words import Words

MAX_BEAM = 32


# What an engine decides, as an array for each name, with an entry for each word.
Outputs = dict[str, Any]
OUTPUT_TYPES = {
    "starts": "int8",  # 1 if the word starts a sentence, or else -1
    "tags": "uint16",
    "heads": "int32",  # indices into the words; a root is its own head
    "labels": "uint16",  # 0 for a root, or else 1 + the label's class
}


def blank_outputs(
    xp: Any, starts: numpy.ndarray, with_probabilities: bool, with_entities: bool = False
) -> Outputs:
    """For an engine to fill in, as NumPy or CuPy arrays. The preset `starts` are copied."""
    outputs = {name: xp.zeros(len(starts), kind) for name, kind in OUTPUT_TYPES.items()}
    outputs["starts"] = xp.array(starts)
    if with_probabilities:
        outputs["probabilities"] = xp.ones(len(starts), "float32")
    if with_entities:
        outputs["entities"] = xp.zeros(len(starts), "uint16")
    return outputs


class Engine(Protocol):
    def parse(
        self,
        words: Words,
        n_threads: int = 1,
        with_probabilities: bool = False,
        beam: int = 1,
        with_entities: bool = False,
    ) -> Outputs: ...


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


class Classifier(NamedTuple):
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

    kind: str  # "bilstm", or "tok2vec" for one that runs outside the engine
    slot_weights: numpy.ndarray  # (slots that read a word, width, the parser's units)
    # Each classifies a word by its vector, and gives the output of that name.
    heads: dict[str, Output]
    # A BiLSTM's first inputs: words, affixes. Both are empty for an outside encoder.
    features: dict[str, Feature]
    # Each layer's two directions. They read the layer below, if any, and then their own state.
    layers: Sequence[Sequence[Output]]


class Scan(NamedTuple):
    """Gives each word a vector in context, which the tagger and the parser add to their sums."""

    # Of the gates: how much to take in, and what, forwards and then backwards.
    features: dict[str, Feature]
    bias: numpy.ndarray
    projection: Output  # from the states to the vector
    tagger_gains: numpy.ndarray
    feedback: Output  # from the tagger's hidden units, added before the parser reads it
    slot_gains: numpy.ndarray  # (SCAN_SLOTS, units)


class LabelSets(NamedTuple):
    """The labels that the greedy search may give an arc. No set is empty."""

    groups: numpy.ndarray  # for each tag, its group as a head
    allowed: numpy.ndarray  # bool (the dependent's tag, the head's group, left or right, label)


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
    classifier: Classifier
    slots: Sequence[Slot]
    runner_up_margin: float
    scan: Scan | None = None
    entities: Output | None = None  # over the tagger's hidden units
    label_sets: LabelSets | None = None
