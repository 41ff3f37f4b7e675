"""Annotations as an Arrow table with a row for each sentence, entity or noun chunk."""

from collections.abc import Sequence
from typing import Any

import numpy

from ..annotations import Annotations, Column, depths
from ..errors import UserError
from .arrow_arrays import array_of, key_arrays, with_kept
from .fields import word_strings
from .places import Places
from .strings import Strings

# The first and the last word of each span, counted among those of some `Places`.
_Spans = tuple[numpy.ndarray, numpy.ndarray]
_OF_ROOTS = {"words": "root_word", "lemmas": "root_lemma", "deprels": "deprel"}
_OF_HEADS = {"words": "head_word", "lemmas": "head_lemma"}


def sentence_rows(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    firsts = numpy.flatnonzero(parsed.starts[places.first_word : places.end_word] == 1)
    lasts = numpy.append(firsts, places.end_word - places.first_word)[1:] - 1
    return with_kept(_span_columns(parsed, places, (firsts, lasts), False), parsed, places, kept)


def entity_rows(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    if "entities" not in parsed.columns:
        raise UserError("this model finds no entities")
    codes, tags = parsed.columns["entities"]
    codes = codes[places.first_word : places.end_word]
    begins, is_inside = (
        numpy.array([tag.startswith(place) for tag in tags], bool)[codes] for place in "BI"
    )
    firsts, stops = numpy.flatnonzero(begins), numpy.flatnonzero(numpy.append(~is_inside, True))
    spans = firsts, stops[stops.searchsorted(firsts, "right")] - 1
    labels = Column(codes[firsts], tuple(tag[2:] for tag in tags))
    columns = _span_columns(parsed, places, spans, True)
    columns["label"] = array_of(Strings(labels, None, None, 0, len(firsts)))
    return with_kept(columns, parsed, places, kept)


def noun_chunk_rows(parsed: Annotations, places: Places, kept: Sequence[str]) -> dict[str, Any]:
    assert parsed.noun_chunks is not None
    first, end = parsed.noun_chunks[:, 0].searchsorted([places.first_word, places.end_word])
    spans = parsed.noun_chunks[first:end] - places.first_word
    columns = _span_columns(parsed, places, (spans[:, 0], spans[:, 1] - 1), True)
    return with_kept(columns, parsed, places, kept)


def _span_columns(
    parsed: Annotations, places: Places, spans: _Spans, has_head: bool
) -> dict[str, Any]:
    assert parsed.surface
    (firsts, lasts), bytes_of_words = spans, parsed.surface.spans[places.first_word :]
    numbers, sentences, positions, offsets, heads, head_rows = places.of_words()
    stretches = numpy.stack([bytes_of_words[firsts, 0], bytes_of_words[lasts, 1]], axis=1)
    roots, strings = _roots(spans, head_rows), word_strings(parsed, places)
    columns = {
        **key_arrays(parsed, places, numbers[firsts]),
        "sentence": array_of(sentences[firsts]),
        "text": array_of(Strings(None, parsed.surface.data, stretches, 0, len(firsts))),
        "offset": array_of(offsets[firsts]),
        "end": array_of(places.word_ends(offsets)[lasts]),
        "left_edge": array_of(positions[firsts]),
        "right_edge": array_of(positions[lasts]),
        "root": array_of(positions[roots]),
    }
    if has_head:
        columns["head"] = array_of(heads[roots])
        for names, rows in (_OF_ROOTS, roots), (_OF_HEADS, head_rows[roots]):
            columns |= {
                new: array_of(strings[old], rows) for old, new in names.items() if old in strings
            }
    return columns


def _roots(spans: _Spans, heads: numpy.ndarray) -> numpy.ndarray:
    """Of each span, the word that is nearest to its sentence's root, and of those the first."""
    words = numpy.arange(len(heads))
    ranks = numpy.append(depths(heads) * len(words) + words, 0)
    edges = numpy.stack([spans[0], spans[1] + 1], axis=1).ravel()
    return (numpy.minimum.reduceat(ranks, edges)[::2] % max(len(words), 1)).astype("int32")
