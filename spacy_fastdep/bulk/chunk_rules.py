"""spaCy's tokenizer, applied to one whitespace-separated chunk at a time.

It works chunk by chunk itself, apart from a last pass that looks for its special cases among
the tokens, and whose matches may cross a space. Chunks that such a match might join are
tokenised together.
"""

from collections import defaultdict
from itertools import pairwise

from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from ..pipeline.doc_reader import word_strings

_PATTERNS = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")


class ChunkRules:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.original = tokenizer
        self.own: Tokenizer | None = None
        # A chunk's kind is a bit, which goes by its first byte.
        self.kinds: dict[int, int] = {}
        self.joins_by_ending: dict[str, int] = defaultdict(int)
        without_cases = self._copy(None)
        for case in tokenizer.rules or ():
            for left, right in pairwise(word_strings(without_cases(case))):
                bit = self.kinds.setdefault(right.encode()[0], 1 << min(len(self.kinds), 63))
                self.joins_by_ending[left] |= bit
        # By last letter, the lengths of the endings to look for.
        self.sizes: dict[str, set[int]] = defaultdict(set)
        for ending in self.joins_by_ending:
            self.sizes[ending[-1]].add(len(ending))

    def split(self, chunk: str) -> list[str]:
        """The tokens that are not whitespace."""
        self.own = self.own or self._copy(self.original.rules)
        return word_strings(self.own(chunk))

    def joins(self, chunk: str) -> int:
        """The kinds of chunk that a special case might join to this one's end."""
        found = 0
        for size in self.sizes.get(chunk[-1], ()):
            found |= self.joins_by_ending.get(chunk[-size:], 0)
        return found

    def forget(self) -> None:
        """Free the strings that have been met."""
        self.own = None

    def _copy(self, cases: dict | None) -> Tokenizer:
        # A bare Vocab works out no attributes for a new word, which halves the time.
        patterns = {name: getattr(self.original, name) for name in _PATTERNS}
        return Tokenizer(
            Vocab(), cases, faster_heuristics=self.original.faster_heuristics, **patterns
        )
