"""Special cases that start or end inside a word, as "<br>" does in "a<br>b"."""

import re
from functools import cache

import numpy

from .native import NativeTokenizer
from .tokens import Tokens

# Between two letters, these are part of the word. A case may still have a linking mark at its edge.
_BINDING, _LINKING = ".'’", "_@&"
_ADDRESS = re.compile(rb"://|\bwww\.|\w@\w", re.IGNORECASE)
_NEVER_IN_ADDRESS = set('<>"{}[]|\\^`')
# In bytes. Two characters fit.
_REACH = 8


def cuts_for(
    native: NativeTokenizer, data: bytes, tokens: Tokens, found: list[tuple[int, int]]
) -> list[int]:
    """Where to cut the texts, so that each case that stands apart is a run of whole words.

    `found` has the span of each occurrence, in order, and the longest first.
    """
    spans, edges = tokens.spans, numpy.array(found, "int32")
    words = spans[:, 0].searchsorted(edges - (0, 1), "right") - 1
    is_inside = spans[words, (0, 1)] != edges
    if not is_inside.any():
        return []

    @cache
    def read(word: int) -> tuple[set[int], bool]:
        """The gaps between its grapheme clusters, and whether it holds an address."""
        start, end = spans[word].tolist()
        gaps = native.gaps(data[start:end], [end - start])[0][:, 0] + start
        return set(gaps.tolist()), _ADDRESS.search(data, start, end) is not None

    def may_cut(word: int, at: int, case: bytes, is_start: bool) -> bool:
        (start, end), (gaps, is_address) = spans[word].tolist(), read(word)
        before = data[max(start, at - _REACH) : at].decode(errors="ignore")[::-1]
        after = data[at : min(end, at + _REACH)].decode(errors="ignore")
        inner, outer = (after, before) if is_start else (before, after)
        return at in gaps and _stands_apart(case.decode(), inner, outer, is_address)

    kept, done = [], 0
    for number, (start, end) in enumerate(found):
        sides = zip(words[number].tolist(), (start, end), is_inside[number], strict=True)
        if start >= done and all(
            not inside or may_cut(word, at, data[start:end], at == start)
            for word, at, inside in sides
        ):
            kept.append(number)
            done = end
    # What is left of a chunk is tokenised afresh, so its other cases must be cut out too.
    opens = numpy.append(True, spans[1:, 0] > spans[:-1, 1])
    opens[[first for first in tokens.bounds if first < len(opens)]] = True
    chunks = opens.cumsum()[words[kept]]
    is_needed = numpy.isin(chunks, chunks[is_inside[kept]]).any(axis=1)
    return edges[kept][is_needed].ravel().tolist()


def _stands_apart(case: str, inner: str, outer: str, is_address: bool) -> bool:
    """`inner` and `outer` are the characters on each side of a case's edge, the nearest first."""
    if is_address:
        return not _NEVER_IN_ADDRESS.isdisjoint(inner[0] + outer[0])
    if inner[0].isalnum() and outer[0].isalnum():
        return False
    for own, other, marks in (inner, outer, _BINDING), (outer, inner, _BINDING + _LINKING):
        neighbours = own[1:2] + other[0]
        is_between = len(neighbours) == 2 and not own[0].isalnum() and neighbours.isalnum()
        if is_between and (own[0] in marks or neighbours.isdigit()):
            return False
    # The case "--" is not in a row of hyphens.
    return set(case) != {outer[0]}
