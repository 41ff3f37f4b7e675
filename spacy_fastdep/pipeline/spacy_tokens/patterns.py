"""A tokenizer's patterns, narrowed to the characters of the chunk at hand."""

import re
from collections import Counter
from collections.abc import Callable
from string import ascii_letters, digits
from typing import NamedTuple

from spacy.tokenizer import Tokenizer

from .narrowing import Narrower

# Narrowing costs about as much as this many chunks would save.
USES_BEFORE_NARROWING = 200
_MAX_NARROWED = 1000
_TO_MARKS = bytes.maketrans(digits.encode(), b"0" * len(digits)), ascii_letters.encode()


def absent(text: str) -> None:
    """A pattern that the tokenizer lacks, or that can't match."""


class Patterns(NamedTuple):
    prefix_search: Callable = absent
    suffix_search: Callable = absent
    infix_finditer: Callable = absent
    token_match: Callable = absent
    url_match: Callable = absent


NO_PATTERNS = Patterns()


class PatternChooser:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.full = Patterns(*(getattr(tokenizer, name) or absent for name in Patterns._fields))
        # By a chunk's marks: what is left without ASCII letters, with 0 for each digit.
        self.narrowed: dict[bytes, Patterns] = {}
        self.uses: Counter[bytes] = Counter()
        self.narrowers: dict[re.Pattern, Narrower] = {}

    def for_chunk(self, chunk: str) -> Patterns:
        """They hold for any part of the chunk too."""
        marks = chunk.encode().translate(*_TO_MARKS)
        if found := self.narrowed.get(marks):
            return found
        self.uses[marks] += 1
        if self.uses[marks] < USES_BEFORE_NARROWING or len(self.narrowed) == _MAX_NARROWED:
            return self.full
        alphabet = ascii_letters + marks.decode().replace("0", digits)
        found = Patterns(*(self._within(one, alphabet) for one in self.full))
        self.narrowed[marks] = NO_PATTERNS if found == NO_PATTERNS else found
        return self.narrowed[marks]

    def forget(self) -> None:
        """Free the counts, which grow with the text. The narrowed patterns are bounded."""
        self.uses.clear()

    def _within(self, method: Callable, alphabet: str) -> Callable:
        pattern = getattr(method, "__self__", None)
        if not isinstance(pattern, re.Pattern):
            return method
        if pattern not in self.narrowers:
            self.narrowers[pattern] = Narrower(pattern)
        narrowed = self.narrowers[pattern].within(alphabet)
        return getattr(narrowed, method.__name__) if narrowed else absent
