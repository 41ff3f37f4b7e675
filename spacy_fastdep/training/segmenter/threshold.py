"""The threshold for a sentence start, which is chosen once the network is trained."""

from collections.abc import Sequence
from itertools import chain, islice, pairwise

import numpy
from thinc.api import to_numpy

from ...model.arrays import on_device
from ...runtime.text.vocabulary import speller_of
from ...runtime.text.words import OPENS_PARAGRAPH
from ..batches import spaced_words, word_inputs
from ..corpus import PackedCorpus
from ..gold import GoldSentence
from ..layouts import RunningText
from ..weights import TrainableModel

# In logits. A missed start spoils two sentences and a false one only one, so even odds are too
# strict a threshold for the F-score. A model that was tuned before may need shifting back.
SHIFTS = tuple(quarters / 4 for quarters in range(-6, 7))
SENTENCES_A_DOC = 10
# More dev sentences would only take more memory.
MAX_SENTENCES = 5000


def start_margins(trainable: TrainableModel, text: RunningText) -> numpy.ndarray:
    """By how many logits each word is likelier to start a sentence than not."""
    model, inventory = trainable.model, trainable.inventory
    spaced = spaced_words(inventory, trainable.settings.window, text, slice(None))
    inputs = on_device(model.ops.xp, word_inputs(inventory, text.features, spaced=spaced))
    vectors = model.get_ref("spaced").predict(inputs)
    against, in_favour = to_numpy(model.get_ref("segmenter").predict((vectors, inputs))).T
    return in_favour - against


def best_start_shift(
    trainable: TrainableModel, paragraphs: Sequence[Sequence[GoldSentence]]
) -> float:
    """What to add to the score of a sentence start, for the best sentence F on these paragraphs.

    They are read both as they are and run together, as a shift that helps the one may harm the
    other.
    """
    paragraphs = [[one for one in own if one.start_is_known.all()] for own in paragraphs]
    if not (corpus := PackedCorpus(islice(chain.from_iterable(paragraphs), MAX_SENTENCES))):
        return 0.0
    bounds = numpy.array(corpus.bounds)
    features = corpus.features(speller_of(trainable.inventory))[corpus.column("texts")]
    flags = corpus.column("flags")
    layouts = [bounds[::SENTENCES_A_DOC]]
    if len(paragraphs) > 1:
        layouts.append(bounds[numpy.cumsum([0, *map(len, paragraphs)]).clip(max=len(corpus))])
    right, merits = set(pairwise(corpus.bounds)), dict.fromkeys(sorted(SHIFTS, key=abs), 0.0)
    for firsts in layouts:
        opens = numpy.isin(numpy.arange(corpus.n_words), firsts)
        text = RunningText(features, flags | opens * OPENS_PARAGRAPH, opens, opens)
        margins = start_margins(trainable, text)
        for shift in merits:
            starts = numpy.flatnonzero(opens | (margins + shift > 0)).tolist()
            found = set(pairwise([*starts, corpus.n_words]))
            merits[shift] += len(found & right) / (len(found) + len(right))
    return max(merits, key=merits.__getitem__)
