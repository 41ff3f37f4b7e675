"""Where a sentence surely starts and surely doesn't, by rules that suit any language."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from unicodedata import category

import numpy

from ...formats.conllu.sentence import Sentence
from ...runtime.text.words import SPACE_AFTER
from ..gold import GoldSentence
from ..tokenizer.texts import GoldToken, Text
from .statistics import QUOTES, TextStatistics

_STOPS, _WIDE_STOPS = frozenset(".!?؟।۔"), frozenset("。！？")
_NEVER_FIRST = frozenset(",;:،、，") | _STOPS | _WIDE_STOPS
# In tokens: enough to see a word, its stop and some closing marks.
_LOOK = 4
# One sentence in so many has its quotes in each of the other styles.
_REQUOTED_INTERVAL = 8


class Boundaries:
    def __init__(
        self, text: TextStatistics | None = None, abbreviations: Iterable[str] = ()
    ) -> None:
        self.text = text or TextStatistics()
        self.abbreviations = {*abbreviations, *self.text.abbreviations}
        self.digest = f"{self.text.digest}{sorted(self.abbreviations)}"

    def verdicts(self, tokens: Text) -> list[bool | None]:
        """Whether each token starts a sentence. None unless the punctuation settles it."""
        sides = [
            None if token.form[0].isalnum() else self._side(tokens, n)
            for n, token in enumerate(tokens)
        ]
        found: list[bool | None] = [None]
        letters = (one.form[0] for one in tokens if one.form[0].isalpha())
        has_capitals = next(letters, "").isupper()
        for place, (before, token) in enumerate(pairwise(tokens), 1):
            if sides[place - 1] or sides[place] is False or token.form in _NEVER_FIRST:
                found.append(False)
            elif before.form in ":：" and sides[place]:
                # A quotation belongs to the sentence that introduces it.
                found.append(False)
            elif before.form[-1].isalnum():
                found.append(None)
            else:
                last = place - 1
                while last and sides[last] is False:
                    last -= 1
                ahead = (one.form for one in tokens[place : place + _LOOK] if one.form[0].isalnum())
                word = tokens[last - 1].form if last else ""
                following = next(ahead, "")
                verdict = self._after(word, tokens[last], last + 1 < place, following)
                # Someone who starts one sentence with a capital would start the next so too.
                goes_on = has_capitals and following[:1].islower() and tokens[last].form in "?!…"
                found.append(False if goes_on else verdict)
        return found

    def _side(self, tokens: Text, place: int) -> bool | None:
        """True for a mark that opens, and False for one that closes."""
        mark = tokens[place].form
        if mark in self.text.quote_sides:
            return self.text.quote_sides[mark]
        if len(mark) == 1 and category(mark) in ("Ps", "Pe"):
            return category(mark) == "Ps"
        if mark in QUOTES or mark in "'‘’" or not mark.strip("*_"):
            is_spaced = not place or tokens[place - 1].space_after
            return is_spaced if is_spaced != tokens[place].space_after else None
        return None

    def _after(self, word: str, mark: GoldToken, is_closed: bool, following: str) -> bool | None:
        """For the gap after a word, a mark and perhaps some closing marks."""
        first, is_starter = following[:1], self.text.is_starter(following)
        if mark.form in _WIDE_STOPS and first:
            # After a quotation, a Japanese particle may go on with the sentence.
            return None if is_closed and "ぁ" <= first <= "ゖ" else True
        is_abbreviation = len(mark.form) > 1 and mark.form[-1] == "." and mark.form[-2].isalpha()
        if mark.form == "." and (f"{word}." in self.abbreviations or len(word) == 1):
            is_abbreviation = not word.isdigit()
        if is_abbreviation and not is_closed:
            stem = word if mark.form == "." else mark.form
            return None if is_starter or (first.isupper() and stem.islower()) else False
        if (
            mark.form.strip("".join(_STOPS))
            or ".." in mark.form
            or not (mark.space_after or is_closed)
        ):
            return None
        if first.islower():
            return False if is_closed else None
        # An ordinal may have a stop, and a speaker's name may follow a quoted question.
        is_doubtful = (mark.form == "." and word.isdigit()) or (is_closed and mark.form != ".")
        is_capital = first.isalpha() and not first.islower()
        return True if is_capital and (is_starter or not is_doubtful) and len(word) > 1 else None

    def resplit(self, guessed: Sequence[Text]) -> list[Text]:
        """A passage's sentences, as guessed wherever the rules are unsure. Each has a word."""
        tokens = [token for own in guessed for token in own]
        guesses = [not place for own in guessed for place in range(len(own))]
        words = [n for n, token in enumerate(tokens) if any(map(str.isalnum, token.form))]
        sentences: list[Text] = [[]]
        has_word, is_word = False, set(words)
        for place, verdict in enumerate(self.verdicts(tokens) if words else ()):
            if (guesses[place] if verdict is None else verdict) and has_word and place <= words[-1]:
                sentences.append([])
                has_word = False
            # A passage may have been cut from its paragraph just before a closing mark.
            if sentences[0] or self._side(tokens, place) is not False or place in is_word:
                sentences[-1].append(tokens[place])
            has_word |= place in is_word
        return sentences if words else []

    def confirmed(self, sentence: Sentence, before: Sentence | None) -> numpy.ndarray:
        """For each word of a model's sentence, whether it is surely right to start there or not."""
        earlier = (
            [GoldToken(one.form, one.space_after) for one in before.tokens()][-_LOOK:]
            if before
            else []
        )
        own = list(sentence.tokens())
        tokens = [GoldToken(one.form, one.space_after) for one in own]
        first, *verdicts = self.verdicts([*earlier, *tokens])[len(earlier) :]
        # Where a sentence is written with a stop, no other is likely to start without one.
        has_stop = any(one.form in _STOPS or one.form in _WIDE_STOPS for one in tokens[-2:])
        known = [first is True]
        for (previous, token), verdict in zip(pairwise(tokens), verdicts, strict=True):
            is_plain = previous.form[-1].isalnum() or previous.form == ","
            is_plain = is_plain and has_stop and not self.text.is_starter(token.form)
            is_plain = is_plain or (has_stop and previous.form in (":", ";"))
            known.append(verdict is False or (verdict is None and is_plain))
        return numpy.repeat(known, [len(one.words) for one in own])

    def requoted(self, sentence: GoldSentence, number: int) -> GoldSentence:
        """Now and then with no spaces inside its quotes, or with straight ones."""
        style, sides = number % _REQUOTED_INTERVAL, self.text.quote_sides
        if style > 1 or sides.keys().isdisjoint(sentence.texts):
            return sentence
        texts, flags = list(sentence.texts), sentence.flags.copy()
        for place, text in enumerate(texts):
            if text in sides and (sides[text] or place):
                flags[place if sides[text] else place - 1] &= 0xFF ^ SPACE_AFTER
                texts[place] = '"' if style else text
        return sentence._replace(texts=texts, flags=flags)
