"""Training a segmenter that has embeddings of its own. A step is far cheaper than the network's."""

from collections.abc import Sequence

import numpy
from thinc.api import set_dropout_rate

from ...model import parameters
from ...model.arrays import on_device
from ...model.loss import set_cross_entropy
from ...runtime.text.words import OPENS_PARAGRAPH, SHAPE, SPACE_AFTER
from ...storage.settings import WordSettings
from ..batches import spaced_words, word_inputs
from ..layouts import Layouts, RunningText
from ..noise import SpellingNoise
from ..weights import TrainableModel
from .paragraphs import Paragraphs

BATCH_WORDS, WORD_DROPOUT = 6000, 0.05
# Shares of the paragraphs: those that run on from the one before, and those read as tokenised.
JOINED_RATE, SPACED_RATE = 0.25, 0.05
# The share that is scored of the plain words that follow another, or a comma.
EASY_RATE = 0.125
_EASY_SHAPES = ["#x", "#xx", "#,", "#a", "#aa", "#h", "#hh", "#c", "#cc", "#kk"]


def own_prefixes(trainable: TrainableModel) -> tuple[str, ...]:
    """How the names of the weights that only the segmenter reads start. None if it shares any."""
    settings = trainable.settings
    if settings.window.segmenter_embed_width:
        return ("segmenter.",)
    return () if settings.tags.source == "tagger" else ("segmenter.", "window.")


def start_from(network: TrainableModel, segmenter: TrainableModel) -> None:
    """Its embeddings start as the main directions of the network's, which know word classes."""
    learned, arrays = parameters.dump(network.model), parameters.dump(segmenter.model)
    sources = {"words": "window.words.E", "affixes": "window.affixes.E"}
    if network.settings.tags.source != "tagger":
        sources = {"words": "parser.words.E", "affixes": "encoder.affixes.E"}
    for kind, source in sources.items():
        name = f"{own_prefixes(segmenter)[-1]}{kind}.E"
        if source in learned and learned[source].shape[1] >= (width := arrays[name].shape[1]):
            table = learned[source].astype("float64")
            directions = numpy.linalg.eigh(table.T @ table)[1][:, ::-1]
            arrays[name] = table @ directions[:, :width]
    parameters.load(segmenter.model, arrays)


class SegmenterTrainer:
    def __init__(
        self, trainable: TrainableModel, sources: Sequence[tuple[Paragraphs, float]]
    ) -> None:
        """Each source comes with its share of the words."""
        self.trainable, self.sources = trainable, sources
        inventory = trainable.inventory
        self.noise = SpellingNoise(inventory, WordSettings(dropout_floor=WORD_DROPOUT))
        self.layouts = Layouts(inventory) if trainable.settings.window.line_breaks else None
        self.is_easy_shape = numpy.isin(inventory.affixes, _EASY_SHAPES)
        set_dropout_rate(trainable.model, 0.0)

    def learn(self) -> float:
        """Add a new batch's gradient to the model's, and return the loss a word."""
        text, (model, inventory, *_) = self._batch(), self.trainable
        weights, xp = self._weights(text), model.ops.xp
        is_taught = weights > 0
        spaced = spaced_words(inventory, self.trainable.settings.window, text, is_taught)
        inputs = on_device(xp, word_inputs(inventory, text.features, spaced=spaced))
        vectors, backprop_vectors = model.get_ref("spaced").begin_update(inputs)
        scores, backprop = model.get_ref("segmenter").begin_update((vectors, inputs))
        right = xp.asarray(numpy.stack([~text.is_start, text.is_start], 1)[is_taught])
        loss, gradient = set_cross_entropy(xp, scores, right)
        backprop_vectors(backprop(gradient * xp.asarray(weights[is_taught, None] / len(weights))))
        return float(loss) / len(weights)

    def _batch(self) -> RunningText:
        drawn = [source.draw(share * BATCH_WORDS) for source, share in self.sources]
        text = RunningText(*map(numpy.concatenate, zip(*drawn, strict=True)))
        firsts = numpy.flatnonzero(text.flags & OPENS_PARAGRAPH)
        spacing, joining = numpy.random.random((2, len(firsts)))
        lengths = numpy.diff(firsts, append=len(text.flags))
        text.flags[(spacing < SPACED_RATE).repeat(lengths)] |= SPACE_AFTER
        text.flags[firsts[joining < JOINED_RATE]] ^= OPENS_PARAGRAPH
        text = self.layouts(text) if self.layouts else text
        self.noise(
            text.features, numpy.diff(numpy.flatnonzero(text.is_start), append=len(text.flags))
        )
        return text

    def _weights(self, text: RunningText) -> numpy.ndarray:
        """Each word's weight in the loss. A few of the many easy words stand for all of them."""
        is_plain = self.is_easy_shape[text.features[:, SHAPE]]
        is_easy = is_plain & numpy.roll(is_plain, 1) & ~text.is_start
        is_drawn = numpy.random.random(len(is_easy)) < EASY_RATE
        is_asked = text.start_is_known & (text.flags & OPENS_PARAGRAPH == 0)
        return (numpy.where(is_easy, is_drawn / EASY_RATE, 1) * is_asked).astype("float32")
