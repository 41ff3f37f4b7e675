"""Streams of text or CoNLL-U through a pipeline."""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language

from ..pipeline.loading import needs_tags
from ..treebanks import conllu_reader
from ..treebanks.docs import fill_predictions, sentences_of, unparsed_doc
from ..treebanks.faults import Faults
from ..treebanks.lines import checked_lines, content_suffix, peek, read_lines, source_name
from ..treebanks.sentence import Sentence

# A paragraph is cut at a sentence-final line past the first size, and anywhere past the second.
SOFT_LIMIT, HARD_LIMIT = 20_000, 500_000
_ENDS_SENTENCE = re.compile(r"""[.!?。！？]["'”’)\]]*\s*$""")
_BATCH_SIZE = 256


def parse_file(nlp: Language, path: Path, faults: Faults) -> Iterator[Sentence]:
    """CoNLL-U is told from text by its extension, or else by its first row."""
    source, suffix = source_name(path), content_suffix(path)
    head, lines = peek(read_lines(path))
    if suffix in conllu_reader.SUFFIXES or conllu_reader.looks_like_conllu(head):
        is_ddr = suffix in conllu_reader.DDR_SUFFIXES
        return parse_sentences(
            nlp, conllu_reader.parse_conllu(lines, source, faults, one_root=False, is_ddr=is_ddr)
        )
    return parse_text(nlp, checked_lines(lines, source))


def parse_sentences(nlp: Language, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    with_tags = needs_tags(nlp)
    pairs = ((unparsed_doc(nlp.vocab, sentence, with_tags), sentence) for sentence in sentences)
    for doc, sentence in nlp.pipe(pairs, as_tuples=True, batch_size=4 * _BATCH_SIZE):
        fill_predictions(sentence, doc)
        yield sentence


def parse_text(nlp: Language, lines: Iterable[str]) -> Iterator[Sentence]:
    numbers = itertools.count(1)
    for doc, is_new in nlp.pipe(paragraphs(lines), as_tuples=True, batch_size=_BATCH_SIZE):
        for sentence in sentences_of(doc):
            sentence.comments = ["# newpar"] if is_new else []
            sentence.comments += [
                f"# sent_id = {next(numbers)}",
                f"# text = {sentence.text().rstrip()}",
            ]
            is_new = False
            yield sentence


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Texts of a bounded size, each with whether a blank line came before it."""
    held: list[str] = []
    size, is_new = 0, True
    for piece in itertools.chain.from_iterable(map(_pieces, itertools.chain(lines, [""]))):
        is_blank = not piece.strip()
        if held and (is_blank or size + len(piece) > HARD_LIMIT or _is_good_cut(size, held[-1])):
            yield " ".join(held), is_new
            held, size, is_new = [], 0, False
        if is_blank:
            is_new = True
        else:
            held.append(piece)
            size += len(piece) + 1


def _is_good_cut(size: int, last_line: str) -> bool:
    return size > SOFT_LIMIT and _ENDS_SENTENCE.search(last_line[-20:]) is not None


def _pieces(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > HARD_LIMIT:
        limit = start + HARD_LIMIT
        cuts = (line.rfind(mark, start + 1, limit) + 1 for mark in (". ", "。", " "))
        cut = next((cut for cut in cuts if cut), limit)
        yield line[start:cut]
        start = cut
    yield line[start:]
