"""Annotations as an Arrow table with a row for each word, which is easy to query."""

from collections.abc import Sequence
from typing import Any

from ..annotations import PROBABILITY, Annotations
from .arrow_arrays import array_of, key_arrays, with_kept
from .fields import word_strings
from .places import Places

_AFTER_OFFSET = {"lemmas": "lemma", "upos": "upos", "xpos": "xpos", "feats": "feats"}
_AFTER_OFFSET |= {"entities": "entity", "deprels": "deprel"}
# Each row repeats these of its head, so that a query needs one join fewer.
_OF_HEADS = {"words": "head_word", "lemmas": "head_lemma", "upos": "head_upos"}


def word_rows(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    numbers, sentences, positions, offsets, heads, head_rows = places.of_words()
    strings, (left_edges, right_edges) = word_strings(parsed, places), places.subtree_edges()
    keys = key_arrays(parsed, places, numbers)
    lang = keys.pop("lang")
    columns = {
        **keys,
        "sentence": array_of(sentences),
        "position": array_of(positions),
        "word": array_of(strings["words"]),
        "offset": array_of(offsets),
        **{new: array_of(strings[old]) for old, new in _AFTER_OFFSET.items() if old in strings},
        "head": array_of(heads),
        **{
            new: array_of(strings[old], head_rows)
            for old, new in _OF_HEADS.items()
            if old in strings
        },
        "end": array_of(places.word_ends(offsets)),
        "left_edge": array_of(left_edges),
        "right_edge": array_of(right_edges),
        "lang": lang,
    }
    if parsed.probabilities is not None:
        columns[PROBABILITY] = array_of(parsed.probabilities[places.first_word : places.end_word])
    return with_kept(columns, parsed, places, kept)
