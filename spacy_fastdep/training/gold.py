"""Reference Docs as gold sentences, with what is missing marked as missing.

Training reads the reference's own words, so it does not matter how a tokenizer splits them.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy
from spacy.attrs import DEP, HEAD, MORPH, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import UserError
from ..transitions.partial import UNKNOWN, complete
from ..transitions.projectivity import check_acyclic, lift

_CASE = re.compile(r"(?:^|\|)Case=([^|]+)")


class GoldSentence(NamedTuple):
    # One projective tree, with stand-ins for unknown heads. None if no head is known.
    heads: numpy.ndarray | None
    head_is_known: numpy.ndarray
    # As in `Inventory.labels`; None for a root, and where the relation is unknown.
    labels: list[tuple[str, str] | None]
    tags: list[tuple[str, str]]
    n_lifted: int
    # For each word, whether it is sure to start a sentence, or sure not to.
    start_is_known: numpy.ndarray
    # Each word's grammatical case or "". Empty if none has one, as the data may just lack them.
    cases: Sequence[str] = ()

    def cased_tags(self) -> Iterator[tuple[tuple[str, str], str | None]]:
        return zip_longest(self.tags, self.cases)


def word_texts(doc: Doc, positions: numpy.ndarray) -> list[str]:
    return _strings(doc, doc.to_array(ORTH)[positions])


def aligned_tokens(example: Example, positions: numpy.ndarray) -> numpy.ndarray:
    """For the reference's tokens at `positions`, the predicted token that each starts in."""
    predicted, reference = example.predicted, example.reference
    if not len(positions) or numpy.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
        return positions
    y2x = example.alignment.y2x
    return y2x.data.ravel()[(numpy.cumsum(y2x.lengths) - y2x.lengths)[positions]]


def outside_tags(example: Example, positions: numpy.ndarray, source: str) -> list[str]:
    """The tags that the parser will meet, where the predicted Doc has them, or else the gold."""
    attribute = {"upos": POS, "xpos": TAG}[source]
    doc = example.reference
    if example.predicted.has_annotation(attribute):
        doc, positions = example.predicted, aligned_tokens(example, positions)
    return _annotations(doc, doc.to_array(attribute)[positions])


def read_gold(doc: Doc, positions: numpy.ndarray) -> list[GoldSentence]:
    """The sentences over the tokens at `positions`, which leave out whitespace."""
    if not len(positions):
        return []
    columns = doc.to_array([HEAD, SENT_START, DEP, POS, TAG, MORPH])
    deps, upos, xpos, morphs = (_annotations(doc, column) for column in columns[positions, 2:].T)
    tags = list(zip(upos, xpos, strict=True))
    cases = [found[1] if (found := morph and _CASE.search(morph)) else "" for morph in morphs]
    word_at = numpy.full(len(doc), UNKNOWN, "int32")
    word_at[positions] = numpy.arange(len(positions))
    heads = word_at[positions + columns[positions, 0].view("int64")]
    has_dep = numpy.array([dep != "" for dep in deps])
    heads[~has_dep] = UNKNOWN
    try:
        check_acyclic(numpy.where(heads == UNKNOWN, word_at[positions], heads))
    except ValueError as error:
        raise UserError(f"cannot train on {doc[:12].text!r}: {error}") from None

    sentence_ids = numpy.cumsum(columns[:, 1] == 1)[positions]
    bounds = [0, *(numpy.flatnonzero(numpy.diff(sentence_ids)) + 1).tolist(), len(positions)]
    # spaCy derives boundaries from heads, so a gap in the heads puts them in doubt.
    has_own_starts = not columns[:, 2].any() and doc.has_annotation("SENT_START")
    sentences: list[GoldSentence] = []
    was_whole = False
    for start, end in pairwise(bounds):
        local = heads[start:end] - start
        local[(local < 0) | (local >= end - start)] = UNKNOWN
        start_is_known = _is_under_arc(local) | has_own_starts
        is_whole = has_own_starts or bool((local != UNKNOWN).all())
        if sentences:
            start_is_known[0] = is_whole and was_whole
        else:
            start_is_known[0] = is_whole or start_is_known.any()
        gold = gold_sentence(local, deps[start:end], tags[start:end], start_is_known)
        sentences.append(gold._replace(cases=cases[start:end]) if any(cases[start:end]) else gold)
        was_whole = is_whole
    return sentences


def _is_under_arc(heads: numpy.ndarray) -> numpy.ndarray:
    """Whether a known arc passes from before each word to it or beyond."""
    words = numpy.arange(len(heads))
    heads = numpy.where(heads == UNKNOWN, words, heads)
    opened = numpy.bincount(numpy.minimum(words, heads), minlength=len(heads))
    change = opened - numpy.bincount(numpy.maximum(words, heads), minlength=len(heads))
    return change.cumsum() - change > 0


def _strings(doc: Doc, ids: numpy.ndarray) -> list[str]:
    strings = doc.vocab.strings
    return [strings[key] for key in ids.tolist()]


def _annotations(doc: Doc, ids: numpy.ndarray) -> list[str]:
    # `spacy convert` copies CoNLL-U's mark for a missing value as if it were a value.
    return ["" if text == "_" else text for text in _strings(doc, ids)]


def gold_sentence(
    heads: numpy.ndarray,
    deps: list[str],
    tags: list[tuple[str, str]],
    start_is_known: numpy.ndarray,
) -> GoldSentence:
    """`heads` are indices into the sentence, or UNKNOWN. They may be changed."""
    extra_roots = numpy.flatnonzero(heads == numpy.arange(len(heads)))[1:]
    heads[extra_roots] = UNKNOWN
    known = heads != UNKNOWN
    if not known.any():
        return GoldSentence(None, known, [None] * len(heads), tags, 0, start_is_known)
    whole = heads if known.all() else complete(heads)
    tree = lift(whole)
    is_lifted = (tree != whole) & known
    labels: list[tuple[str, str] | None] = []
    for word, (head, dep, lifted) in enumerate(zip(heads.tolist(), deps, is_lifted, strict=True)):
        is_arc = head not in (UNKNOWN, word) and dep.lower() != "root"
        labels.append((dep, deps[head] if lifted else "") if is_arc else None)
    return GoldSentence(tree, known, labels, tags, int(is_lifted.sum()), start_is_known)
