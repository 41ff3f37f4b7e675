"""A student's sentence starts, finished once its parser is trained."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy
from spacy.training.batchers import minibatch_by_words
from thinc.api import warmup_linear

from ..engine.arrays import OPENS_PARAGRAPH, SPACE_AFTER, Words
from ..formats.conllu.sentence import Sentence
from ..model import parameters
from ..model.arrays import on_device
from ..model.loss import set_cross_entropy
from ..model.muon import muon_v1
from ..model.tagger import window_tagger
from ..pipeline.component import FastDependencyParser
from ..pipeline.docs.conllu import gold_docs
from .batches import BatchMaker
from .corpus import Lessons

# In logits. A missed start spoils two sentences and a false one only one, so even odds are too
# strict a threshold for the F-score.
SHIFTS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5)
SENTENCES_A_DOC = 10
_BIAS = "segmenter.output.b"
# For `retrain_segmenter`. Its steps are a share of the student's.
STEP_SHARE, BATCH_SIZE, DROPOUT, LEARN_RATE = 0.3, 1600, 0.2, 0.007
_MIN_STEPS = 100


def retrain_segmenter(
    parser: FastDependencyParser, lessons: Lessons, runs: Iterator[range], student_steps: int
) -> None:
    """For a model with no window tagger: train its segmenter afresh, beside a passing one.

    Only gold data teaches starts, so alone the segmenter learns that by heart, and nothing of
    the other words. Tags teach it those.
    """
    settings, xp = parser._settings, parser.model.ops.xp
    sizes = parser.model.attrs["sizes"]
    window = window_tagger(replace(settings.window, dropout=DROPOUT), sizes, with_tags=True)
    for node in parameters.own_nodes(window):
        node.initialize()
    with_tagger = replace(settings, tags=replace(settings.tags, source="tagger"))
    make_batch = BatchMaker(parser._required_inventory(), with_tagger)
    n_steps = max(round(STEP_SHARE * student_steps), _MIN_STEPS)
    optimizer = muon_v1(warmup_linear(LEARN_RATE, n_steps // 30, n_steps), L2=0.1)
    for chosen in islice(minibatch_by_words(runs, BATCH_SIZE), n_steps):
        if (batch := make_batch.from_lesson(lessons.lesson(chosen))) is not None:
            inputs, right, _ = on_device(xp, batch)
            scores, backprop = window.begin_update(inputs)
            pairs = zip(scores, (right.tags, right.starts), strict=True)
            backprop([set_cross_entropy(xp, *pair)[1] / len(inputs.words) for pair in pairs])
            window.finish_update(optimizer)
        optimizer.step_schedules()
    old, new = parameters.dump(parser.model), parameters.dump(window)
    parameters.load(parser.model, {name: new.get(name, array) for name, array in old.items()})
    parser._runtime = None


def tune_threshold(parser: FastDependencyParser, dev: list[Sentence]) -> None:
    """Shift the score of a sentence start to wherever the dev data's sentence F is best.

    It is read both in its own paragraphs and run together, as a shift that helps the one may
    harm the other.
    """
    docs = list(gold_docs(parser.vocab, dev, len(dev)))
    words = parser._ready_runtime().reader.read(docs).words
    bounds = numpy.cumsum([0, *(len(sentence.words) for sentence in dev)])
    layouts = [bounds[:-1:SENTENCES_A_DOC]]
    if any(paragraphs := [sentence.opens_paragraph for sentence in dev][1:]):
        layouts.append(bounds[:-1][[True, *paragraphs]])
    weights, right = parameters.dump(parser.model), _spans(bounds)

    def adopt(shift: float) -> None:
        bias = weights[_BIAS] + numpy.array([0, shift], "float32")
        parameters.load(parser.model, weights | {_BIAS: bias})
        parser._runtime = None

    def f_score(firsts: numpy.ndarray) -> float:
        opens = numpy.zeros_like(words.starts)
        opens[firsts] = 1
        flags = (words.flags & SPACE_AFTER | opens * OPENS_PARAGRAPH).astype("uint8")
        starts = parser._ready_runtime().engine.parse(Words(words.features, flags, opens)).starts
        found = _spans(numpy.flatnonzero(numpy.append(starts, 1) == 1))
        return len(found & right) / (len(found) + len(right))

    def merit(shift: float) -> float:
        adopt(shift)
        return sum(map(f_score, layouts))

    adopt(max(SHIFTS, key=merit))


def _spans(bounds: numpy.ndarray) -> set[tuple[int, int]]:
    return set(pairwise(bounds.tolist()))
