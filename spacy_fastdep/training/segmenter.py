"""What is done for a model's sentence starts once its parser is trained."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain, islice, pairwise

import numpy
from spacy.training.batchers import minibatch_by_words
from thinc.api import to_numpy, warmup_linear

from ..model import parameters
from ..model.arrays import on_device
from ..model.layers import Forward
from ..model.optimizers.muon import muon_v1
from ..runtime.text.vocabulary import speller_of
from ..runtime.text.words import OPENS_PARAGRAPH
from ..storage.settings import Settings
from .batches import spaced_words, word_inputs
from .corpus import PackedCorpus
from .counts import CorpusCounts
from .gold import NO_TREE, GoldSentence
from .layouts import RunningText
from .trainer import Trainer
from .weights import TrainableModel, random_model

# In logits. A missed start spoils two sentences and a false one only one, so even odds are too
# strict a threshold for the F-score. A model that was tuned before may need shifting back.
SHIFTS = tuple(quarters / 4 for quarters in range(-6, 7))
SENTENCES_A_DOC = 10
# More dev sentences would only take more memory.
MAX_SENTENCES = 5000
# For `retrain_segmenter`. Its steps are a share of the parser's.
STEP_SHARE, BATCH_SIZE, DROPOUT, LEARN_RATE = 0.3, 1600, 0.2, 0.007
_MIN_STEPS = 100


def retrain_segmenter(
    trainable: TrainableModel,
    corpus: PackedCorpus,
    used: CorpusCounts,
    runs: Iterator[range],
    parser_steps: int,
) -> TrainableModel:
    """For a student with no window tagger: train its segmenter afresh, beside a temporary one.

    Only gold data teaches starts, so alone the segmenter learns that by heart, and nothing of
    the other words. Tags teach it those.
    """
    window = asdict(replace(trainable.settings.window, dropout=DROPOUT))
    # The temporary model is shown no trees, so its parser is as small as can be.
    blocks = {"window": window, "words": {"width": 1}, "classifier": {"width": 1}}
    trainer = Trainer(random_model(Settings.from_json(blocks), trainable.inventory))
    encoded, n_steps = trainer.encode(corpus, used), round(STEP_SHARE * parser_steps)
    n_steps = max(n_steps, _MIN_STEPS)
    optimizer = muon_v1(warmup_linear(LEARN_RATE, n_steps // 30, n_steps), L2=0.1)
    for chosen in islice(minibatch_by_words(runs, BATCH_SIZE), n_steps):
        gold = encoded.batch(chosen)
        trainer.learn(gold._replace(heads=numpy.full_like(gold.heads, NO_TREE)), dropout=0.0)
        trainer.model.finish_update(optimizer)
        optimizer.step_schedules()
    learned = parameters.dump(trainer.model).items()
    new = {name: array for name, array in learned if name.startswith(("window.", "segmenter."))}
    parameters.load(trainable.model, parameters.dump(trainable.model) | new)
    return trainable


def score_starts(
    trainable: TrainableModel, text: RunningText, scored: numpy.ndarray | slice, is_train: bool
) -> Forward:
    """The segmenter alone: its scores for the words that are `scored`, and its backward pass."""
    model, inventory = trainable.model, trainable.inventory
    spaced = spaced_words(inventory, trainable.settings.window, text, scored)
    inputs = on_device(model.ops.xp, word_inputs(inventory, text.features, spaced=spaced))
    vectors, backprop_vectors = model.get_ref("spaced")(inputs, is_train)
    scores, backprop = model.get_ref("segmenter")((vectors, inputs), is_train)
    return scores, lambda d_scores: backprop_vectors(backprop(d_scores))


def start_margins(trainable: TrainableModel, text: RunningText) -> numpy.ndarray:
    """By how many logits each word is likelier to start a sentence than not."""
    against, in_favour = to_numpy(score_starts(trainable, text, slice(None), False)[0]).T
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
