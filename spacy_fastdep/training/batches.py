"""Gold sentences as training batches: the model's inputs with noise, and the right answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from ..model.arrays import Inputs, SpacedWords, schedule
from ..runtime.text.words import OPENS_PARAGRAPH, SHAPE, SPACE_AFTER, WORD, spacings
from ..storage.inventory import Inventory
from ..storage.settings import Settings, WindowSettings
from ..transitions.slots import Action
from .classes import Classes
from .corpus import GoldBatch
from .layouts import Layouts, RunningText
from .noise import SpellingNoise
from .oracles import DynamicOracle, StaticOracle, decide

# The share of runs that are read as tokenised text, with a space after every word.
SPACED_RATE = 0.2
# The share of runs that go on from the one before, so that one-sentence Docs teach splitting.
JOINED_RATE = 0.8


class Batch(NamedTuple):
    inputs: Inputs
    targets: dict[str, numpy.ndarray]  # masks of the right classes
    legal_actions: numpy.ndarray


class BatchMaker:
    def __init__(self, inventory: Inventory, settings: Settings) -> None:
        self.inventory, self.settings = inventory, settings
        self.classes = Classes(inventory)
        self.class_rows = numpy.array(list(map(self.classes.label_row, inventory.labels)))
        self.noise = SpellingNoise(inventory, settings.words)
        self.layouts = Layouts(inventory) if settings.window.line_breaks else None

    def __call__(self, gold: GoldBatch, oracle: StaticOracle | DynamicOracle) -> Batch:
        """Noise is drawn afresh each time, from NumPy's global generator, which spaCy seeds."""
        bounds, lengths = gold.bounds, gold.lengths.tolist()
        is_first = numpy.zeros(len(gold.labels), bool)
        is_first[gold.firsts] = True
        tag_rows = self._noisy_tags(gold.outside_tags) if self.settings.reads_doc_tags else None
        path = oracle.path(gold, tag_rows)
        decisions = decide(gold, path, self.settings.slots)

        features = self.noise(gold.features, gold.lengths)
        is_spaced = (numpy.random.random(len(bounds) - 1) < SPACED_RATE).repeat(numpy.diff(bounds))
        flags = gold.flags | (is_spaced * SPACE_AFTER).astype("uint8")
        flags[bounds[:-1][numpy.random.random(len(bounds) - 1) < JOINED_RATE]] ^= OPENS_PARAGRAPH
        text = RunningText(features, flags, is_first, gold.start_is_known)
        text = self.layouts(text) if self.layouts else text
        start_is_taught = text.start_is_known & (text.flags & OPENS_PARAGRAPH == 0)

        legal = numpy.ones_like(decisions.right_actions)
        legal[:, Action.SHIFT] = decisions.can_shift
        inputs = word_inputs(
            self.inventory,
            features,
            spaced=spaced_words(self.inventory, self.settings.window, text, start_is_taught),
            tag_windows=windows(is_first, self.settings.window.size),
            schedule=schedule(lengths),
            slot_words=decisions.slot_words,
            labels=path.labels[:, None],
            tags=tag_rows,
            docs=gold.docs,
            tokens=gold.tokens,
        )
        targets = gold.targets | {
            "starts": numpy.stack([~text.is_start, text.is_start], 1)[start_is_taught],
            "actions": decisions.right_actions,
            "labels": decisions.right_labels[:, None] == self.class_rows,
        }
        batch = Batch(inputs, targets, legal)
        return _combined(batch) if self.settings.classifier.output == "combined" else batch

    def _noisy_tags(self, tags: Sequence[str]) -> numpy.ndarray:
        row_of = self.inventory.outside_tag_rows(self.settings.tags.source)
        rows = [row_of.get(tag, 0) for tag in tags]
        wrong = numpy.random.choice([0, *row_of.values()], len(rows))
        is_wrong = numpy.random.random(len(rows)) < self.settings.tags.noise
        return numpy.where(is_wrong, wrong, rows).astype("int32")[:, None]


def word_inputs(inventory: Inventory, features: numpy.ndarray, **others: Any) -> Inputs:
    """The engine's features in the form that the model reads."""
    return Inputs(
        words=features[:, [WORD]],
        trained_words=inventory.trained_rows[features[:, [WORD]]],
        affixes=numpy.ascontiguousarray(features[:, SHAPE:]),
        **others,
    )


def spaced_words(
    inventory: Inventory, settings: WindowSettings, text: RunningText, scored: numpy.ndarray | slice
) -> SpacedWords:
    """The segmenter's inputs, for the words that are `scored`."""
    return SpacedWords(
        trained_words=inventory.trained_rows[text.features[:, [WORD]]],
        affixes=numpy.ascontiguousarray(text.features[:, SHAPE:]),
        spaces=numpy.minimum(spacings(text.flags), settings.n_spacings - 1)[:, None],
        windows=windows(text.flags & OPENS_PARAGRAPH > 0, settings.segmenter_places)[scored],
    )


def _combined(batch: Batch) -> Batch:
    """The same answers for one softmax over transitions. An unknown label allows every label."""
    targets = dict(batch.targets)
    labels = targets.pop("labels")
    labels = labels | ~labels.any(axis=1, keepdims=True)
    repeats = [1, labels.shape[1], labels.shape[1]]
    targets["actions"] = targets["actions"].repeat(repeats, axis=1)
    targets["actions"][:, 1:] &= numpy.tile(labels, 2)
    return Batch(batch.inputs, targets, batch.legal_actions.repeat(repeats, axis=1))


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
