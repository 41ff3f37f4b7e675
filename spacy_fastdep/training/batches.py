"""Examples as training batches: the model's inputs, and the right answers."""

import re
from itertools import accumulate
from typing import Any, NamedTuple

import numpy
from spacy.training import Example

from ..engine.arrays import OPENS_PARAGRAPH, SHAPE, SPACE_AFTER, WORD, Engine
from ..model.arrays import Inputs, Scores
from ..model.lstm import schedule
from ..parser.inventory import Inventory
from ..parser.settings import Settings
from ..pipeline.docs.reader import DocReader, DocWords
from ..transitions.slots import Action
from .decisions import decide, explored_path, gold_path
from .examples import Classes, Lesson, tree_columns
from .gold import aligned_tokens, outside_tags, read_gold

# The shares of sentences that are read as ALL CAPS and as all lower case.
UPPER_CASE_RATE, LOWER_CASE_RATE = 0.02, 0.03
# The share of Docs that are read as tokenised text, with a space after every word.
SPACED_RATE = 0.2
# The share of Docs that run on from the one before, so that one-sentence Docs teach splitting.
JOINED_RATE = 0.8


class Batch(NamedTuple):
    inputs: Inputs
    right: Scores
    legal_actions: numpy.ndarray


class BatchMaker:
    def __init__(self, inventory: Inventory, settings: Settings) -> None:
        self.inventory, self.settings = inventory, settings
        self.reader = DocReader(inventory.word_rows, inventory.affix_rows)
        self.classes = Classes(inventory)
        self.class_rows = numpy.array(list(map(self.classes.label_row, inventory.labels)))
        alpha = settings.words.dropout_alpha
        by_count = alpha / (alpha + numpy.maximum(inventory.word_counts, 1))
        self.drop_rates = numpy.maximum(by_count, settings.words.dropout_floor)
        self.upper_shapes, self.lower_shapes = self._recased("X"), self._recased("x")

    def __call__(self, examples: list[Example]) -> Batch | None:
        """None if there is nothing to learn."""
        docs = [example.reference for example in examples]
        words, positions, bounds = read = self.reader.read(docs)
        sentences = [
            sentence
            for doc, start, end in zip(docs, bounds, bounds[1:], strict=False)
            for sentence in read_gold(doc, positions[start:end])
        ]
        if not sentences:
            return None
        labels = [self.classes.label_row(label) for one in sentences for label in one.labels]
        tags = None
        if self.settings.predicts_tags:
            tags = numpy.array(
                [self.classes.tag_mask(*pair) for one in sentences for pair in one.cased_tags()]
            )
        heads, head_is_known, start_is_known = map(
            numpy.concatenate, zip(*map(tree_columns, sentences), strict=True)
        )
        lesson = Lesson(
            bounds=numpy.array(bounds),
            lengths=numpy.array([len(sentence.tags) for sentence in sentences]),
            features=words.features,
            flags=words.flags,
            heads=heads,
            head_is_known=head_is_known,
            start_is_known=start_is_known,
            labels=numpy.array(labels, "int32"),
            tags=tags,
        )
        return self.from_lesson(lesson, **self._outside_inputs(examples, read))

    def from_lesson(
        self, lesson: Lesson, engine: Engine | None = None, **outside_inputs: Any
    ) -> Batch | None:
        """With an `engine`, some sentences pass through its states, mistakes and all.

        Noise is drawn afresh each time, from NumPy's global generator, which spaCy seeds.
        """
        bounds, lengths = lesson.bounds, lesson.lengths.tolist()
        is_first = numpy.zeros(len(lesson.labels), bool)
        is_first[lesson.firsts] = True
        path = explored_path(lesson, engine) if engine else gold_path(lesson)
        decisions = decide(lesson, path, self.settings.slots)

        features = self._with_noise(lesson.features, lengths)
        is_spaced = (numpy.random.random(len(bounds) - 1) < SPACED_RATE).repeat(numpy.diff(bounds))
        opens = lesson.flags & OPENS_PARAGRAPH > 0
        doc_firsts = numpy.unique(bounds)[:-1]
        opens[doc_firsts] = numpy.random.random(len(doc_firsts)) >= JOINED_RATE
        start_is_taught = lesson.start_is_known & ~opens

        legal = numpy.ones_like(decisions.right_actions)
        legal[:, Action.SHIFT] = decisions.can_shift
        inputs = Inputs(
            words=features[:, [WORD]],
            trained_words=self.inventory.trained_rows[features[:, [WORD]]],
            affixes=numpy.ascontiguousarray(features[:, SHAPE:]),
            spaces=((lesson.flags & SPACE_AFTER) | is_spaced).astype("int32")[:, None],
            tag_windows=windows(is_first, self.settings.window.size),
            start_windows=windows(opens, self.settings.window.size)[start_is_taught],
            schedule=schedule(lengths),
            slot_words=decisions.slot_words,
            labels=path.labels[:, None],
            **outside_inputs,
        )
        tags = lesson.tags if self.settings.predicts_tags else None
        right = Scores(
            tags=tags,
            scaffold=tags,
            starts=numpy.stack([~is_first, is_first], 1)[start_is_taught],
            actions=decisions.right_actions,
            labels=decisions.right_labels[:, None] == self.class_rows,
        )
        teaches = any(mask is not None and mask.any() for mask in right)
        # Other components may be waiting for a listener's backward pass.
        if not teaches and self.settings.encoder.kind != "tok2vec":
            return None
        batch = Batch(inputs, right, legal)
        return _combined(batch) if self.settings.classifier.output == "combined" else batch

    def _outside_inputs(self, examples: list[Example], read: DocWords) -> dict[str, Any]:
        """What other components give the parser: tags, and Docs for a tok2vec."""
        by_doc = list(zip(examples, numpy.split(read.positions, read.bounds[1:-1]), strict=True))
        inputs: dict[str, Any] = {}
        if self.settings.reads_doc_tags:
            source = self.settings.tags.source
            row_of = self.inventory.outside_tag_rows(source)
            rows = [row_of.get(tag, 0) for pair in by_doc for tag in outside_tags(*pair, source)]
            wrong = numpy.random.choice([0, *row_of.values()], len(rows))
            is_wrong = numpy.random.random(len(rows)) < self.settings.tags.noise
            inputs["tags"] = numpy.where(is_wrong, wrong, rows).astype("int32")[:, None]
        if self.settings.encoder.kind == "tok2vec":
            inputs["docs"] = [example.predicted for example in examples]
            firsts = accumulate(map(len, inputs["docs"]), initial=0)
            tokens = [n + aligned_tokens(*pair) for n, pair in zip(firsts, by_doc, strict=False)]
            inputs["tokens"] = numpy.concatenate(tokens).astype("int32")
        return inputs

    def _with_noise(self, features: numpy.ndarray, lengths: list[int]) -> numpy.ndarray:
        rows, shapes = features[:, WORD], features[:, SHAPE]
        rows[numpy.random.random(len(rows)) < self.drop_rates[rows]] = 0
        draws = numpy.repeat(numpy.random.random(len(lengths)), lengths)
        shapes[:] = numpy.where(draws < UPPER_CASE_RATE, self.upper_shapes[shapes], shapes)
        shapes[:] = numpy.where(1 - draws < LOWER_CASE_RATE, self.lower_shapes[shapes], shapes)
        return features

    def _recased(self, letter: str) -> numpy.ndarray:
        def recase(run: re.Match) -> str:
            return letter * min(len(run[0]), 2)

        rows = self.inventory.affix_rows
        return numpy.array(
            [
                rows.get(re.sub("[Xx]+", recase, key), 0) if key.startswith("#") else 0
                for key in self.inventory.affixes
            ]
        )


def _combined(batch: Batch) -> Batch:
    """The same answers for one softmax over transitions. An unknown label allows every label."""
    right = batch.right
    labels = right.labels | ~right.labels.any(axis=1, keepdims=True)
    repeats = [1, labels.shape[1], labels.shape[1]]
    transitions = right.actions.repeat(repeats, axis=1)
    transitions[:, 1:] &= numpy.tile(labels, 2)
    legal = batch.legal_actions.repeat(repeats, axis=1)
    return Batch(batch.inputs, right._replace(actions=transitions, labels=None), legal)


def windows(opens: numpy.ndarray, size: int) -> numpy.ndarray:
    """Each word's neighbours, or -1 beyond a word that `opens` a new stretch.

    Unless the first word opens one, the last word runs on into it.
    """
    length = len(opens)
    turns, neighbours = numpy.divmod(
        numpy.arange(length)[:, None] + numpy.arange(size) - size // 2, length
    )
    stretches = numpy.cumsum(opens)
    is_near = stretches[neighbours] + turns * stretches[-1] == stretches[:, None]
    return numpy.where(is_near, neighbours, -1).astype("int32")
