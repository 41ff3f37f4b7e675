"""Documents on their way in, and on their way out as arrays."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy

from .engine.arrays import Parses
from .errors import UserError
from .formats.conllu.sentence import DEPREL, FORM, Sentence
from .pipeline.docs.conllu import tag_pairs


class Document(NamedTuple):
    text: str
    id: str | None = None
    # Plain text's paragraphs may be of any length, so they come in parts.
    is_first_part: bool = True
    is_last_part: bool = True


class Parsed(NamedTuple):
    documents: Sequence[Document]
    data: bytes  # their texts end to end, in UTF-8
    ends: list[int]  # of each text in `data`
    bounds: list[int]  # document i has the words bounds[i]:bounds[i + 1]
    spans: numpy.ndarray  # int32 (words, 2): each word's first byte, and its end
    parses: Parses
    relations: Sequence[str]  # by label, of which 0 is the root's
    tags: Sequence[tuple[str, str]]  # (UPOS, XPOS) by class; "" if there is none


def encoded(texts: Iterable[str]) -> tuple[bytes, list[int]]:
    """The texts end to end, and where each ends."""
    parts = [text.encode() for text in texts]
    return b"".join(parts), list(accumulate(map(len, parts)))


def from_sentences(
    documents: Sequence[Document], sentences: Iterable[Iterable[Sentence]]
) -> Parsed:
    """Each document's parsed sentences, whose words must follow one another in its text."""
    data, ends = encoded(document.text for document in documents)
    relations, tags = {"root": 0}, dict[tuple[str, str], int]()
    bounds, rows = [0], list[tuple[int, ...]]()
    for start, end, own in zip([0, *ends], ends, sentences, strict=False):
        for sentence in own:
            first = len(rows)
            columns = sentence.words, sentence.heads, tag_pairs(sentence)
            for row, head, pair in zip(*columns, strict=True):
                span = _locate(row[FORM], data, start, end)
                tag = tags.setdefault(pair, len(tags))
                label = relations.setdefault(row[DEPREL], len(relations)) if head else 0
                opens = 1 if len(rows) == first else -1
                rows.append((*span, opens, tag, first + head - 1 if head else len(rows), label))
                start = span[1]
        bounds.append(len(rows))
    table = numpy.array(rows, "int32").reshape(-1, 6)
    kinds = "int8", "uint16", "int32", "uint16"
    starts, classes, heads, labels = (table[:, 2 + i].astype(kind) for i, kind in enumerate(kinds))
    parses = Parses(starts, classes, heads, labels, None)
    spans = table[:, :2].copy()
    return Parsed(documents, data, ends, bounds, spans, parses, list(relations), list(tags))


def _locate(form: str, data: bytes, start: int, end: int) -> tuple[int, int]:
    """Whitespace inside a word may differ between the form and the text."""
    first = None
    for part in form.encode().split():
        found = data.find(part, start, end)
        if found < 0:
            raise UserError(f"the pipeline gave the word {form[:40]!r}, which is not in the text")
        first, start = found if first is None else first, found + len(part)
    assert first is not None
    return first, start
