"""Completing a tree whose heads are only partly known, so that the oracle can walk it."""

import numpy

UNKNOWN = -1


def complete(heads: numpy.ndarray) -> numpy.ndarray:
    """Give each `UNKNOWN` head a stand-in that crosses no known arc, if there is one.

    `heads` holds no cycle and at most one root. The stand-ins must not be learned from.
    """
    heads = heads.copy()
    words = numpy.arange(len(heads))
    known = (heads != UNKNOWN) & (heads != words)
    low, high = numpy.minimum(heads, words)[known], numpy.maximum(heads, words)[known]
    arc_heads = heads[known]

    def covering_heads(word: int) -> numpy.ndarray:
        covers = (low < word) & (word < high)
        return arc_heads[covers][numpy.argsort((high - low)[covers], kind="stable")]

    loose = numpy.flatnonzero(heads == UNKNOWN).tolist()
    roots = numpy.flatnonzero(heads == words).tolist()
    root = roots[0] if roots else min(loose, key=lambda word: len(covering_heads(word)))
    heads[root] = root
    for word in loose:
        if word != root:
            outside = (head for head in covering_heads(word) if _top(heads, head) != word)
            heads[word] = next(outside, root)
    return heads


def _top(heads: numpy.ndarray, word: int) -> int:
    while heads[word] not in (UNKNOWN, word):
        word = heads[word]
    return word
