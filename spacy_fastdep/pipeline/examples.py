"""spaCy's Examples as training data.

Training reads the reference's own words, so it does not matter how a tokenizer splits them.
"""

from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, MORPH, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import UserError
from ..runtime.text.lexicon import Lexicons
from ..training.corpus import GoldBatch, PackedCorpus
from ..training.gold import GoldSentence, gold_sentence
from ..training.trainer import Trainer
from ..transitions.partial import UNKNOWN
from ..transitions.projectivity import check_acyclic
from .docs.reader import DocWords, read_docs

# Telling words from whitespace, and finding their spacing, needs no vocabulary.
_LEXICONS = Lexicons()


def pack(examples: Iterable[Example]) -> PackedCorpus:
    return PackedCorpus(one for example in examples for one in read_gold(example.reference))


def gold_batch(examples: list[Example], trainer: Trainer) -> GoldBatch | None:
    """The examples as one run of sentences each. None if they have no words."""
    if not (corpus := pack(examples)):
        return None
    positions = [_read(example.reference).positions for example in examples]
    runs = [range(*pair) for pair in pairwise(accumulate(map(len, positions), initial=0))]
    gold = trainer.encode(corpus).batch([run for run in runs if run])
    by_doc, settings = list(zip(examples, positions, strict=True)), trainer.settings
    if settings.reads_doc_tags:
        tags = [tag for pair in by_doc for tag in _outside_tags(*pair, settings.tags.source)]
        gold = gold._replace(outside_tags=tags)
    if settings.encoder.kind == "tok2vec":
        docs = [example.predicted for example in examples]
        firsts = accumulate(map(len, docs), initial=0)
        tokens = [n + _aligned_tokens(*pair) for n, pair in zip(firsts, by_doc, strict=False)]
        gold = gold._replace(docs=docs, tokens=numpy.concatenate(tokens).astype("int32"))
    return gold


def _read(doc: Doc) -> DocWords:
    return read_docs([doc], _LEXICONS.current())


def _aligned_tokens(example: Example, positions: numpy.ndarray) -> numpy.ndarray:
    """For the reference's tokens at `positions`, the predicted token that each starts in."""
    predicted, reference = example.predicted, example.reference
    if not len(positions) or numpy.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
        return positions
    y2x = example.alignment.y2x
    return y2x.data.ravel()[(numpy.cumsum(y2x.lengths) - y2x.lengths)[positions]]


def _outside_tags(example: Example, positions: numpy.ndarray, source: str) -> list[str]:
    """The tags that the parser will meet, where the predicted Doc has them, or else the gold."""
    attribute = {"upos": POS, "xpos": TAG}[source]
    doc = example.reference
    if example.predicted.has_annotation(attribute):
        doc, positions = example.predicted, _aligned_tokens(example, positions)
    return _annotations(doc, doc.to_array(attribute)[positions])


def read_gold(doc: Doc) -> list[GoldSentence]:
    """The Doc's sentences, without its whitespace tokens."""
    words, positions, *_ = _read(doc)
    if not len(positions):
        return []
    columns = doc.to_array([HEAD, SENT_START, DEP, POS, TAG, MORPH])
    deps, upos, xpos, morphs = (_annotations(doc, column) for column in columns[positions, 2:].T)
    texts, tags = _strings(doc, doc.to_array(ORTH)[positions]), list(zip(upos, xpos, strict=True))
    entities = _entity_tags(doc, positions)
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
        own = slice(start, end)
        sentences.append(
            gold_sentence(
                texts[own],
                words.flags[own],
                local,
                deps[own],
                tags[own],
                morphs[own],
                start_is_known,
                entities and entities[own],
            )
        )
        was_whole = is_whole
    return sentences


def _entity_tags(doc: Doc, positions: numpy.ndarray) -> list[str | None] | None:
    places, types = doc.to_array([ENT_IOB, ENT_TYPE])[positions].T
    if not places.any():
        return None
    pairs = zip(places.tolist(), _strings(doc, types), strict=True)
    return [(name and f"{'?I?B'[place]}-{name}") if place else None for place, name in pairs]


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
