"""The training corpus: gold sentences held in 19 bytes a word, and handed out in batches."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy

from ..runtime.text.speller import Speller
from ..runtime.text.words import N_FEATURES, OPENS_PARAGRAPH, SPACE_AFTER
from .counts import CorpusCounts
from .gold import NO_TREE, GoldSentence

# The type of each field of a `GoldSentence`, as `array` and NumPy both write it.
_COLUMNS = {
    "texts": "i",
    "flags": "B",
    "heads": "i",
    "head_is_known": "B",
    "start_is_known": "B",
    "labels": "H",
    "tags": "i",
    "entities": "H",
}


class GoldBatch(NamedTuple):
    """Runs of sentences in a model's rows and classes. From `features` on, a row is a word."""

    bounds: numpy.ndarray  # run i of consecutive sentences has the words bounds[i]:bounds[i + 1]
    lengths: numpy.ndarray  # of the sentences
    features: numpy.ndarray  # as in the engine's `Words`
    flags: numpy.ndarray
    heads: numpy.ndarray  # as in `GoldSentence`
    head_is_known: numpy.ndarray
    start_is_known: numpy.ndarray
    labels: numpy.ndarray  # 1 + the label's class, or 0
    targets: dict[str, numpy.ndarray]  # masks of the right classes, by `Head.target`
    outside_tags: Sequence[str] = ()  # for a model that reads another component's tags
    tokens: numpy.ndarray | None = None  # as in the model's `Inputs`, for a tok2vec
    docs: Any = None  # which those tokens are counted through

    def teaching_only(self, target: str) -> "GoldBatch":
        """With no trees, and no other answers of `targets`."""
        targets = {name: masks & (name == target) for name, masks in self.targets.items()}
        return self._replace(heads=numpy.full_like(self.heads, NO_TREE), targets=targets)

    @property
    def firsts(self) -> numpy.ndarray:
        """Each sentence's first word."""
        return numpy.cumsum(self.lengths) - self.lengths


class _Numbering(dict[Any, int]):
    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class PackedCorpus:
    """It needs no model, so it can be counted to choose one's inventory."""

    def __init__(self, sentences: Iterable[GoldSentence] = ()) -> None:
        self.columns = {name: array(kind) for name, kind in _COLUMNS.items()}
        # The columns that hold strings hold each one's number instead.
        self.numberings = {name: _Numbering() for name in ("texts", "labels", "tags", "entities")}
        self.bounds = array("q", [0])
        for sentence in sentences:
            self.add(sentence)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def n_words(self) -> int:
        return self.bounds[-1]

    def add(self, sentence: GoldSentence, source: int = 0) -> None:
        """Each source may mark its own types of entity."""
        sentence = sentence._replace(entities=[(name, source) for name in sentence.entities])  # type: ignore[misc]
        for name, column in self.columns.items():
            values = getattr(sentence, name)
            if name in self.numberings:
                column.extend(map(self.numberings[name].__getitem__, values))
            else:
                column.frombytes(values.astype(column.typecode, copy=False).tobytes())
        self.bounds.append(self.n_words + len(sentence.texts))

    def column(self, name: str) -> numpy.ndarray:
        return numpy.frombuffer(self.columns[name], _COLUMNS[name])

    def counts(self, is_used: numpy.ndarray | None = None) -> CorpusCounts:
        """Of the sentences in the mask, or of all."""
        is_used = numpy.ones(len(self), bool) if is_used is None else is_used
        words = is_used.repeat(numpy.diff(self.bounds))

        def count(name: str) -> Counter:
            found = numpy.bincount(self.column(name)[words], minlength=len(self.numberings[name]))
            return +Counter(dict(zip(self.numberings[name], found.tolist(), strict=True)))

        counts = CorpusCounts(count("texts"), count("labels"), n_sentences=int(is_used.sum()))
        counts.n_unknown_heads = int((self.column("head_is_known")[words] == 0).sum())
        del counts.labels[None]  # type: ignore[arg-type]
        for (tag, case), number in count("tags").items():
            if any(tag):
                counts.tags[tag] += number
                if case is not None:
                    counts.cased_tags[tag, case] = number
        for (name, _), number in count("entities").items():
            if name and name[0] in "BU":
                counts.entities[name[2:]] += number
        return counts

    def features(self, speller: Speller) -> numpy.ndarray:
        """The engine's features for each number in the column of texts."""
        features = list(map(speller.features, self.numberings["texts"]))
        return numpy.array(features, "int32").reshape(-1, N_FEATURES)

    def runs(self, sentences: numpy.ndarray, max_sentences: int) -> numpy.ndarray:
        """The first word and the end of each run of neighbours among these sentence numbers."""
        places, bounds = numpy.arange(len(sentences)), numpy.array(self.bounds)
        follows_gap = numpy.diff(sentences, prepend=-2) > 1
        since_gap = places - numpy.maximum.accumulate(places * follows_gap)
        firsts = numpy.flatnonzero(since_gap % max_sentences == 0)
        lasts = numpy.append(firsts, len(sentences))[1:] - 1
        return numpy.stack([bounds[sentences[firsts]], bounds[sentences[lasts] + 1]], 1)


def shuffled(runs: numpy.ndarray) -> Iterator[range]:
    """The runs without end, in a new order for each pass."""
    while True:
        for first, end in numpy.random.permutation(runs):
            yield range(first, end)


class EncodedCorpus:
    """A packed corpus with one model's rows and classes for each of its numbers."""

    def __init__(
        self,
        corpus: PackedCorpus,
        features: numpy.ndarray,
        label_rows: numpy.ndarray,
        targets: dict[str, numpy.ndarray],
    ) -> None:
        """Each of `targets` has a row of masks for each number in the column of that name."""
        self.columns = {name: corpus.column(name) for name in _COLUMNS}
        self.features, self.label_rows, self.targets = features, label_rows, targets
        self.is_first = numpy.zeros(corpus.n_words, bool)
        self.is_first[corpus.bounds[:-1]] = True

    def batch(self, runs: Sequence[range]) -> GoldBatch:
        words = numpy.concatenate([numpy.arange(run.start, run.stop) for run in runs])
        bounds = numpy.cumsum([0, *map(len, runs)])
        found = {name: column[words] for name, column in self.columns.items()}
        found["flags"][bounds[:-1]] |= OPENS_PARAGRAPH
        found["flags"][bounds[1:] - 1] |= SPACE_AFTER
        return GoldBatch(
            bounds=bounds,
            lengths=numpy.diff(numpy.flatnonzero(self.is_first[words]), append=len(words)),
            features=self.features[found["texts"]],
            flags=found["flags"],
            heads=found["heads"],
            head_is_known=found["head_is_known"].view(bool),
            start_is_known=found["start_is_known"].view(bool),
            labels=self.label_rows[found["labels"]],
            targets={name: masks[found[name]] for name, masks in self.targets.items()},
        )
