"""Synthetic examples of what the text to be parsed will hold, and a treebank may lack."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, pairwise, product
from string import ascii_uppercase, digits
from typing import TypeVar

from .texts import GoldToken, Text, is_unspaced

# A treebank with fewer examples of something than this is given three times as many.
MIN_EXAMPLES = 20
_MARKS = [("", mark) for mark in ".,?!:;"] + [("(", ")"), ("[", "]"), ('"', '"')]
# The pattern that finds a treebank's own examples, and the shapes of ours: 0 is any digit, and A
# any capital.
_SHAPES = {
    r"\d+[.,]\d+": ["0.0", "00.00", "0,000", "00,0", "00:00"],
    r"\d+": ["0", "00", "0000"],
    r"\d+\.\d+\.\d[\d.]*": ["0.0.0", "0.00.0", "00.00.0000", "000.000.0.00"],
    r"[A-Z]+\d+[A-Z][A-Z\d]*": ["A0A", "A00A", "AA00A", "A000AA", "A0A0", "AA0A00"],
}
# Marks that end a quoted sentence, and those that close the quotation.
_ENDINGS, _WIDE_ENDINGS, _MIN_ENDINGS = (".,?!", '")'), ("。？！", "」』）"), 4
Item = TypeVar("Item")


class _Generator:
    def __init__(self, tokens: Sequence[GoldToken]) -> None:
        self.chance = random.Random(0)
        self.counts = Counter(token.form for token in tokens)
        self.words = [
            token._replace(space_after=True)
            for token in tokens
            if token.form.isalnum() and not self.counts[token.form + "."]
        ]

    def pick(self, items: Sequence[Item]) -> Item:
        # Of `random`'s methods, only this one gives the same numbers in every Python.
        return items[int(self.chance.random() * len(items))]

    def shaped(self, shape: str) -> GoldToken:
        choices = {"0": digits, "A": ascii_uppercase}
        return GoldToken("".join(self.pick(choices.get(one, one)) for one in shape), True)

    def word(self) -> GoldToken:
        return self.pick(self.words)

    def maybe_a_word(self, chance: float) -> Text:
        word = self.word()
        return [word] if self.chance.random() < chance else []

    def marked(self, phrase: Text, opener: str, closer: str) -> Text:
        text = [GoldToken(opener, False)] if opener else []
        text += self.maybe_a_word(0.7)
        text += [*phrase[:-1], phrase[-1]._replace(space_after=False), GoldToken(closer, True)]
        if opener and self.chance.random() < 0.4:
            text[-1:] = GoldToken(closer, False), GoldToken(self.pick(".,"), True)
        return text + self.maybe_a_word(0.5)

    def in_context(self, phrase: Text) -> Text:
        if self.chance.random() < 0.5:
            return [self.word(), *phrase, self.word()]
        return self.marked(phrase, *self.pick(_MARKS))

    def abbreviated(self, form: str) -> Iterator[Text]:
        token, word = GoldToken(form, True), self.word().form
        for following in word.lower(), word.title(), "2", "(":
            yield [self.word(), token, GoldToken(following, True)]
        yield self.marked([token], *self.pick([("", ","), ("(", ")"), ("", ";")]))


def synthetic_texts(
    tokens: Sequence[GoldToken], abbreviations: Sequence[str], phrases: Sequence[Text]
) -> Iterator[Text]:
    """Transcripts of speech, for one, have no punctuation or figures."""
    generator = _Generator(tokens)
    if not generator.words:
        return
    counts, n_examples = generator.counts, 3 * MIN_EXAMPLES
    for marks in _MARKS:
        if counts[marks[1]] < MIN_EXAMPLES:
            yield from (generator.marked([generator.word()], *marks) for _ in range(n_examples))
    yield from map(generator.in_context, phrases)
    pairs = Counter(one.form + after.form for one, after in pairwise(tokens) if not one.space_after)
    for stop, closer in product(*(_WIDE_ENDINGS if is_unspaced(tokens) else _ENDINGS)):
        if not counts[stop + closer] and pairs[stop + closer] < _MIN_ENDINGS:
            for _ in range(_MIN_ENDINGS):
                yield generator.marked(
                    [generator.word()._replace(space_after=False), GoldToken(stop, False)],
                    "",
                    closer,
                )
    if is_unspaced(tokens):
        return
    for pattern, shapes in _SHAPES.items():
        if sum(map(bool, map(re.compile(pattern).fullmatch, counts))) < MIN_EXAMPLES:
            for shape in islice(cycle(shapes), n_examples):
                yield generator.in_context([generator.shaped(shape)])
    cut = Counter(one.form + "." for one, after in pairwise(tokens) if after.form == ".")
    for form in abbreviations:
        # The treebank knows better about a word that it often ends a sentence with.
        if cut[form] <= counts[form] + 1:
            yield from generator.abbreviated(form)
