"""Words as they might have been spelled: unknown to the model, or in another case."""

import re

import numpy

from ..runtime.text.words import SHAPE, WORD
from ..storage.inventory import Inventory
from ..storage.settings import WordSettings

# The shares of sentences that are read as ALL CAPS and as all lower case.
UPPER_CASE_RATE, LOWER_CASE_RATE = 0.02, 0.03


class SpellingNoise:
    def __init__(self, inventory: Inventory, settings: WordSettings) -> None:
        alpha = settings.dropout_alpha
        by_count = alpha / (alpha + numpy.maximum(inventory.word_counts, 1))
        self.drop_rates = numpy.maximum(by_count, settings.dropout_floor)
        self.upper_shapes, self.lower_shapes = recased(inventory, "X"), recased(inventory, "x")

    def __call__(self, features: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
        """Changes the features of sentences of these lengths in place."""
        rows, shapes = features[:, WORD], features[:, SHAPE]
        rows[numpy.random.random(len(rows)) < self.drop_rates[rows]] = 0
        draws = numpy.repeat(numpy.random.random(len(lengths)), lengths)
        shapes[:] = numpy.where(draws < UPPER_CASE_RATE, self.upper_shapes[shapes], shapes)
        shapes[:] = numpy.where(1 - draws < LOWER_CASE_RATE, self.lower_shapes[shapes], shapes)
        return features


def recased(inventory: Inventory, letter: str) -> numpy.ndarray:
    """For each shape's row, that of the shape with `letter`, "X" or "x", for all its letters."""

    def recase(run: re.Match) -> str:
        return letter * min(len(run[0]), 2)

    rows = inventory.affix_rows
    return numpy.array(
        [
            rows.get(re.sub("[Xx]+", recase, key), 0) if key.startswith("#") else 0
            for key in inventory.affixes
        ]
    )
