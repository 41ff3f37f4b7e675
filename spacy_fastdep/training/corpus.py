"""Parsed sentences held in 17 bytes a word, and handed out as lessons."""

from array import array
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

import numpy

from ..engine.arrays import N_FEATURES, OPENS_PARAGRAPH, SPACE_AFTER
from ..formats.conllu.sentence import Sentence
from ..parser.inventory import Inventory
from ..pipeline.docs.conllu import arcs_of, tag_pairs, words_and_spaces
from ..pipeline.docs.reader import spelling_features
from ..transitions.partial import UNKNOWN
from .counts import CorpusCounts
from .examples import Classes, Lesson, tree_columns
from .gold import gold_sentence

# Each column's type, as `array` and NumPy both write it.
_COLUMNS = {
    "texts": "i",
    "labels": "H",
    "tags": "i",
    "spaces": "B",
    "heads": "i",
    "head_is_known": "B",
    "start_is_known": "B",
}


class _Numbering(dict[Any, int]):
    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class PackedCorpus:
    def __init__(self) -> None:
        self.columns = {name: array(kind) for name, kind in _COLUMNS.items()}
        self.numberings = {name: _Numbering() for name in ("texts", "labels", "tags")}
        self.bounds = array("q", [0])

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def n_words(self) -> int:
        return self.bounds[-1]

    def add(self, sentence: Sentence, teaches_starts: bool) -> None:
        texts, spaces = words_and_spaces(sentence)
        heads, relations = arcs_of(sentence)
        heads_array = numpy.array([UNKNOWN if head is None else head for head in heads], "int32")
        gold = gold_sentence(
            heads_array, relations, tag_pairs(sentence), numpy.full(len(texts), teaches_starts)
        )
        for name, values in [("texts", texts), ("labels", gold.labels), ("tags", gold.tags)]:
            self.columns[name].extend(map(self.numberings[name].__getitem__, values))  # type: ignore[call-overload]
        self.columns["spaces"].extend(spaces)
        names = "heads", "head_is_known", "start_is_known"
        for name, column in zip(names, tree_columns(gold), strict=True):
            self.columns[name].frombytes(column.tobytes())
        self.bounds.append(self.n_words + len(texts))

    def column(self, name: str) -> numpy.ndarray:
        return numpy.frombuffer(self.columns[name], _COLUMNS[name])

    def census(self, is_used: numpy.ndarray) -> CorpusCounts:
        """Of the sentences in the mask."""
        words = is_used.repeat(numpy.diff(self.bounds))

        def counts(name: str) -> Counter:
            found = numpy.bincount(self.column(name)[words], minlength=len(self.numberings[name]))
            return +Counter(dict(zip(self.numberings[name], found.tolist(), strict=True)))

        census = CorpusCounts(counts("texts"), counts("labels"), counts("tags"), int(is_used.sum()))
        del census.labels[None], census.tags["", ""]  # type: ignore[index]
        census.n_lifted_arcs = sum(count for (_, sought), count in census.labels.items() if sought)
        return census


class Lessons:
    """A packed corpus in one model's rows and classes. `census` is of the sentences in use."""

    def __init__(self, corpus: PackedCorpus, census: CorpusCounts, inventory: Inventory) -> None:
        self.columns = {name: corpus.column(name) for name in _COLUMNS}
        self.bounds = numpy.array(corpus.bounds)
        self.is_first = numpy.zeros(corpus.n_words, bool)
        self.is_first[self.bounds[:-1]] = True
        texts, labels, tags = corpus.numberings.values()
        rows = inventory.word_rows, inventory.affix_rows
        self.features = numpy.empty((len(texts), N_FEATURES), "int32")
        for text, number in texts.items():
            self.features[number] = spelling_features(text, *rows)
        classes = Classes(inventory)
        self.label_rows = numpy.array(
            [classes.label_row(label if label in census.labels else None) for label in labels],
            "int32",
        )
        self.tag_masks = numpy.array(
            [classes.tag_mask(tag if tag in census.tags else ("", "")) for tag in tags]
        )

    def runs(self, sentences: numpy.ndarray, max_sentences: int) -> numpy.ndarray:
        """The first word and the end of each run of neighbours among these sentence numbers."""
        places = numpy.arange(len(sentences))
        follows_gap = numpy.diff(sentences, prepend=-2) > 1
        since_gap = places - numpy.maximum.accumulate(places * follows_gap)
        firsts = numpy.flatnonzero(since_gap % max_sentences == 0)
        lasts = numpy.append(firsts, len(sentences))[1:] - 1
        return numpy.stack([self.bounds[sentences[firsts]], self.bounds[sentences[lasts] + 1]], 1)

    def lesson(self, runs: Sequence[range]) -> Lesson:
        words = numpy.concatenate([numpy.arange(run.start, run.stop) for run in runs])
        bounds = numpy.cumsum([0, *map(len, runs)])
        found = {name: column[words] for name, column in self.columns.items()}
        flags = found["spaces"] * SPACE_AFTER
        for first, end in pairwise(bounds):
            flags[first] |= OPENS_PARAGRAPH
            flags[end - 1] |= SPACE_AFTER
        return Lesson(
            bounds=bounds,
            lengths=numpy.diff(numpy.flatnonzero(self.is_first[words]), append=len(words)),
            features=self.features[found["texts"]],
            flags=flags,
            heads=found["heads"],
            head_is_known=found["head_is_known"].view(bool),
            start_is_known=found["start_is_known"].view(bool),
            labels=self.label_rows[found["labels"]],
            tags=self.tag_masks[found["tags"]],
        )
