"""Whether plain text is prose in paragraphs, or has a document on each line."""

import re
from collections import Counter
from enum import Enum, auto
from itertools import pairwise
from unicodedata import east_asian_width

_LINES_TO_JUDGE = 2000
# Prose is wrapped between these columns, and a lead is the text before a line's first space.
_NARROW, _WIDE, _MAX_LEAD = 30, 132, 25
# Wrapped prose runs on at more than the first share of its line breaks, and documents seem to do
# so at less than the second.
_WRAPPED, _UNWRAPPED = 0.4, 0.15
# Documents on lines bring in a list only by chance, and so at less than this share.
_WITH_LISTS = 0.1
_LIST_ITEM = re.compile(r"([-*+#>•◦‣⁃▪■□●○·–—]+|\(?(\d+|\w)[.)])\s|\|")
_STOP = re.compile(r"[.!?…؟۔।](?!\w)|[。！？]")
_ENDS_SENTENCE = re.compile(r"[.!?…؟۔।。！？][^\w,;]*$")


class _Break(Enum):
    WRAP = auto()  # a full line's sentence runs on
    SHORT_WRAP = auto()  # a short line's does
    OPEN = auto()  # a full line ends no sentence, but the next has a capital
    CLOSED = auto()  # a line ends a sentence, or is too long to have been wrapped
    LIST = auto()  # a colon brings in a list
    ITEM = auto()
    OTHER = auto()


def layout_of(head: str) -> str | None:
    """The input format "paragraphs" or "lines", or None if the text could be either."""
    lines = [line.strip() for line in head.strip().split("\n", _LINES_TO_JUDGE)[:_LINES_TO_JUDGE]]
    lengths = sorted(len(line) for line in lines if line)
    # Not the longest, as an address may overrun the column.
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    breaks = Counter(_break(*pair, width) for pair in pairwise(lines) if all(pair))
    n_gaps = sum(bool(above) and not below for above, below in pairwise(lines))
    if not breaks:
        return "paragraphs"
    if n_gaps and breaks.total() <= 10 * n_gaps:
        # Blank lines part this text, whose paragraphs may hold headings and lists.
        n_wraps = breaks[_Break.WRAP] + breaks[_Break.SHORT_WRAP] + breaks[_Break.OPEN]
        n_other = breaks[_Break.OTHER]
        if not any(map(_STOP.search, lines)):
            n_wraps, n_other = 0, n_other + n_wraps
        if breaks[_Break.CLOSED] + n_other / 2 <= n_gaps + n_wraps:
            return "paragraphs"
        if breaks[_Break.CLOSED] < n_other:
            return None
    return _by_breaks(breaks, lines, width)


def _by_breaks(breaks: Counter[_Break], lines: list[str], width: int) -> str | None:
    share = {kind: breaks[kind] / breaks.total() for kind in _Break}
    if share[_Break.LIST] >= _WITH_LISTS:
        return "paragraphs" if breaks[_Break.LIST] == 1 else None
    has_sentences = not lines[0][0].islower() and any(map(_STOP.search, lines))
    if share[_Break.WRAP] >= _WRAPPED and has_sentences and width <= _WIDE:
        return "paragraphs"
    # The longest line is always full, so one such break shows little.
    may_wrap = has_sentences or (width >= _NARROW and breaks[_Break.WRAP] > 1)
    if may_wrap and share[_Break.WRAP] >= (_UNWRAPPED if width <= _WIDE else _WRAPPED):
        return None
    # Prose with many capitals, or with a clause on each line.
    full = share[_Break.WRAP] + share[_Break.OPEN]
    is_open = (width <= _WIDE and full >= 0.3) or full + share[_Break.SHORT_WRAP] > 0.5
    return None if is_open and has_sentences else "lines"


def _break(above: str, below: str, width: int) -> _Break:
    if _LIST_ITEM.match(below):
        return _Break.LIST if above.endswith(":") else _Break.ITEM
    # Chinese and Japanese can be wrapped at any character.
    is_unspaced = east_asian_width(above[-1]) in "WF" and " " not in below
    lead = 1 if is_unspaced else len(below[:_MAX_LEAD].partition(" ")[0])
    is_full = width * 7 // 8 <= len(above) + 1 + lead and len(above) <= width * 9 // 8
    if _ENDS_SENTENCE.search(above[-5:]) or (len(above) > _WIDE and not is_full):
        return _Break.CLOSED
    if below[0].isalpha() and not below[0].isupper():
        return _Break.WRAP if is_full else _Break.SHORT_WRAP
    return _Break.OPEN if is_full and width >= _NARROW else _Break.OTHER
