"""A treebank's words, as lemmas and features are learned from them."""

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
Tag = tuple[str, str]


class GoldWord(NamedTuple):
    form: str  # normalised
    tag: Tag
    lemma: str  # "" if unknown
    feats: str | None

    @property
    def is_typo(self) -> bool:
        return "Typo=Yes" in (self.feats or "")


def gold_words(sentence: Sentence) -> list[GoldWord]:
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


def silver_words(sentence: Sentence) -> list[GoldWord]:
    """A teacher's rules may not know every spelling: spaCy gives "’s" the lemma "’"."""
    return [
        word if word.form == row[FORM] else word._replace(lemma="")
        for word, row in zip(gold_words(sentence), sentence.words, strict=True)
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
