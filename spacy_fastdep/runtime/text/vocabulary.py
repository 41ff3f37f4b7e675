"""An inventory's words as rows of a model's tables."""

from collections.abc import Sequence

import numpy

from ...storage.inventory import Inventory
from .speller import Speller


def speller_of(inventory: Inventory) -> Speller:
    return Speller(inventory.word_rows, inventory.affix_rows)


def known_affixes(inventory: Inventory, rows: Sequence[int]) -> numpy.ndarray:
    """The affix rows of some known words. The unknown word has none."""
    words = tuple(inventory.words[row] for row in rows)
    table = Speller({}, inventory.affix_rows).affix_table(words)
    table[numpy.equal(rows, 0)] = 0
    return table
