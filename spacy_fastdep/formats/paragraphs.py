"""Where to cut text that is too long to parse in one piece."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

# A paragraph is cut at a sentence-final line past the first size, and anywhere past the second.
SOFT_LIMIT, HARD_LIMIT = 20_000, 500_000
ENDS_SENTENCE = re.compile(r"""[.!?。！？]["'”’)\]]*\s*$""")
# The safest first.
_MARKS = ("\n\n", "\n\r\n", "\n", ". ", "。", " ")


def pieces(text: str, limit: int) -> Iterator[str]:
    """Stretches of at most `limit` characters, which add up to the text."""
    start = 0
    while len(text) - start > limit:
        end = start + limit
        places = ((text.rfind(mark, start + limit // 4, end), mark) for mark in _MARKS)
        cut = next((at + len(mark) for at, mark in places if at >= 0), end)
        yield text[start:cut]
        start = cut
    yield text[start:]


class Paragraphs:
    """Gathers lines, and hands back parts of a bounded size as (text, is first, is last)."""

    def __init__(self) -> None:
        self.held: list[str] = []
        self.size, self.is_first, self.is_in_line = 0, True, False

    def add(self, text: str, ends_line: bool = True) -> Iterator[tuple[str, bool, bool]]:
        if not self.is_in_line:
            text = text.lstrip()
            if not text:
                yield from self.end() if ends_line else ()
                return
            if self.held:
                is_good_cut = self.size > SOFT_LIMIT and ENDS_SENTENCE.search(self.held[-1][-20:])
                self.held.append("\n")
                if is_good_cut:
                    yield self._part("".join(self.held), "")
        self.held.append(text.rstrip() if ends_line else text)
        self.size += len(self.held[-1]) + 1
        self.is_in_line = not ends_line
        if self.size > HARD_LIMIT:
            held = "".join(self.held)
            # No line here ends a sentence, so a line break is no better a place than a space.
            ends = accumulate(map(len, pieces(held.replace("\n", " "), HARD_LIMIT)), initial=0)
            *full, rest = (held[start:end] for start, end in pairwise(ends))
            yield from (self._part(piece, rest) for piece in full)

    def end(self) -> Iterator[tuple[str, bool, bool]]:
        if self.held:
            yield "".join(self.held), self.is_first, True
        self.held, self.size, self.is_first, self.is_in_line = [], 0, True, False

    def _part(self, text: str, rest: str) -> tuple[str, bool, bool]:
        part = text, self.is_first, False
        self.held, self.size, self.is_first = [rest], len(rest), False
        return part
