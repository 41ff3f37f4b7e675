"""Gold and silver sentences, sorted into those to train on and those to hold out."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator

import numpy

from ..errors import UserError
from ..pipeline.spelling import plain
from ..treebanks.sentence import Sentence
from .packed import PackedCorpus

# A sentence that shares a run of this many words with the dev data counts as being in it.
SHARED_RUN = 8
# Each part that is held out takes this share of the silver sentences, up to a limit.
HELD_OUT_SHARE, MAX_HELD_OUT = 0.05, 2000
_WORD = re.compile(r"[^\W_]+")


class Curriculum:
    """Add the gold data first, then the silver, and then call `hold_out`."""

    def __init__(self, dev: list[Sentence]) -> None:
        self.corpus, self.dev = PackedCorpus(), dev
        self.held_out: list[Sentence] = []
        self.n_gold = self.n_in_dev = self.n_repeated = 0
        self.is_used = numpy.zeros(0, bool)
        self._dev_keys = {_key(_words(sentence)) for sentence in dev}
        self._dev_runs = set(_runs([word for sentence in dev for word in _words(sentence)]))
        self._seen: set[int] = set()
        self._candidates: list[tuple[int, int, Sentence]] = []

    def add_gold(self, sentences: Iterable[Sentence]) -> None:
        for sentence in sentences:
            self._seen.add(_key(_words(sentence)))
            self.corpus.add(sentence, teaches_starts=True)
        self.n_gold = len(self.corpus)

    def add_silver(self, sentences: Iterable[Sentence]) -> None:
        for sentence in sentences:
            key = _key(words := _words(sentence))
            if key in self._dev_keys or not self._dev_runs.isdisjoint(_runs(words)):
                self.n_in_dev += 1
            elif key in self._seen:
                self.n_repeated += 1
            else:
                self._seen.add(key)
                is_full = len(self._candidates) == 2 * MAX_HELD_OUT
                push = heapq.heappushpop if is_full else heapq.heappush
                push(self._candidates, (key, len(self.corpus), sentence))
                # A treebank's boundaries are better than any that a model has guessed.
                self.corpus.add(sentence, teaches_starts=not self.n_gold)

    def hold_out(self) -> None:
        """Set silver sentences aside to measure agreement on, and as dev data if there is none."""
        n_silver = len(self.corpus) - self.n_gold
        size = min(int(HELD_OUT_SHARE * n_silver), MAX_HELD_OUT)
        if not size:
            raise UserError(
                f"only {n_silver} model-labelled sentences are left once repeats and those in "
                f"the dev data are dropped, and at least {1 / HELD_OUT_SHARE:.0f} are needed"
            )
        chosen = heapq.nlargest(size if self.dev else 2 * size, self._candidates)
        self.held_out = [sentence for _, _, sentence in chosen[:size]]
        self.dev = self.dev or [sentence for _, _, sentence in chosen[size:]]
        self.is_used = numpy.ones(len(self.corpus), bool)
        self.is_used[[number for _, number, _ in chosen]] = False


def _words(sentence: Sentence) -> list[str]:
    """The same, however the text is tokenised, cased or punctuated."""
    text = sentence.text()
    return _WORD.findall(plain(f" {text}").lower()) or ["".join(text.split())]


def _key(words: list[str]) -> int:
    return int.from_bytes(hashlib.blake2b("".join(words).encode(), digest_size=8).digest(), "big")


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(SHARED_RUN)), strict=False)
