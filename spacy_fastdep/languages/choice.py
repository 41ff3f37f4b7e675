"""Choosing each text's language, in the light of the input that it is part of."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

import numpy

from ..annotations import Texts
from ..pretrained import DEFAULTS
from .detectors import Glance, glance, log_likelihoods, quick_guess

ENGLISH = "en"
# An input is judged by its first texts: at most so many, and until so many are clear.
MAX_SURVEYED, MAX_VOTES = 2000, 300
# With fewer clear texts, the unclear ones get a second opinion too.
SMALL_INPUT = 20
# An input is mixed if this share of its first texts is not in its main language.
MIXED_SHARE = 0.02
# In bytes of letters: the fewest to tell anything by, the fewest for a text to differ from an input
# that is not mixed, and enough for CLD2 to be trusted alone.
MIN_SIZE, MIN_STRAY_SIZE, TRUSTED_SIZE = 14, 40, 200
# A language with no model stops a job, which a quotation must not do. So in an input that is not
# mixed, and whose first texts don't have that language, a text in it must have this many bytes.
MAX_QUOTATION = 1200
# In bytes. A text differs from an input that is not mixed only if its opening does too.
OPENING = 80
# In nats, how much likelier than the main language another must be. The last adds to the others.
EXPECTED_MARGIN, UNEXPECTED_MARGIN, NO_MODEL_MARGIN = 1.0, 12.0, 12.0
Given = Sequence[str | None]


class Survey(NamedTuple):
    """What an input's first texts are in."""

    main: str = ENGLISH
    expected: tuple[str, ...] = ()
    is_mixed: bool = False


class Choice(NamedTuple):
    codes: list[str]
    # The languages with no model that long texts seemed to be in, though they got the main one.
    quoted: Counter[str]


def survey(texts: Texts, given: Given = ()) -> Survey:
    """`given` are the languages that the input names, if it names any."""
    texts = Texts(texts.data, texts.ends[:MAX_SURVEYED])
    seen, votes = glance(texts), Counter(filter(None, given[:MAX_SURVEYED]))
    is_told = seen.sizes >= MIN_SIZE
    if 2 * seen.is_english[is_told].sum() <= is_told.sum():
        # Counting words is sure only where English is the rule.
        seen = seen._replace(is_english=numpy.zeros_like(is_told))
    guesses = _first_guesses(texts, seen, given)
    clear = Counter(filter(None, guesses.values()))
    lead, n_leading = clear.most_common(1)[0] if clear else (ENGLISH, 0)
    likely, is_small = Survey(lead if n_leading > 2 else ENGLISH), clear.total() < SMALL_INPUT
    for number, guess in islice(guesses.items(), MAX_VOTES):
        text = texts.bytes_of(number)
        if guess and (seen.is_english[number] or guess == likely.main):
            votes[guess] += 1
        elif is_small:
            votes[_carefully(text, likely)] += 1
        elif guess and seen.sizes[number] >= MIN_STRAY_SIZE and _carefully(text, likely) == guess:
            votes[guess] += 1
    if not votes and seen.sizes.sum() >= MIN_SIZE:
        votes[_carefully(b"\n".join(map(texts.bytes_of, range(len(texts)))), likely)] = 1
    if not votes:
        return Survey()
    main, n_main = votes.most_common(1)[0]
    return Survey(main, tuple(sorted(votes)), n_main < (1 - MIXED_SHARE) * votes.total())


def _first_guesses(texts: Texts, seen: Glance, given: Given) -> dict[int, str | None]:
    """By the number of each text that is long enough, and has no language given."""
    guesses, n_clear = dict[int, str | None](), 0
    for number in numpy.flatnonzero(seen.sizes >= MIN_SIZE).tolist():
        if n_clear < MAX_VOTES and not (given and given[number]):
            guesses[number] = ENGLISH if seen.is_english[number] else _quickly(texts, seen, number)
            n_clear += bool(guesses[number])
    return guesses


def choose(texts: Texts, found: Survey, given: Given = ()) -> Choice:
    """A text's language depends on nothing but that text and the survey."""
    seen, choice = glance(texts), Choice([found.main] * len(texts), Counter())
    is_open = seen.sizes >= (MIN_SIZE if found.is_mixed else MIN_STRAY_SIZE)
    if found.main == ENGLISH and not found.is_mixed:
        is_open &= ~seen.is_english
    for number, code in enumerate(given):
        if code:
            choice.codes[number], is_open[number] = code, False
    for number in numpy.flatnonzero(is_open).tolist():
        text, guess = texts.bytes_of(number), _quickly(texts, seen, number)
        is_long = seen.sizes[number] >= TRUSTED_SIZE
        is_sure = seen.is_english[number] if guess == ENGLISH else is_long
        if is_sure and guess in DEFAULTS and guess in found.expected:
            choice.codes[number] = guess
        elif found.is_mixed:
            choice.codes[number] = _check(text, found)
        elif guess and guess != found.main:
            if guess in DEFAULTS or guess in found.expected or len(text) > MAX_QUOTATION:
                choice.codes[number] = _check(text, found)
            elif is_long:
                choice.quoted[guess] += 1
    return choice


def _quickly(texts: Texts, seen: Glance, number: int) -> str | None:
    guess = quick_guess(texts.bytes_of(number))
    # It takes many short texts for English.
    return None if guess == ENGLISH and not seen.has_english[number] else guess


def _check(text: bytes, found: Survey) -> str:
    """Both detectors must agree on a language that has no model and comes as a surprise."""
    code = _carefully(text, found)
    if not found.is_mixed and code not in found.expected and len(text) > OPENING:
        # A list of foreign names or titles is usually introduced in the main language.
        scores = log_likelihoods(text[:OPENING])
        if scores.get(found.main, -inf) > scores[code]:
            return found.main
    if code in DEFAULTS or (found.is_mixed and code in found.expected):
        return code
    may_stop = found.is_mixed or code in found.expected or len(text) > MAX_QUOTATION
    return code if may_stop and code == quick_guess(text, reads_more=True) else found.main


def _carefully(text: bytes, found: Survey) -> str:
    scores = log_likelihoods(text)

    def merit(code: str) -> float:
        if code == found.main:
            return scores[code]
        margin = EXPECTED_MARGIN if found.is_mixed and code in found.expected else UNEXPECTED_MARGIN
        return scores[code] - margin - (0 if code in DEFAULTS else NO_MODEL_MARGIN)

    # With nothing to go on, all score alike.
    return max(sorted(scores, key=lambda code: code != found.main), key=merit)
