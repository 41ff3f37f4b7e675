"""Heads give each word a class, such as its tag or whether it starts a sentence.

Each has an entry in `HEADS`. The model's scores and the loss follow from that table.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from thinc.api import Model

from ...storage.inventory import Sizes
from ...storage.settings import Settings
from .linear import linear_head
from .window import segmenter, tagger


class Head(NamedTuple):
    # Whose word vectors it reads: the window's embeddings, those with spacing, or the encoder.
    source: Literal["window", "spaced", "encoder"]
    # The name of its right answers among a batch's targets.
    target: str
    is_wanted: Callable[[Settings], bool]
    # Given the width of those vectors, builds a layer from (vectors, inputs) to scores.
    build: Callable[[Settings, Sizes, int], Model]


HEADS = {
    "tagger": Head("window", "tags", lambda settings: settings.tags.source == "tagger", tagger),
    "segmenter": Head("spaced", "starts", lambda settings: True, segmenter),
    "scaffold": Head(
        "encoder",
        "tags",
        lambda settings: settings.encoder.scaffold,
        lambda settings, sizes, width: linear_head("scaffold", settings, width, sizes),
    ),
}
