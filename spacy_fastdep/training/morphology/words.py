"""A treebank's words, as lemmas and features are learned from them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy

from ...annotations import Column
from ...formats.conllu.sentence import (
    DEPREL,
    FORM,
    HEAD,
    ID,
    LEMMA,
    Sentence,
    features_of,
    in_ud_order,
    tag_pairs,
    value_of,
)
from ...runtime.morphology.model import Morphology, tag_ids
from ...runtime.morphology.readings import Readings, form_keys, normalized

# A longer sentence with no features at all was not given any.
MAX_FEATURELESS = 4
# A lone letter is taken for an abbreviated noun only if the treebank has it so this often.
MIN_ABBREVIATIONS = 5
NOUNS = "NOUN", "PROPN"
Tag = tuple[str, str]


class GoldWord(NamedTuple):
    form: str  # normalised
    tag: Tag
    lemma: str  # "" if unknown
    feats: str | None

    @property
    def is_typo(self) -> bool:
        return "Typo=Yes" in (self.feats or "")

    @property
    def marks_parts(self) -> bool:
        """Whether the lemma shows a compound's parts, as Dutch "zuivel_product" does."""
        return "_" in self.lemma.strip("_") and self.form.isalpha()


def gold_words(sentences: Iterable[Sentence]) -> list[GoldWord]:
    words = [_without_particle(word) for sentence in sentences for word in _words_of(sentence)]
    letters = Counter(
        word
        for word in words
        if len(word.form) == 1 and word.tag[0] in NOUNS and "Abbr=Yes" in (word.feats or "")
    )
    return [
        word._replace(lemma="", feats=None) if 0 < letters[word] < MIN_ABBREVIATIONS else word
        for word in words
    ]


def silver_words(sentences: Iterable[Sentence], trusted: Sequence[GoldWord]) -> list[GoldWord]:
    """A teacher's lemma is dropped where `trusted` has one, so that it can't outvote that.

    So is that of an unusual spelling, which its rules may not know: spaCy gives "’s" the lemma "’".
    """
    given = {(word.form.lower(), word.tag) for word in trusted if word.lemma and not word.is_typo}
    return [
        word._replace(lemma="")
        if (word.form.lower(), word.tag) in given or word.form != row[FORM]
        else word
        for sentence in sentences
        for word, row in zip(_words_of(sentence), sentence.words, strict=True)
    ]


def _without_particle(word: GoldWord) -> GoldWord:
    """Dutch "geeft ... terug" gives "geeft" the lemma "terug_geven", which its form can't tell."""
    first, _, rest = word.lemma.partition("_")
    is_apart = (
        word.marks_parts and word.tag[0] == "VERB" and not word.form.lower().startswith(first)
    )
    return word._replace(lemma=rest) if is_apart else word


def _words_of(sentence: Sentence) -> list[GoldWord]:
    rows = sentence.words
    feats = [in_ud_order("".join(features_of(row).split())) for row in rows]
    has_feats = any(feats) or len(rows) <= MAX_FEATURELESS
    # The first piece of a broken word has the lemma of the whole.
    broken = {row[HEAD] for row in rows if row[DEPREL] == "goeswith"}
    return [
        GoldWord(
            normalized(row[FORM]),
            tag,
            "" if row[ID] in broken else " ".join(value_of(row[LEMMA]).split()),
            own if has_feats and row[ID] not in broken else None,
        )
        for row, tag, own in zip(rows, tag_pairs(sentence), feats, strict=True)
    ]


def keys_of(model: Morphology, types: Sequence[tuple[str, Tag]]) -> list[list[int]]:
    """Each form and tag's keys, by level. All are 0 for a form that is too long."""
    ids = tag_ids(model, [(*tag, "") for _, tag in types])
    return form_keys([form for form, _ in types], *ids[:, :2].T.tolist()).tolist()


def look_up(model: Morphology, types: Iterable[tuple[str, Tag]]) -> tuple[list[str], numpy.ndarray]:
    """Each form and tag's lemma, and its reading."""
    tags: dict[Tag, int] = {}
    forms, codes = [], []
    for form, tag in types:
        forms.append(form)
        codes.append(tags.setdefault(tag, len(tags)))
    readings = Readings(model, tag_ids(model, [(*tag, "") for tag in tags]))
    return readings.of_forms(Column.of(forms), numpy.array(codes, "int32"))
