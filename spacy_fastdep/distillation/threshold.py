"""Choosing how readily a student starts a sentence."""

from itertools import pairwise

import numpy

from ..model import parameters
from ..pipeline.component import FastDependencyParser
from ..treebanks.docs import gold_docs
from ..treebanks.sentence import Sentence

# In logits. A missed start spoils two sentences and a false one only one, so even odds are too
# strict a threshold for the F-score.
SHIFTS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5)
SENTENCES_A_DOC = 10
_BIAS = "segmenter.output.b"


def tune_threshold(parser: FastDependencyParser, dev: list[Sentence]) -> None:
    """Shift the score of a sentence start to wherever the dev data's sentence F is best."""
    docs = list(gold_docs(parser.vocab, dev, SENTENCES_A_DOC))
    read = parser._ready_runtime().reader.read(docs)
    right = _spans(numpy.cumsum([0, *(len(sentence.words) for sentence in dev)]))
    read.words.starts[:] = 0
    read.words.starts[read.bounds[:-1]] = 1
    weights = parameters.dump(parser.model)

    def adopt(shift: float) -> None:
        bias = weights[_BIAS] + numpy.array([0, shift], "float32")
        parameters.load(parser.model, weights | {_BIAS: bias})
        parser._runtime = None

    def f_score(shift: float) -> float:
        adopt(shift)
        starts = parser._ready_runtime().engine.parse(read.words).starts
        found = _spans(numpy.flatnonzero(numpy.append(starts, 1) == 1))
        return len(found & right) / (len(found) + len(right))

    adopt(max(SHIFTS, key=f_score))


def _spans(bounds: numpy.ndarray) -> set[tuple[int, int]]:
    return set(pairwise(bounds.tolist()))
