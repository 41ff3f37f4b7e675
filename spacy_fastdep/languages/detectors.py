"""Three ways to tell a text's language, from the cheapest to the surest."""

import re
from functools import cache
from typing import NamedTuple

import numpy

from ..annotations import Texts
from .codes import code_of
from .word_counts import WordCounter

# Common English words that are rare in other languages, and then those that some others have too.
_ONLY_ENGLISH = """about after also and any been but can could from had have her him his how if into
its just more much need not one only other our out please she should some than that the their them
then there these they this very were what when where which who why with would you your""".split()  # noqa: SIM905
_ALSO_ENGLISH = """a all an are as at be by do for get has he i in is it like me my no of on or so
to up was we will""".split()  # noqa: SIM905
# The least share of a text's words, with those of the first list counted twice.
_ENGLISH_SHARE = 0.3
# The bytes that each detector reads, from the middle of a text, where there is least boilerplate.
_COUNTED, _READ_QUICKLY, _READ_WHOLE = 400, 300, 2000
# CLD2 refuses controls and noncharacters, and addresses are in no language.
_NOT_PROSE = re.compile(r"(?:https?://|www\.|@)\S+|[\W\d_]+(?<![ .,'’-])")


class Glance(NamedTuple):
    """Each array has a value for each text."""

    is_english: numpy.ndarray  # by its share of common words
    has_english: numpy.ndarray  # one of its common words, at least
    sizes: numpy.ndarray  # the bytes of its letters, up to a few hundred


def glance(texts: Texts) -> Glance:
    ends = texts.ends
    sizes = numpy.diff(ends, prepend=0)
    starts = ends - sizes + (sizes - _COUNTED).clip(0) // 2
    spans = numpy.stack([starts, numpy.minimum(starts + _COUNTED, ends)], axis=1).astype("int32")
    other, only, also, letters = _counter().count(texts.data, spans).T
    # Scripts with no spaces have long runs of letters.
    n_words = numpy.maximum(other + only + also, letters // 8)
    is_english = (only > 0) & (2 * only + also >= _ENGLISH_SHARE * n_words)
    return Glance(is_english, only + also > 0, letters)


def quick_guess(text: bytes, reads_more: bool = False) -> str | None:
    """CLD2's, if it is sure of most of the text. It often errs on a sentence or two."""
    import pycld2

    sample = _middle(text, _READ_WHOLE if reads_more else _READ_QUICKLY)
    try:
        found = pycld2.detect(sample, isPlainText=True)
    except pycld2.error:
        found = pycld2.detect(_NOT_PROSE.sub(" ", sample), isPlainText=True)
    is_reliable, _, ((_, code, percent, _), *_) = found
    return code_of(code) if is_reliable and percent > 50 else None


def log_likelihoods(text: bytes) -> dict[str, float]:
    """Of each language, by py3langid. It takes ten times as long as CLD2, and a second to load."""
    import py3langid

    found: dict[str, float] = {}
    for name, score in py3langid.rank(_NOT_PROSE.sub(" ", _middle(text, _READ_WHOLE))):
        if code := code_of(name):
            found.setdefault(code, score)
    return found


def _middle(text: bytes, size: int) -> str:
    start = max(len(text) - size, 0) // 2
    return text[start : start + size].decode(errors="ignore")


@cache
def _counter() -> WordCounter:
    return WordCounter(_ONLY_ENGLISH, _ALSO_ENGLISH)
