"""Gold and silver sentences, sorted into those to train on and those to hold out."""

import hashlib
import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from unicodedata import category

import numpy

from ..errors import UserError
from ..formats.conllu.sentence import DEPREL, Sentence, base_relation
from ..runtime.text.spelling import plain
from ..training.corpus import PackedCorpus
from ..training.gold import from_conllu

# A sentence that shares a run of this many words with the dev data counts as being in it.
SHARED_RUN = 8
# Each part that is held out takes this share of the silver sentences, up to a limit.
HELD_OUT_SHARE, MAX_HELD_OUT = 0.05, 2000
FOREIGN_SHARE = 0.15
MAX_SAMPLE = 20_000
# In scripts that have no spaces, from Thai to Chinese, each character counts as a word.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff"
_MARKS = "".join(filter(lambda char: category(char)[0] == "M", map(chr, range(0x300, 0x1000))))
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+|[{_MARKS}])+")


class DataSplit:
    """Add the gold data first, then the silver, and then call `hold_out`."""

    def __init__(self, dev: list[Sentence]) -> None:
        self.corpus, self.dev = PackedCorpus(), dev
        self.gold: list[Sentence] = []
        self.held_out: list[Sentence] = []
        # The first silver sentences, by their numbers in the corpus.
        self._sample: dict[int, Sentence] = {}
        self.n_gold = self.n_in_dev = self.n_repeated = self._n_trees = 0
        self.is_used = numpy.zeros(0, bool)
        self.silver_parts: list[range] = []  # of the corpus's sentences
        self._dev_keys = {_key(_words(sentence)) for sentence in dev}
        self._dev_runs = set(_runs([word for sentence in dev for word in _words(sentence)]))
        self._labels = {label for sentence in dev for label in _labels(sentence)}
        self._seen: set[int] = set()
        self._candidates: list[tuple[int, int, Sentence]] = []

    def add_gold(self, sentences: Iterable[Sentence]) -> None:
        for sentence in sentences:
            self._seen.add(_key(_words(sentence)))
            self._labels.update(_labels(sentence))
            self.corpus.add(from_conllu(sentence))
            self.gold.append(sentence)
        self.n_gold = len(self.corpus)

    def foreign_labels(self, sentences: Iterable[Sentence]) -> list[str]:
        """The labels that the gold and dev data lack, if they are enough to mean another scheme."""
        known = self._labels
        labels = Counter(label for sentence in sentences for label in _labels(sentence))
        foreign = Counter({label: count for label, count in labels.items() if label not in known})
        is_foreign = known and foreign.total() > FOREIGN_SHARE * labels.total()
        return [label for label, _ in foreign.most_common()] if is_foreign else []

    def add_silver(self, sentences: Iterable[Sentence], weight: int = 1) -> None:
        """They are drawn `weight` times in each pass over the silver sentences."""
        first = len(self.corpus)
        for sentence in sentences:
            key = _key(words := _words(sentence))
            if key in self._dev_keys or not self._dev_runs.isdisjoint(_runs(words)):
                self.n_in_dev += 1
            elif key in self._seen:
                self.n_repeated += 1
            else:
                self._seen.add(key)
                if any(sentence.heads):
                    is_full = len(self._candidates) == 2 * MAX_HELD_OUT
                    push = heapq.heappushpop if is_full else heapq.heappush
                    push(self._candidates, (key, len(self.corpus), sentence))
                    self._n_trees += 1
                    if not self.n_gold and len(self._sample) < MAX_SAMPLE:
                        self._sample[len(self.corpus)] = sentence
                # A treebank's boundaries are better than any that a model has guessed.
                self.corpus.add(from_conllu(sentence, teaches_starts=not self.n_gold))
        self.silver_parts += [range(first, len(self.corpus))] * weight

    @property
    def treebank(self) -> list[Sentence]:
        """The gold sentences or, if there are none, some of the silver ones that are trained on."""
        return self.gold or [one for number, one in self._sample.items() if self.is_used[number]]

    def hold_out(self) -> None:
        """Set silver sentences aside to measure agreement on, and as dev data if there is none."""
        size = min(int(HELD_OUT_SHARE * self._n_trees), MAX_HELD_OUT)
        if not size:
            raise UserError(
                f"only {self._n_trees} model-labelled trees are left once repeats and those in "
                f"the dev data are dropped, and at least {1 / HELD_OUT_SHARE:.0f} are needed"
            )
        chosen = heapq.nlargest(size if self.dev else 2 * size, self._candidates)
        self.held_out = [sentence for _, _, sentence in chosen[:size]]
        self.dev = self.dev or [sentence for _, _, sentence in chosen[size:]]
        self.is_used = numpy.ones(len(self.corpus), bool)
        self.is_used[[number for _, number, _ in chosen]] = False


def _labels(sentence: Sentence) -> Iterator[str]:
    pairs = zip(sentence.words, sentence.heads, strict=True)
    return (base_relation(row[DEPREL]) for row, head in pairs if head)


def _words(sentence: Sentence) -> list[str]:
    """The same, however the text is tokenised, cased or punctuated."""
    text = sentence.text()
    return _WORD.findall(plain(f" {text}").lower()) or ["".join(text.split())]


def _key(words: list[str]) -> int:
    return int.from_bytes(hashlib.blake2b("".join(words).encode(), digest_size=8).digest(), "big")


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(SHARED_RUN)), strict=False)
