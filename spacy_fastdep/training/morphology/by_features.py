"""Lemmas for a teacher's words, from the features that it gave them.

A tag such as NOUN says little about how a word inflects. Its case, number and gender say nearly
all, and they also show which of the text's words are lemmas.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from ...runtime.morphology.model import Morphology
from .induction import induced
from .lemmas import Lemmas, lemmas_by_type, with_exceptions, with_known, with_rules
from .words import GoldWord, Tag, look_up

# Some features mark a lemma if this share of the treebank's words that have them are their own.
MIN_UNCHANGED = 0.5


class Findings(NamedTuple):
    words: list[GoldWord]  # one for each form and tag whose lemma was found in the text
    inflected: set[tuple[str, Tag]]  # the forms and tags that are no lemma


def of_silver(blank: Morphology, gold: Sequence[GoldWord], silver: Sequence[GoldWord]) -> Findings:
    """`blank` is a model with no tables."""
    counts = Counter(word for word in silver if word.feats and not word.lemma)
    examples = [word._replace(tag=_fine_tag(word)) for word in gold if word.lemma]
    by_type = lemmas_by_type(examples)
    is_unchanged = _unchanged_tags(by_type)
    wanted = [word for word in counts if _fine_tag(word) in is_unchanged]
    if not wanted:
        return Findings([], set())
    headwords = defaultdict[str, set[str]](set)
    for word in examples:
        headwords[word.tag[0]].add(word.lemma.lower())
    balance = Counter[tuple[str, Tag]]()
    for word in wanted:
        balance[word[:2]] += counts[word] if is_unchanged[_fine_tag(word)] else -counts[word]
    for (form, tag), lead in balance.items():
        if lead > 0:
            headwords[tag[0]].add(form.lower())

    model = with_rules(blank._replace(tags=list(is_unchanged)), examples)
    model = with_known(with_exceptions(model, by_type), {}, {}, chain(*headwords.values()))
    types = [(word.form, _fine_tag(word)) for word in wanted]
    guesses = dict(zip(types, look_up(model, types)[0], strict=True))
    unsure = {one: guess.lower() for one, guess in guesses.items() if one[0].islower()}
    guesses |= {word[:2]: word.lemma for word in induced(unsure, headwords)}

    given = {(word.form.lower(), word.tag) for word in gold if word.lemma}
    votes = defaultdict[tuple[str, Tag], Counter[str]](Counter)
    for word, one in zip(wanted, types, strict=True):
        is_new = (word.form.lower(), word.tag) not in given
        if is_new and guesses[one].lower() in headwords[word.tag[0]]:
            votes[word[:2]][guesses[one]] += counts[word]
    words = [GoldWord(*one, own.most_common(1)[0][0], None) for one, own in votes.items()]
    return Findings(words, {one for one, lead in balance.items() if lead < 0})


def _fine_tag(word: GoldWord) -> Tag:
    return word.tag[0], f"{word.tag[0]} {word.feats}"


def _unchanged_tags(lemmas: Lemmas) -> dict[Tag, bool]:
    """Whether each tag's words are mostly their own lemmas. The commonest tag comes first."""
    n_unchanged = Counter(
        tag for (form, tag), own in lemmas.items() if form.lower() in map(str.lower, own)
    )
    counts = Counter(tag for _, tag in lemmas)
    return {tag: n_unchanged[tag] > MIN_UNCHANGED * count for tag, count in counts.most_common()}
