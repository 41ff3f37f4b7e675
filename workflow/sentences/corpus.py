"""What the segmenter learns from: marked text, split into a model's words."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy

from spacy_fastdep.annotations import encoded
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.runtime.text.tokenizer.tokens import AnyTokenizer
from spacy_fastdep.runtime.text.word_finder import find_words
from spacy_fastdep.runtime.text.words import OPENS_PARAGRAPH
from spacy_fastdep.training.layouts import RunningText
from spacy_fastdep.treebanks.raw_text import paragraphs_of, sentence_text

from .rules import DOUBT, START, marked
from .variants import Variants

# The most words to take from each file of plain text.
EDITED = {
    "text/wikipedia": 1_200_000,
    "text/gap": 300_000,
    "text/wikinews": 200_000,
    "text/fiction": 250_000,
    "text/openstax": 200_000,
    "text/sotu": 100_000,
    "text/blog_18f": 250_000,
    "text/blog_balter": 100_000,
    "text-more/elife_articles": 250_000,
    "text-more/plos": 200_000,
    "text-more/gov_handbook": 150_000,
    "text-more/legal_policies": 70_000,
    "text-more/recipes": 50_000,
}
INFORMAL = {
    "text/stackexchange_qa": 700_000,
    "text/stackexchange_meta": 400_000,
    "text/wikipedia_talk": 500_000,
    "text/persuasion": 300_000,
    "text/casino": 150_000,
    "text-more/sgd_dialogue": 150_000,
}
# A paragraph is left out if it has so many words in a row from a held-out document.
_OVERLAP = 8


def gold_paragraphs(sentences: Sequence[Sentence]) -> list[str]:
    return [" ".join(START + sentence_text(one) for one in own) for own in paragraphs_of(sentences)]


def plain_paragraphs(
    data: Path, held_out: Iterable[Sentence], random: Random
) -> tuple[list[str], list[str]]:
    """The edited ones and the informal ones, marked by rule and then varied."""
    banned = {run for sentence in held_out for run in _runs(sentence_text(sentence))}

    def sample(limits: dict[str, int], is_edited: bool) -> list[str]:
        chosen = []
        for name, words_left in limits.items():
            lines = [line.strip() for line in read_lines(data / f"{name}.txt.xz")]
            random.shuffle(lines)
            for line in lines:
                if (words_left := words_left - line.count(" ") - 1) < 0:
                    break
                if line and line.isprintable() and banned.isdisjoint(_runs(line)):
                    chosen.append(marked(line, is_edited))
        random.shuffle(chosen)
        return chosen

    edited, informal = sample(EDITED, True), sample(INFORMAL, False)
    variants = Variants(edited + informal, random)
    return list(map(variants.edited, edited)), list(map(variants.informal, informal))


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = text.split()
    return zip(*(words[first:] for first in range(_OVERLAP)), strict=False)


def running_text(
    paragraphs: Sequence[str], tokenizer: AnyTokenizer, lexicon: Lexicon
) -> RunningText:
    """A mark that falls inside a word is lost."""
    with_marks = numpy.frombuffer("".join(paragraphs).encode(), "uint8")
    marks = numpy.flatnonzero((with_marks == ord(START)) | (with_marks == ord(DOUBT)))
    places, is_start = marks - numpy.arange(len(marks)), with_marks[marks] == ord(START)
    data, ends = encoded(text.replace(START, "").replace(DOUBT, "") for text in paragraphs)
    tokens = tokenizer.split(data, ends)
    words, firsts = find_words(lexicon, data, tokens, True)[0], tokens.spans[:, 0]
    starts = numpy.isin(firsts, places[is_start]) & tokens.token_starts
    starts |= words.flags & OPENS_PARAGRAPH > 0
    is_known = starts | ~numpy.isin(firsts, places[~is_start])
    return RunningText(words.features, words.flags, starts, is_known)
