"""Cuts that are right only for a slip, as when "its" stands for "it's"."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ...formats.conllu.sentence import FEATS, FORM, MISC, Sentence

# A slip is a word in its own right if it is this common beside the spelling that it stands for.
WORD_SHARE, MIN_COUNT = 0.15, 2
_CORRECT_FORM = re.compile(r"CorrectForm=([^|]+)")


def without_typos(
    sentences: Sequence[Sentence], text: Mapping[str, int]
) -> tuple[list[Sentence], list[str]]:
    """The sentences that cut no real word as a slip, and those words. `text` counts plain text."""
    slips = [dict(_slips(sentence)) for sentence in sentences]
    clean = (one for one, own in zip(sentences, slips, strict=True) if not own)
    counts = Counter(
        token.form.lower().replace("’", "'") for one in clean for token in one.tokens()
    )
    counts.update(text)
    words = {
        slip
        for own in slips
        for slip, meant in own.items()
        if counts[slip] >= max(WORD_SHARE * counts[meant], MIN_COUNT)
    }
    kept = [one for one, own in zip(sentences, slips, strict=True) if words.isdisjoint(own)]
    return kept, sorted(words)


def _slips(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Runs of letters that are cut, each with what was meant."""
    tokens = list(sentence.tokens())
    for token in tokens:
        meant = [
            found[1] if (found := _CORRECT_FORM.search(row[MISC])) else row[FORM]
            for row in token.words
        ]
        is_slip = any("Typo=Yes" in row[FEATS] for row in token.words) or "".join(meant) != "".join(
            row[FORM] for row in token.words
        )
        if token.is_multiword and token.form.isalpha() and is_slip:
            yield token.form.lower(), "".join(meant).lower().replace("’", "'")
    for token, following in pairwise(tokens):
        joined = (token.form + following.form).lower()
        if "CorrectSpaceAfter=Yes" in token.words[-1][MISC] and joined.isalpha():
            yield joined, following.form.lower()
