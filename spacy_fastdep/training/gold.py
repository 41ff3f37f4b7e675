"""Gold sentences, with what is missing marked as missing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy

from ..formats.conllu.entities import entity_tags
from ..formats.conllu.sentence import BLANK, FEATS, Sentence, arcs_of, tag_pairs, words_and_spaces
from ..runtime.text.words import SPACE_AFTER
from ..storage.entities import classes_of
from ..transitions.partial import UNKNOWN, complete
from ..transitions.projectivity import lift

NO_TREE = -1
_CASE = re.compile(r"(?:^|\|)Case=([^|]+)")


class GoldSentence(NamedTuple):
    """Each field has a value for each word."""

    texts: Sequence[str]
    # As in the engine's `Words`.
    flags: numpy.ndarray
    # One projective tree, with stand-ins for unknown heads. All are NO_TREE if none is known.
    heads: numpy.ndarray
    head_is_known: numpy.ndarray
    # Whether the word is sure to start a sentence, or sure not to.
    start_is_known: numpy.ndarray
    # As in `Inventory.labels`; None for a root, and where the relation is unknown.
    labels: Sequence[tuple[str, str] | None]
    # (UPOS, XPOS) and the grammatical case, which is None if the sentence has no features at all.
    # An XPOS is "" if it is unknown, and BLANK if the word has none.
    tags: Sequence[tuple[tuple[str, str], str | None]]
    # The names of the entity head's classes, or None where they are unknown.
    entities: Sequence[str | None]


def gold_sentence(
    texts: Sequence[str],
    flags: numpy.ndarray,
    heads: numpy.ndarray,
    relations: Sequence[str],
    tags: Sequence[tuple[str, str]],
    features: Sequence[str],
    start_is_known: numpy.ndarray,
    spans: Sequence[str | None] | None,
) -> GoldSentence:
    """`heads` are indices into the sentence, or UNKNOWN. They may be changed.

    `spans` are the entities' tags, as `classes_of` takes them.
    """
    extra_roots = numpy.flatnonzero(heads == numpy.arange(len(heads)))[1:]
    heads[extra_roots] = UNKNOWN
    known = heads != UNKNOWN
    whole = complete(heads) if known.any() and not known.all() else heads
    tree = lift(whole) if known.any() else numpy.full_like(heads, NO_TREE)
    labels: list[tuple[str, str] | None] = []
    for word, (head, is_lifted) in enumerate(zip(heads.tolist(), tree != whole, strict=True)):
        is_arc = head not in (UNKNOWN, word) and relations[word].lower() != "root"
        labels.append((relations[word], relations[head] if is_lifted else "") if is_arc else None)
    cases: list[str | None] = [None] * len(texts)
    if any(features):
        cases = [found[1] if (found := _CASE.search(text)) else "" for text in features]
    if any(xpos for _, xpos in tags):
        # Some schemes give no XPOS to a plain noun or verb, and that is an answer too.
        tags = [(upos, xpos or (BLANK if upos else "")) for upos, xpos in tags]
    cased_tags = list(zip(tags, cases, strict=True))
    entities = classes_of(spans) if spans else [None] * len(texts)
    return GoldSentence(texts, flags, tree, known, start_is_known, labels, cased_tags, entities)


def from_conllu(sentence: Sentence, teaches_starts: bool = True) -> GoldSentence:
    texts, spaces = words_and_spaces(sentence)
    heads, relations = arcs_of(sentence)
    return gold_sentence(
        texts,
        numpy.array(spaces, "uint8") * SPACE_AFTER,
        numpy.array([UNKNOWN if head is None else head for head in heads], "int32"),
        relations,
        tag_pairs(sentence),
        ["" if row[FEATS] == BLANK else row[FEATS] for row in sentence.words],
        numpy.full(len(texts), teaches_starts),
        entity_tags(sentence),
    )
