"""What a tokenizer finds, and how special cases change that."""

from typing import NamedTuple, Protocol

import numpy

from ....annotations import Column


class Tokens(NamedTuple):
    """The words of texts that lie end to end in some UTF-8. The fields are as in `Surface`."""

    spans: numpy.ndarray
    token_starts: numpy.ndarray
    bounds: list[int]  # text i has the words bounds[i]:bounds[i + 1]
    forms: Column | None = None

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

    def _repeated(self, counts: numpy.ndarray) -> tuple["Tokens", numpy.ndarray]:
        places = numpy.append(0, counts.cumsum())
        spans, starts = self.spans.repeat(counts, 0), self.token_starts.repeat(counts)
        return Tokens(spans, starts, places[self.bounds].tolist()), places


class AnyTokenizer(Protocol):
    """Any tokenizer, as the parser sees it. Threads may share one."""

    def split(self, data: bytes, ends: list[int]) -> Tokens: ...
