"""spaCy's tokenizer rules, applied to one whitespace-separated chunk at a time.

spaCy works chunk by chunk too, until a last pass looks for its special cases among the tokens.
Most of its time goes on making a Doc, so the affixes are peeled here, and it is called only
where that pass might matter. A match may cross a space, so some chunks are tokenised together.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from spacy.attrs import ORTH
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from ..pipeline.doc_reader import word_strings

_PATTERNS = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")
# Each affix costs a pass over the chunk, so spaCy takes hours over a long row of "=".
MAX_PEELS = 200


class ChunkRules:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.original = tokenizer
        self.own: Tokenizer | None = None
        self.prefix, self.suffix, self.infixes, self.is_token, self.is_url = (
            getattr(tokenizer, name) or _absent for name in _PATTERNS
        )
        self.cases = {
            case: [token.get(ORTH) or token["ORTH"] for token in tokens]
            for case, tokens in (tokenizer.rules or {}).items()
        }
        self.split_cases = {case for case, tokens in self.cases.items() if len(tokens) > 1}
        # Chunks that have come through whole, so that "word," need not examine "word" again.
        self.whole: set[str] = set()
        # Neighbours within a special case, as the last pass sees it.
        self.pairs: set[tuple[str, str]] = set()
        without_cases = self._copy(None)
        for case in self.cases:
            self.pairs.update(pairwise(word_strings(without_cases(case))))
        # A chunk's kind is a bit, which goes by its first byte.
        self.kinds: dict[int, int] = {}
        self.joins_by_ending: dict[str, int] = defaultdict(int)
        self.ending_sizes: dict[str, set[int]] = defaultdict(set)
        for left, right in sorted(self.pairs):
            bit = self.kinds.setdefault(right.encode()[0], 1 << min(len(self.kinds), 63))
            self.joins_by_ending[left] |= bit
            self.ending_sizes[left[-1]].add(len(left))

    def split(self, chunk: str, is_joined: bool) -> list[str]:
        """The tokens that are not whitespace. Only a joined chunk has any whitespace."""
        if not is_joined:
            tokens, is_done = self._peeled(chunk)
            is_plain = self.split_cases.isdisjoint(tokens) and self.pairs.isdisjoint(
                pairwise(tokens)
            )
            if is_plain or not is_done:
                return tokens
        elif max(map(len, parts := chunk.split())) > MAX_PEELS:
            return [token for part in parts for token in self.split(part, False)]
        self.own = self.own or self._copy(self.original.rules)
        return word_strings(self.own(chunk))

    def joins(self, chunk: str) -> int:
        """The kinds of chunk that a special case might join to this one's end."""
        found = 0
        for size in self.ending_sizes.get(chunk[-1], ()):
            found |= self.joins_by_ending.get(chunk[-size:], 0)
        return found

    def forget(self) -> None:
        """Free the strings that have been met."""
        self.own = None
        self.whole.clear()

    def _peeled(self, core: str) -> tuple[list[str], bool]:
        """The tokens, and whether they were found within MAX_PEELS."""
        cases = self.cases
        before: list[str] = []
        after: list[str] = []
        is_bare = False
        while core and core not in cases and core not in self.whole and not self.is_token(core):
            if max(len(before), len(after)) == MAX_PEELS:
                return [*before, core, *reversed(after)], False
            start = _size(self.prefix(core))
            if start and core[start:] in cases:
                end = len(core)
            else:
                end = len(core) - _size(self.suffix(core[start:]))
                # A special case keeps what would otherwise be its prefix.
                start = 0 if end < len(core) and core[:end] in cases else start
            if is_bare := (start, end) == (0, len(core)):
                break
            before += [core[:start]] * (start > 0)
            after += [core[end:]] * (end < len(core))
            core = core[start:end]
        middle = cases.get(core) or self._around_infixes(core)
        if is_bare and len(middle) == 1:
            self.whole.add(core)
        return [*before, *middle, *reversed(after)], True

    def _around_infixes(self, core: str) -> list[str]:
        if core in self.whole or self.is_token(core) or self.is_url(core):
            return [core] * bool(core)
        cuts = [0]
        for infix in self.infixes(core) or ():
            cuts += infix.span() if infix.start() else ()
        return [core[start:end] for start, end in pairwise([*cuts, len(core)]) if start < end]

    def _copy(self, cases: dict | None) -> Tokenizer:
        # With a bare Vocab, which works out no attributes for a new word.
        patterns: dict[str, Callable] = {name: getattr(self.original, name) for name in _PATTERNS}
        heuristics = self.original.faster_heuristics
        return Tokenizer(Vocab(), cases, faster_heuristics=heuristics, **patterns)


def _absent(text: str) -> None:
    """A pattern that the tokenizer lacks."""


def _size(match: re.Match | None) -> int:
    return match.end() - match.start() if match else 0
