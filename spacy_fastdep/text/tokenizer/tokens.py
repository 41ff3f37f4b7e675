"""What a tokenizer finds, and the edits that its later steps make to that."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy

from ...annotations import Column
from .expansions import Expansion


class Tokens(NamedTuple):
    """The words of texts that lie end to end in some UTF-8. The fields are as in `Surface`."""

    spans: numpy.ndarray
    token_starts: numpy.ndarray
    bounds: list[int]  # text i has the words bounds[i]:bounds[i + 1]
    forms: Column | None = None

    def joined(self, joins_previous: numpy.ndarray) -> "Tokens":
        if not joins_previous.any():
            return self
        firsts = numpy.flatnonzero(joins_previous == 0)
        spans = self.spans[firsts]
        spans[:, 1] = self.spans[numpy.append(firsts[1:], len(self.spans)) - 1, 1]
        return Tokens(spans, self.token_starts[firsts], firsts.searchsorted(self.bounds).tolist())

    def recut(
        self, matches: list[tuple[int, int, bytes]], cases: dict[bytes, numpy.ndarray]
    ) -> tuple["Tokens", numpy.ndarray]:
        """Gives each match the spans of its case. Also says which words come from a case."""
        counts, is_matched = numpy.ones(len(self.spans), int), numpy.zeros(len(self.spans), bool)
        for first, end, case in matches:
            counts[first:end] = 0
            counts[first], is_matched[first] = len(cases[case]), True
        starts = self.token_starts.copy()
        starts[[end for _, end, _ in matches if end < len(starts)]] = True
        tokens, places = self._replace(token_starts=starts | is_matched)._repeated(counts)
        for first, _, case in matches:
            tokens.spans[places[first] : places[first + 1]] = cases[case] + self.spans[first, 0]
        return tokens, is_matched.repeat(counts)

    def expanded(self, data: bytes, numbers: numpy.ndarray, rules: Sequence[Expansion]) -> "Tokens":
        """`numbers` is, for each word, 0 or 1 + the rule that gives several in its place."""
        is_alone = self.token_starts & numpy.append(self.token_starts[1:], True)[: len(numbers)]
        if not len(chosen := numpy.flatnonzero(numbers * is_alone)):
            return self
        values = {"": 0}
        known: dict[bytes, list[int]] = {}
        counts, codes = numpy.ones(len(numbers), int), list[int]()
        sizes = numpy.array([0, *(len(rule.words) + rule.is_ending for rule in rules)])
        counts[chosen] = sizes[numbers[chosen]]
        starts, ends = self.spans[chosen].T.tolist()
        for start, end, number in zip(starts, ends, numbers[chosen].tolist(), strict=True):
            if (token := data[start:end]) not in known:
                words = rules[number - 1].apply(token.decode())
                known[token] = [values.setdefault(word, len(values)) for word in words]
            codes += known[token]
        if not all(known.values()):
            found = (known[data[start:end]] for start, end in zip(starts, ends, strict=True))
            counts[chosen] = [len(words) or 1 for words in found]
        if not codes:
            return self
        tokens, places = self._repeated(counts)
        forms = Column(numpy.zeros(places[-1], "int32"), list(values))
        forms.codes[(counts > 1).repeat(counts)] = codes
        tokens.token_starts[forms.codes > 0] = False
        tokens.token_starts[places[chosen]] = True
        return tokens._replace(forms=forms)

    def _repeated(self, counts: numpy.ndarray) -> tuple["Tokens", numpy.ndarray]:
        places = numpy.append(0, counts.cumsum())
        spans, starts = self.spans.repeat(counts, 0), self.token_starts.repeat(counts)
        return Tokens(spans, starts, places[self.bounds].tolist()), places


class Splitter(Protocol):
    """Any tokenizer, as the parser sees it. Threads may share one."""

    def split(self, data: bytes, ends: list[int]) -> Tokens: ...


def concatenated(parts: Sequence[Tokens], offsets: Sequence[int]) -> Tokens:
    """The tokens of stretches that start at these offsets in one run of bytes."""
    if len(parts) == 1:
        return parts[0]
    bounds, codes, values = [0], [], [""]
    for part in parts:
        bounds += [bounds[-1] + bound for bound in part.bounds[1:]]
        codes.append(numpy.zeros(len(part.spans), "int32"))
        if part.forms:
            numpy.add(part.forms.codes, len(values) - 1, codes[-1], where=part.forms.codes > 0)
            values += part.forms.values[1:]
    return Tokens(
        numpy.concatenate([part.spans + at for part, at in zip(parts, offsets, strict=True)]),
        numpy.concatenate([part.token_starts for part in parts]),
        bounds,
        Column(numpy.concatenate(codes), values) if len(values) > 1 else None,
    )
