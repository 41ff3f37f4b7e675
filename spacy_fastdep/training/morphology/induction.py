"""Lemmas for the text's words whose endings the treebank has never shown.

A small treebank lacks many endings, so the rules give such words a lemma that does not exist. But
an ending that leads from many of those words to a known lemma of their class is very likely real.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import chain
from os.path import commonprefix

from ...runtime.morphology.model import Morphology
from .lemmas import MIN_TEXT_COUNT, Lemmas, TaggedText, with_exceptions, with_known
from .words import GoldWord, Tag, look_up

CLASSES = "VERB", "NOUN", "ADJ"
# In letters: what a form and its lemma must share, and the most that each may add to that.
MIN_STEM, MAX_OLD, MAX_NEW = 3, 7, 4
# The distinct words that an edit must explain, and their least share of the unexplained words with
# that tag and ending.
MIN_SUPPORT, MIN_SHARE = 3, 0.3
# Under a tag with a smaller share of inflected words, an ending only makes a new word, as -er does.
MIN_INFLECTED = 0.25
_Edit = tuple[Tag, str, str]


def for_text(
    model: Morphology, lemmas: Lemmas, headwords: defaultdict[str, set[str]], text: TaggedText
) -> list[GoldWord]:
    """`model` has the rules of `lemmas`. `headwords` are a lexicon's, and are added to."""
    n_types, n_inflected = Counter[Tag](), Counter[Tag]()
    for (form, tag), own in lemmas.items():
        headwords[tag[0]].update(map(str.lower, own))
        n_types[tag] += 1
        n_inflected[tag] += form.lower() not in map(str.lower, own)
    model = with_exceptions(model, lemmas)
    for (form, tag), lemma in zip(text, look_up(model, text)[0], strict=True):
        if lemma.lower() == form.lower() and text[form, tag] >= MIN_TEXT_COUNT:
            headwords[tag[0]].add(form.lower())
    model = with_known(model, lemmas, text, chain.from_iterable(headwords.values()))
    given = {(form.lower(), tag[0]) for form, tag in lemmas}
    wanted = [
        (form, tag)
        for form, tag in text
        if form == form.lower() and (form, tag[0]) not in given
        if n_inflected[tag] >= MIN_INFLECTED * n_types[tag]
    ]
    guesses = map(str.lower, look_up(model, wanted)[0])
    return induced(dict(zip(wanted, guesses, strict=True)), headwords)


def induced(
    guesses: Mapping[tuple[str, Tag], str], headwords: Mapping[str, Set[str]]
) -> list[GoldWord]:
    """`guesses` are the rules' lemmas, in lower case. `headwords` are those of each UPOS."""
    ordered = {upos: sorted(headwords.get(upos, ())) for upos in CLASSES}
    options: dict[tuple[str, Tag], list[_Edit]] = {}
    for (form, tag), guess in guesses.items():
        if tag[0] in CLASSES and headwords.get(tag[0], set()).isdisjoint([guess, form]):
            options[form, tag] = [(tag, *pair) for pair in _edits(form, ordered[tag[0]])]
    support = Counter(edit for own in options.values() for edit in own)
    endings = Counter(
        (tag, form[-size:]) for form, tag in options for size in range(1, MAX_OLD + 1)
    )
    n_unexplained = Counter(tag for _, tag in options)
    found = []
    for (form, tag), own in options.items():
        likely = [
            (support[tag, old, new] * 4.0 ** -len(old), form.removesuffix(old) + new)
            for _, old, new in own
            if support[tag, old, new]
            >= max(MIN_SUPPORT, MIN_SHARE * (endings[tag, old] if old else n_unexplained[tag]))
        ]
        if likely:
            found.append(GoldWord(form, tag, max(likely)[1], None))
    return found


def _edits(form: str, headwords: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The form's ending and the headword's, for each that is near enough."""
    stem = form[: max(len(form) - MAX_OLD, MIN_STEM)]
    first, end = bisect_left(headwords, stem), bisect_left(headwords, stem + "\uffff")
    for headword in headwords[first:end]:
        size = len(commonprefix([form, headword]))
        if size >= MIN_STEM and len(headword) - size <= MAX_NEW and headword.isalpha():
            yield form[size:], headword[size:]
