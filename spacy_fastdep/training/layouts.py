"""Sentences laid out as people type them: on lines, under headings and in lists.

Treebanks keep none of that, so it is drawn afresh for each batch. Nothing here is of one language.
"""

from typing import NamedTuple

import numpy
from numpy.random import randint, random

from ..runtime.text.vocabulary import speller_of
from ..runtime.text.words import ENDS_LINE, OPENS_PARAGRAPH, SHAPE, SPACE_AFTER, WORD
from ..storage.inventory import Inventory
from .noise import recased

# Shares of the sentences: those that become headings, and those that become items of lists.
HEADING_RATE, ITEM_RATE = 0.03, 0.07
# Shares of the sentences that end a line, with and without a final mark, and that lose their space.
LINE_RATE, BARE_LINE_RATE, TIGHT_RATE = 0.1, 0.2, 0.03
# The share of the paragraphs that have only a line break before them.
LINE_PARAGRAPH_RATE = 0.25
# The share of the spaces inside sentences that become line breaks, which wrapping.pxd has missed.
WRAP_RATE = 0.003
# In words. A shorter line at the top of a paragraph is a heading.
SHORTEST_WRAPPED_LINE = 4
ITEMS_A_LIST = 4

_STOPS, _OTHER_ENDS = ".。।۔", "?!？！\"')"
# A style of list has one form of label, and these values. A label's words are parted by "|".
_NUMBERS, _LETTERS = [str(n) for n in (*range(1, 10), 1, 2, 3, 10, 11, 12, 20)], [*"abcdefabcd"]
_OUTLINES = [*"ABCD", "I", "II", "III", "IV"], ["i", "ii", "iii", "iv", "v", "vi"]
_BULLETS = "-----***•••–—+·◦▪●>"
_STYLES = [
    *(("{}", [bullet]) for bullet in _BULLETS),
    *((form, _NUMBERS) for form in ["{}|.", "{}|.", "{}."] * 3 + ["{}|)", "(|{}|)"] * 2),
    *((form, _NUMBERS) for form in ["{}.1", "{}.1|.", "{})"]),
    *((form, _LETTERS) for form in ["{}|)", "{}|)", "(|{}|)", "{}|.", "{}.", "{})"]),
    *((form, values) for form in ["{}|.", "{}.", "{}|)", "(|{}|)"] for values in _OUTLINES),
]


class RunningText(NamedTuple):
    """Each field has a row a word. Unless the first word opens a paragraph, it follows the last."""

    features: numpy.ndarray  # as in the engine's `Words`
    flags: numpy.ndarray
    is_start: numpy.ndarray
    start_is_known: numpy.ndarray

    def take(self, words: numpy.ndarray | slice) -> "RunningText":
        return RunningText(*(column[words] for column in self))


class Layouts:
    def __init__(self, inventory: Inventory) -> None:
        spell = speller_of(inventory).features

        def is_among(marks: str) -> numpy.ndarray:
            return numpy.array([word != "" and word[-1] in marks for word in inventory.words])

        self.is_stop = is_among(_STOPS) & numpy.array([len(word) == 1 for word in inventory.words])
        self.is_ending = is_among(_STOPS + _OTHER_ENDS)
        self.is_bullet = numpy.isin(inventory.words, [*_BULLETS])
        self.upper_shapes, self.lower_shapes = recased(inventory, "X"), recased(inventory, "x")
        self.labels = [
            [numpy.array(list(map(spell, form.format(one).split("|"))), "int32") for one in values]
            for form, values in _STYLES
        ]

    def __call__(self, text: RunningText) -> RunningText:
        """`text` is whole sentences, and is left as it is."""
        text = RunningText(*(column.copy() for column in text))
        features, flags, is_start, is_known = text
        firsts = numpy.flatnonzero(is_start)
        lasts, n = numpy.append(firsts[1:], len(flags)) - 1, len(firsts)
        # Only a sentence with two sure ends is changed.
        is_sure = is_known[firsts] & numpy.roll(is_known[firsts], -1)
        lists = (numpy.arange(n) + randint(ITEMS_A_LIST)) // ITEMS_A_LIST
        is_item = is_sure & (random(n + 1) < ITEM_RATE)[lists]
        is_heading = is_sure & ~is_item & (random(n) < HEADING_RATE)
        loses_stop = is_heading | is_item & (random(n + 1) < 0.4)[lists]
        loses_stop &= self.is_stop[features[lasts, WORD]] & (lasts > firsts)
        is_bare = loses_stop | ~self.is_ending[features[lasts, WORD]]

        # Some lists run on in one line, and then their items end in a mark.
        is_on_own_line = is_item & (is_bare | (random(n + 1) < 0.75)[lists])
        ends_line = random(n) < numpy.where(is_bare, BARE_LINE_RATE, LINE_RATE)
        ends_line |= is_heading | is_on_own_line | numpy.roll(is_on_own_line | is_heading, -1)
        ends_line |= numpy.roll(is_item, -1) & is_bare
        followers = numpy.roll(firsts, -1)
        ends_paragraph = flags[followers] & OPENS_PARAGRAPH > 0
        ends_line = numpy.where(ends_paragraph, random(n) < LINE_PARAGRAPH_RATE, ends_line)
        ends_line &= is_known[followers]
        is_tight = is_sure & ~(is_bare | ends_line | ends_paragraph | numpy.roll(is_item, -1))
        is_tight &= random(n) < TIGHT_RATE

        is_wrapped = (random(len(flags)) < WRAP_RATE) & (flags & SPACE_AFTER > 0)
        is_wrapped &= ~numpy.roll(self.is_bullet[features[:, WORD]], -1)
        is_wrapped[lasts] = False
        for early in range(SHORTEST_WRAPPED_LINE - 1):
            is_wrapped &= ~numpy.roll(flags & OPENS_PARAGRAPH > 0, early)
        flags[is_wrapped] |= ENDS_LINE
        flags[(lasts - loses_stop)[ends_line | loses_stop]] |= SPACE_AFTER
        flags[(lasts - loses_stop)[ends_line]] |= ENDS_LINE
        flags[followers[ends_line]] &= 0xFF ^ OPENS_PARAGRAPH
        flags[lasts[is_tight]] &= 0xFF ^ (SPACE_AFTER | ENDS_LINE)
        is_shouted = ((is_heading | is_bare & ends_line) & (random(n) < 0.15))[
            is_start.cumsum() - 1
        ]
        features[is_shouted, SHAPE] = self.upper_shapes[features[is_shouted, SHAPE]]
        lowered = firsts[is_item & is_on_own_line & (random(n + 1) < 0.25)[lists]]
        features[lowered, SHAPE] = self.lower_shapes[features[lowered, SHAPE]]

        copies = numpy.ones(len(flags), int)
        copies[lasts[loses_stop]] = 0
        styles = [self.labels[style] for style in randint(len(self.labels), size=lists[-1] + 1)]
        labels = {
            first: styles[number][randint(len(styles[number]))]
            for first, number in zip(firsts[is_item], lists[is_item], strict=True)
        }
        return _with_labels(text, copies, labels)


def _with_labels(
    text: RunningText, copies: numpy.ndarray, labels: dict[int, numpy.ndarray]
) -> RunningText:
    """Without the words that have no copies, and with each label's words before its own word."""
    for first, label in labels.items():
        copies[first] += len(label)
    text, places = text.take(numpy.arange(len(copies)).repeat(copies)), copies.cumsum() - copies
    for first, label in labels.items():
        start, word = places[first], places[first] + len(label)
        opens = text.flags[start] & OPENS_PARAGRAPH
        text.features[start:word], text.is_start[start + 1 : word + 1] = label, False
        text.flags[start:word] = 0
        text.flags[word] ^= opens
        text.flags[start] |= opens
        text.flags[word - 1] |= SPACE_AFTER
    return text
