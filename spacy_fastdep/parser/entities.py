"""The classes of the entity head, and well-formed spans from each word's best class."""

from collections.abc import Sequence

import numpy

# Class 0 is outside any entity. Each type then has a class for a span's first word, a middle one,
# its last one, and the only word of a span.
OUTSIDE, PLACES = "O", "BILU"


def class_names(types: Sequence[str]) -> list[str]:
    return [OUTSIDE, *(f"{place}-{name}" for name in types for place in PLACES)] if types else []


def classes_of(tags: Sequence[str | None]) -> list[str | None]:
    """The class names for a sentence's tags: B-TYPE, I-TYPE, "" for none, or None if unknown."""
    goes_on = [
        bool(tag and before and tag == f"I-{before[2:]}")
        for before, tag in zip([None, *tags], [*tags, None], strict=True)
    ]
    return [
        f"{'UBLI'[2 * goes_on[word] + goes_on[word + 1]]}-{tag[2:]}"
        if tag
        else (None if tag is None else OUTSIDE)
        for word, tag in enumerate(tags)
    ]


class SpanDecoder:
    def __init__(self, types: Sequence[str]) -> None:
        self.tags = ["", *(f"{place}-{name}" for name in types for place in "BI")]
        names = class_names(types)
        self._opens = numpy.array([name[0] in "BU" for name in names])
        self._closes = numpy.array([name[0] in "LU" for name in names])
        self._inner_tag = (numpy.arange(len(names), dtype="int32") + 3) // 4 * 2

    def decode(self, classes: numpy.ndarray, starts: numpy.ndarray) -> numpy.ndarray:
        """Each word's index in `tags`. A span is in one sentence, and has its last word's type."""
        codes, words = numpy.zeros(len(classes), "int32"), classes.nonzero()[0]
        if not len(words):
            return codes
        own = classes[words]
        opens, closes = self._opens[own], self._closes[own]
        is_edge = numpy.ones(len(words) + 1, bool)
        is_edge[1:-1] = (opens[1:] & closes[:-1]) | (words[1:] - words[:-1] > 1)
        is_edge[:-1] |= starts[words] == 1
        is_first, is_last = is_edge[:-1], is_edge[1:]
        spans = is_first.cumsum() - 1
        is_kept = (opens[is_first] & closes[is_last])[spans]
        codes[words] = (self._inner_tag[own[is_last]][spans] - is_first) * is_kept
        return codes
