"""Counts of plain text: its words, its abbreviations and its quotation marks."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import regex

_WORD = regex.compile(r"[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*")
_INSIDE_SENTENCE = regex.compile(r"(?<=[\p{Ll},] )\p{L}[\p{L}\p{M}]*")
_WITH_STOP = regex.compile(r"(?<![\w.'-])(\p{L}{1,7})\.(?!\.|\w)(?=\s?(\w+|[,;:)])?)")
QUOTES = '"«»“”„'
_QUOTE = regex.compile(f"[{QUOTES}]")
# An abbreviation has its stop this often, and its sentence then goes on this often.
MIN_COUNT, STOP_SHARE, GOING_ON_SHARE = 4, 0.8, 0.7
# A mark opens quotations if it is so often a passage's first, and closes them if so seldom.
OPENER_SHARE, CLOSER_SHARE = 0.7, 0.3


class TextStatistics:
    def __init__(self, passages: Sequence[str] = ()) -> None:
        self._passages, self._text = passages, "\n\n".join(passages).replace("’", "'")
        self.digest = hashlib.sha256(self._text.encode()).hexdigest()

    @cached_property
    def words(self) -> Counter[str]:
        """In lower case, with their inner apostrophes."""
        return Counter(_WORD.findall(self._text.lower()))

    @cached_property
    def compounds(self) -> list[str]:
        """Words that have a hyphen or an apostrophe inside, the commonest first."""
        found = Counter(regex.findall(r"\b\p{L}+(?:['-]\p{L}+)+", self._text))
        return [compound for compound, _ in found.most_common()]

    @cached_property
    def _inside(self) -> Counter[str]:
        return Counter(_INSIDE_SENTENCE.findall(self._text))

    def is_starter(self, word: str) -> bool:
        """Whether it has its capital only for starting a sentence, as "The" has."""
        return word[:1].isupper() and self._inside[word.lower()] > 5 * self._inside[word] + 1

    @cached_property
    def abbreviations(self) -> list[str]:
        """With their stops, found much as by Kiss and Strunk (2006)."""
        with_stop, going_on = Counter[str](), Counter[str]()
        for stem, following in _WITH_STOP.findall(self._text):
            with_stop[stem] += 1
            going_on[stem] += bool(following) and not self.is_starter(following)
        uses = Counter(regex.findall(r"(?<![\w.'-])\p{L}{1,7}\b", self._text))
        return sorted(
            f"{stem}."
            for stem, n in with_stop.items()
            if n >= max(MIN_COUNT, STOP_SHARE * uses[stem]) and going_on[stem] >= GOING_ON_SHARE * n
        )

    @cached_property
    def quote_sides(self) -> dict[str, bool]:
        """Whether each mark opens. German's » does, and French's closes. Some do both."""
        marks = [found for found in map(_QUOTE.findall, self._passages) if len(found) == 2]
        firsts, uses = (
            Counter(first for first, _ in marks),
            Counter(one for own in marks for one in own),
        )
        shares = {mark: firsts[mark] / n for mark, n in uses.items() if n >= MIN_COUNT}
        return {
            m: share > 0.5 for m, share in shares.items() if not CLOSER_SHARE < share < OPENER_SHARE
        }
