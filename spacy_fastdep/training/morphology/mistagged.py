"""Lemmas for words under tags that are likely to be mistakes, where a rule would misfire."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product

from ...runtime.morphology.model import BY_UPOS, Morphology, shortened
from ...runtime.morphology.readings import known_key
from .lemmas import Lemmas, TaggedText, with_exceptions
from .words import NOUNS, GoldWord, Tag, look_up

_OPEN_CLASSES = "NOUN", "ADJ", "VERB"
# A teacher may give a word a wrong tag this often.
MAX_SLIPS = 3
# A UPOS with this many tags may have some that name conjugations, as in Japanese.
MIN_CONJUGATIONS = 20


def of_entries(entries: Sequence[GoldWord], gold: Sequence[GoldWord], text: TaggedText) -> Lemmas:
    """A lexicon's form that has only one lemma keeps it under any tag that no text bears out."""
    used: dict[str, set[Tag]] = defaultdict(set)
    for form, tag in [*(pair for pair, n in text.items() if n > MAX_SLIPS), *(w[:2] for w in gold)]:
        used[form.lower()].add(tag)
    lemmas = defaultdict(set)
    for word in entries:
        lemmas[word.form].add(word.lemma)
    tags = sorted({word.tag for word in gold if word.tag[0] in _OPEN_CLASSES})
    return {
        (word.form, tag): Counter([word.lemma])
        for word in entries
        if len(lemmas[word.form]) == 1
        if all(upos == word.tag[0] for upos, _ in used[word.form.lower()])
        for tag in tags
        if tag not in used[word.form.lower()]
    }


def of_letters(model: Morphology, text: TaggedText) -> Lemmas:
    """A letter that serves as a noun, as in "plan b", keeps its case."""
    letters = {form for form, _ in text if len(form) == 1 and form.islower()}
    tags = [tag for tag in model.tags if tag[0] in NOUNS]
    return {(letter, tag): Counter([letter]) for letter, tag in product(sorted(letters), tags)}


def names_conjugations(upos: str, lemmas: Lemmas) -> bool:
    """Whether a lemma's forms mostly share one tag. Tags for case or tense don't, however many."""
    forms, tags = defaultdict(set), defaultdict(set)
    for (form, tag), own in lemmas.items():
        for lemma in own if tag[0] == upos else ():
            forms[lemma].add(form.lower())
            tags[lemma].add(tag)
    inflected = [lemma for lemma, own in forms.items() if len(own) > 1]
    n_with_one_tag = sum(len(tags[lemma]) == 1 for lemma in inflected)
    # They must be a tenth of all the lemmas too, since in Korean few have several forms.
    return 2 * n_with_one_tag > len(inflected) and 10 * n_with_one_tag > len(forms)


def of_conjugations(model: Morphology, lemmas: Lemmas, text: TaggedText) -> Lemmas:
    """Where a tag names a conjugation, a wrong one gives a lemma that does not exist.

    So a form keeps under every tag the lemma that the treebank gives it, or else the one that
    exists.
    """
    by_upos = {upos: [tag for tag in model.tags if tag[0] == upos] for upos in ("VERB", "ADJ")}
    by_upos = {
        upos: tags
        for upos, tags in by_upos.items()
        if len(tags) >= MIN_CONJUGATIONS and names_conjugations(upos, lemmas)
    }
    if not by_upos:
        return {}
    model = with_exceptions(model, lemmas)
    known = model.tables["known"].entries()
    found: dict[tuple[str, Tag], Counter[str]] = {}
    for upos, tags in by_upos.items():
        given: dict[str, set[str]] = {form: set() for form, tag in text if tag[0] == upos}
        for (form, tag), own in lemmas.items():
            if tag[0] == upos:
                given.setdefault(form, set()).update(own)
        guesses, upos_id = iter(look_up(model, product(given, tags))[0]), model.upos.index(upos)
        for form, options in given.items():
            by_tag = {tag: next(guesses) for tag in tags}
            exist = {
                one
                for one in by_tag.values()
                if shortened(known_key(one.lower(), BY_UPOS, upos_id)) in known
            }
            # Under a wrong tag, the form itself may have passed for a lemma in the text.
            exist = exist - {form} or exist
            if len(options := options or exist) == 1:
                found |= {(form, tag): Counter(options) for tag in tags if by_tag[tag] not in exist}
    return found
