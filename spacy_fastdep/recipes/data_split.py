"""Gold and silver sentences, sorted into those to train on and those to hold out."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy

from ..errors import UserError
from ..formats.conllu.sentence import DEPREL, Sentence, base_relation, value_of
from ..progress import count
from ..runtime.morphology.readings import normalized
from ..training.corpus import PackedCorpus, shuffled
from ..training.gold import from_conllu
from ..training.text.boundaries import Boundaries
from .overlap import Overlap, bare_words, key_of

# Each part that is held out takes this share of the silver sentences, up to a limit.
HELD_OUT_SHARE, MAX_HELD_OUT = 0.05, 2000
# With fewer, chance would choose the checkpoint, and whether to prune.
MIN_DEV_WORDS = 5000
FOREIGN_SHARE = 0.15
# In sentences, for a file that marks no paragraphs.
MAX_PARAGRAPH = 20
# The silver words that the tokenizer, lemmas and features learn from. More would only be slower.
SAMPLE_WORDS = 600_000
# Gold sentences are drawn this many times as often as silver ones, and never make up less
# than this share of the words.
GOLD_WEIGHT, MIN_GOLD_SHARE = 2, 0.15


class DataSplit:
    """Add the gold data first, then the silver, and then call `hold_out`."""

    def __init__(
        self, dev: list[Sentence], unseen: Sequence[Sentence] = (), rules: Boundaries | None = None
    ) -> None:
        """Silver is also kept clear of `unseen`. `rules` say which of its boundaries are sure."""
        self.corpus, self.dev, self.rules = PackedCorpus(), dev, rules or Boundaries()
        self.held_out: list[Sentence] = []
        self.n_gold = self.n_in_dev = self.n_repeated = self._n_trees = self._n_sampled = 0
        self.is_used = numpy.zeros(0, bool)
        self.silver_parts: list[range] = []  # of the corpus's sentences
        self.silver_paragraphs: list[int] = []  # the first sentence of each
        self.digest = hashlib.sha256("".join(one.to_conllu() for one in dev).encode())
        self.digest.update(self.rules.digest.encode())
        self._overlap = Overlap([*dev, *unseen])
        self._labels = {label for sentence in dev for label in _labels(sentence)}
        self._seen: set[int] = set()
        self._candidates: list[tuple[int, int, Sentence]] = []
        # The first silver sentences, by their numbers in the corpus.
        self._sample: dict[int, Sentence] = {}
        self._n_sources, self._has_gold_starts = 0, False

    def add_gold(self, sentences: Iterable[Sentence], teaches_starts: bool = True) -> None:
        self._n_sources, before = self._n_sources + 1, None
        for sentence in sentences:
            self._seen.add(key_of(bare_words(sentence)))
            self._add(sentence, teaches_starts, before)
            before = sentence
            self._has_gold_starts |= teaches_starts
        self.n_gold = len(self.corpus)

    def unseen(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            if self._overlap.holds(bare_words(sentence)):
                self.n_in_dev += 1
            else:
                yield sentence

    def add_labels(self, treebank: Iterable[Sentence]) -> None:
        """Those of the scheme that silver sentences must follow."""
        self._labels.update(label for sentence in treebank for label in _labels(sentence))

    def check_scheme(self, sentences: Iterable[Sentence], source: object) -> None:
        labels = Counter(label for sentence in sentences for label in _labels(sentence))
        foreign = Counter({label: n for label, n in labels.items() if label not in self._labels})
        if self._labels and foreign.total() > FOREIGN_SHARE * labels.total():
            names = ", ".join(label for label, _ in foreign.most_common(5))
            raise UserError(
                f"{source} gives labels that the treebank lacks ({names}), and a student of two "
                "schemes would be poor at both: leave out the treebank and --dev, or give it as "
                "--tokenized to teach only its sentences"
            )

    def add_silver(self, sentences: Iterable[Sentence], weight: int = 1) -> None:
        """They are drawn `weight` times in each pass over the silver sentences."""
        first, before = len(self.corpus), None
        self._n_sources += 1
        self.digest.update(f"silver {weight}".encode())
        opens = True
        for sentence in sentences:
            opens |= sentence.opens_paragraph
            key = key_of(words := bare_words(sentence))
            if self._overlap.holds(words):
                self.n_in_dev += 1
            elif key in self._seen:
                self.n_repeated += 1
            else:
                self._seen.add(key)
                if opens or len(self.corpus) - self.silver_paragraphs[-1] >= MAX_PARAGRAPH:
                    self.silver_paragraphs.append(len(self.corpus))
                    opens = False
                if any(sentence.heads):
                    is_full = len(self._candidates) == 2 * MAX_HELD_OUT
                    push = heapq.heappushpop if is_full else heapq.heappush
                    push(self._candidates, (key, len(self.corpus), sentence))
                    self._n_trees += 1
                    if self._n_sampled < SAMPLE_WORDS:
                        self._sample[len(self.corpus)] = sentence
                        self._n_sampled += len(sentence.rows)
                # A treebank's boundaries are better than any that a model has guessed.
                self._add(sentence, not self._has_gold_starts, before)
                before = sentence
        self.silver_parts += [range(first, len(self.corpus))] * weight

    def _add(self, sentence: Sentence, teaches_starts: bool, before: Sentence | None) -> None:
        gold = from_conllu(sentence, teaches_starts)
        if not teaches_starts:
            gold = gold._replace(start_is_known=self.rules.confirmed(sentence, before))
        self.corpus.add(self.rules.requoted(gold, len(self.corpus)), self._n_sources)
        self.digest.update(f"{self._n_sources}{sentence.to_conllu()}".encode())

    @property
    def sample(self) -> list[Sentence]:
        """Some of the silver sentences that are trained on."""
        return [sentence for number, sentence in self._sample.items() if self.is_used[number]]

    def tagged_silver(self) -> Counter[tuple[str, tuple[str, str]]]:
        """The silver words of letters, each with its UPOS and XPOS."""
        corpus, found = self.corpus, Counter[tuple[str, tuple[str, str]]]()
        texts, tags = (list(corpus.numberings[name]) for name in ("texts", "tags"))
        pairs = corpus.column("texts").astype("int64") * len(tags) + corpus.column("tags")
        pairs, counts = numpy.unique(pairs[corpus.bounds[self.n_gold] :], return_counts=True)
        for pair, n_uses in zip(pairs.tolist(), counts.tolist(), strict=True):
            form, ((upos, xpos), _) = normalized(texts[pair // len(tags)]), tags[pair % len(tags)]
            if form.isalpha():
                found[form, (upos, value_of(xpos))] += n_uses
        return found

    def hold_out(self) -> None:
        """Set silver sentences aside to measure agreement on, and to add to scant dev data."""
        self.is_used = numpy.ones(len(self.corpus), bool)
        if not self.silver_parts:
            return
        size = min(int(HELD_OUT_SHARE * self._n_trees), MAX_HELD_OUT)
        if not size:
            raise UserError(
                f"only {self._n_trees} model-labelled trees are left once repeats and those in "
                f"the dev data are dropped, and at least {1 / HELD_OUT_SHARE:.0f} are needed"
            )
        has_enough = sum(len(sentence.words) for sentence in self.dev) >= MIN_DEV_WORDS
        chosen = heapq.nlargest(size if has_enough else 2 * size, self._candidates)
        self.held_out = [sentence for _, _, sentence in chosen[:size]]
        self.dev = [*self.dev, *(sentence for _, _, sentence in chosen[size:])]
        self.is_used[[number for _, number, _ in chosen]] = False

    def summary(self) -> str:
        return (
            f"{count(self.corpus.n_words, 'word')}, of which {self.corpus.bounds[self.n_gold]:,} "
            f"are gold. Left out {count(self.n_in_dev, 'sentence')} found in the dev or test data, "
            f"and {count(self.n_repeated, 'repeat')}."
        )

    def runs(self, part: range, max_sentences: int) -> numpy.ndarray:
        used = part.start + numpy.flatnonzero(self.is_used[part.start : part.stop])
        return self.corpus.runs(used, max_sentences)

    def mixed(self, max_sentences: int) -> Iterator[range]:
        """Runs of words without end, with gold and silver in a steady ratio."""
        gold = self.runs(range(self.n_gold), max_sentences)
        parts = (self.runs(part, max_sentences) for part in self.silver_parts)
        silver = numpy.concatenate([gold[:0], *parts])
        n_gold, n_silver = (int(numpy.diff(runs).sum()) for runs in (gold, silver))
        share = max(GOLD_WEIGHT * n_gold / (GOLD_WEIGHT * n_gold + n_silver), MIN_GOLD_SHARE)
        gold_runs, silver_runs, gold_due = shuffled(gold), shuffled(silver), 0.0
        while True:
            is_gold = n_gold > 0 and (gold_due > 0 or not n_silver)
            run = next(gold_runs if is_gold else silver_runs)
            gold_due += (share - is_gold) * len(run)
            yield run


def _labels(sentence: Sentence) -> Iterator[str]:
    pairs = zip(sentence.words, sentence.heads, strict=True)
    return (base_relation(row[DEPREL]) for row, head in pairs if head)
