"""spaCy's tokenizer rules, applied to one whitespace-separated chunk at a time.

spaCy works chunk by chunk too, until a last pass looks for its special cases among the tokens.
Most of its time goes on making a Doc, so the affixes are peeled here, and it is called only
where that pass might matter. A match may cross a space, so some chunks are tokenised together.
"""
from collections import defaultdict
from itertools import pairwise

from spacy.attrs import ORTH
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from ..docs.reader import word_strings
from .patterns import NO_PATTERNS, PatternChooser, Patterns, absent

# Each affix costs a pass over the chunk, so spaCy takes hours over a long row of "=".
MAX_PEELS = 200


cdef class ChunkRules:
    cdef object original, own, patterns
    cdef dict cases, followers, joins_by_ending, ending_sizes
    cdef set split_cases
    # A chunk's kind is a bit, which goes by its first byte.
    cdef readonly dict kinds
    # Chunks that the full patterns, which are slow, left whole: "word," need not examine "word".
    cdef readonly set whole

    def __init__(self, tokenizer):
        self.original, self.patterns, self.whole = tokenizer, PatternChooser(tokenizer), set()
        self.cases = {
            case: [token.get(ORTH) or token["ORTH"] for token in tokens]
            for case, tokens in (tokenizer.rules or {}).items()
        }
        self.split_cases = {case for case, tokens in self.cases.items() if len(tokens) > 1}
        # Neighbours within a special case, as the last pass sees it.
        pairs, without_cases = set(), self._copy(None)
        for case in self.cases:
            pairs.update(pairwise(word_strings(without_cases(case))))
        followers, joins, sizes = defaultdict(set), defaultdict(int), defaultdict(set)
        self.kinds = {}
        for left, right in sorted(pairs):
            followers[left].add(right)
            bit = <unsigned long long>1 << min(len(self.kinds), 63)
            joins[left] |= self.kinds.setdefault(right.encode()[0], bit)
            sizes[left[len(left) - 1]].add(len(left))
        self.followers, self.joins_by_ending = dict(followers), dict(joins)
        self.ending_sizes = dict(sizes)

    def split(self, str chunk not None, bint is_joined):
        """The tokens that are not whitespace. Only a joined chunk has any whitespace."""
        cdef list tokens = []
        if not is_joined:
            patterns = self.patterns.for_chunk(chunk)
            if patterns is NO_PATTERNS and chunk not in self.cases:
                return [chunk]
            if not self._peel(chunk, patterns, tokens) or not self._may_hold_case(tokens):
                return tokens
        elif max(map(len, chunk.split())) > MAX_PEELS:
            return [token for part in chunk.split() for token in self.split(part, False)]
        self.own = self.own or self._copy(self.original.rules)
        return word_strings(self.own(chunk))

    def joins(self, str chunk not None):
        """The kinds of chunk that a special case might join to this one's end."""
        cdef unsigned long long found = 0
        cdef Py_ssize_t size, end = len(chunk)
        for size in self.ending_sizes.get(chunk[end - 1:], ()):
            if size <= end:
                found |= <unsigned long long>self.joins_by_ending.get(chunk[end - size:], 0)
        return found

    def forget(self):
        """Free the strings that have been met."""
        self.own = None
        self.whole.clear()
        self.patterns.forget()

    cdef bint _may_hold_case(self, list tokens) except -1:
        expected = ()
        for token in tokens:
            if token in self.split_cases or token in expected:
                return True
            expected = self.followers.get(token, ())
        return False

    cdef bint _peel(self, str core, patterns, list tokens) except -1:
        # Fills in the tokens, and says whether they were found within MAX_PEELS.
        prefix, suffix, infixes, is_token, is_url = patterns
        cdef dict cases = self.cases
        cdef list after = [], middle = None
        cdef Py_ssize_t start, end, most = MAX_PEELS
        cdef bint is_done = True
        while core and core not in cases:
            if core in self.whole or _found(is_token, core):
                middle = [core]
                break
            if max(len(tokens), len(after)) == most:
                middle, is_done = [core], False
                break
            start, end = _size(_found(prefix, core)), len(core)
            if not start or core[start:] not in cases:
                end -= _size(_found(suffix, core[start:]))
                # A special case keeps what would otherwise be its prefix.
                if end < len(core) and core[:end] in cases:
                    start = 0
            if start == 0 and end == len(core):
                middle = [core] if _found(is_url, core) else _around(core, _found(infixes, core))
                if len(middle) == 1 and patterns is self.patterns.full:
                    self.whole.add(core)
                break
            if start:
                tokens.append(core[:start])
            if end < len(core):
                after.append(core[end:])
            core = core[start:end]
        tokens.extend(middle or cases.get(core, ()))
        after.reverse()
        tokens.extend(after)
        return is_done

    cdef _copy(self, cases):
        # With a bare Vocab, which works out no attributes for a new word.
        patterns = {name: getattr(self.original, name) for name in Patterns._fields}
        heuristics = self.original.faster_heuristics
        return Tokenizer(Vocab(), cases, faster_heuristics=heuristics, **patterns)


cdef _found(pattern, str text):
    return None if pattern is absent else pattern(text)


cdef Py_ssize_t _size(match) except -1:
    return match.end() - match.start() if match else 0


cdef list _around(str core, infixes):
    cdef list cuts = [0]
    for infix in infixes or ():
        if infix.start():
            cuts.extend(infix.span())
    if len(cuts) == 1:
        return [core]
    return [core[start:end] for start, end in pairwise([*cuts, len(core)]) if start < end]
