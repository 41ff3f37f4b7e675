"""Counts along chains of keys, smoothed into each key's candidates."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...runtime.morphology.model import SCALE

Entries = dict[int, list[tuple[int, int]]]
_Shares = Mapping[int, float]


class Smoothing(NamedTuple):
    min_share: float  # of a candidate
    max_candidates: int
    # A key is left out if no more of its probability than this lies elsewhere than without it.
    tolerance: float
    # And so is one whose count, times that share, is less than this.
    min_gain: float = 0


class Backoff:
    """A tree of keys, in which each falls back on a more general one."""

    def __init__(self) -> None:
        self.counts: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        # A parent always comes before its children.
        self.parents: dict[int, tuple[int | None, float]] = {}
        # These are never left out, however like their parents they are.
        self.needed: set[int] = set()

    def link(self, chain: Iterable[tuple[int, float]]) -> None:
        """Keys from the most general, each with the count that its parent's shares weigh as."""
        parent = None
        for key, weight in chain:
            self.parents.setdefault(key, (parent, weight))
            parent = key

    def entries(self, smoothing: Smoothing) -> Entries:
        shares: dict[int | None, _Shares] = {None: {}}
        # What a word gets at each key, given the keys that are left out.
        stored: dict[int | None, _Shares] = {None: {}}
        entries = {}
        for key, (parent, weight) in self.parents.items():
            counts, above = self.counts.get(key, {}), shares[parent]
            count = sum(counts.values())
            total = count + weight if above else count
            mixed = {own: share * weight / total for own, share in above.items()}
            for own, n_own in counts.items():
                mixed[own] = mixed.get(own, 0) + n_own / total
            ranked = sorted(mixed.items(), key=lambda pair: (-pair[1], pair[0]))
            shares[key] = dict(_likely(ranked, smoothing.min_share / 4, 32))
            kept = dict(_likely(ranked, smoothing.min_share, smoothing.max_candidates))
            stored[key] = stored[parent]
            if kept and (key in self.needed or _pays(kept, stored[parent], count, smoothing)):
                stored[key] = kept
                entries[key] = [(own, round(SCALE * math.log(p))) for own, p in kept.items()]
        return entries


def _likely(ranked: Sequence[tuple[int, float]], min_share: float, limit: int) -> list:
    return [*ranked[:1], *(pair for pair in ranked[1:limit] if pair[1] >= min_share)]


def _pays(own: _Shares, other: _Shares, count: float, smoothing: Smoothing) -> bool:
    moved = sum(max(share - other.get(one, 0), 0) for one, share in own.items())
    differs = moved > smoothing.tolerance or next(iter(own)) != next(iter(other), None)
    return differs and moved * count >= smoothing.min_gain
