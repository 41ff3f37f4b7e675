"""Matching two analyses of one text word by word, as the CoNLL 2018 shared task defines it."""

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple

from ..errors import FileError, UserError
from ..formats.conllu.sentence import FORM, Row, Sentence

ROOT = -1
Extent = tuple[int, int]


class Word(NamedTuple):
    row: Row
    extent: Extent  # of its token, in the text without spaces
    is_in_multiword: bool
    head: int | None  # an index into the words, ROOT, or None if unknown


class Analysis:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.words: list[Word] = []
        self.tokens: list[Extent] = []
        self.sentences: list[Extent] = []
        self.places: list[tuple[str, int]] = []
        forms, end = [], 0
        for sentence in sentences:
            first_word, first_character = len(self.words), end
            heads = (h if h is None else first_word + h - 1 if h else ROOT for h in sentence.heads)
            for token in sentence.tokens():
                forms.append(_without_spaces(token.form))
                start, end = end, end + len(forms[-1])
                self.tokens.append((start, end))
                self.words += [
                    Word(row, (start, end), token.is_multiword, next(heads)) for row in token.words
                ]
            self.sentences.append((first_character, end))
            self.places.append((sentence.source, sentence.line))
        self.text = "".join(forms)

    def place_of(self, character: int) -> tuple[str, int]:
        starts = [start for start, _ in self.sentences]
        return self.places[bisect_right(starts, character) - 1]


def align(gold: Analysis, system: Analysis) -> dict[int, int]:
    """The gold word of each system word that has one.

    Words match if they cover the same characters or, within multiword tokens, by their forms.
    """
    _require_same_text(gold, system)
    regions = _multiword_regions(gold.words + system.words)
    starts = [start for start, _ in regions]
    groups: dict[tuple[Extent, bool], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, analysis in enumerate([gold, system]):
        for index, word in enumerate(analysis.words):
            region = bisect_right(starts, word.extent[0]) - 1
            by_form = region >= 0 and word.extent[1] <= regions[region][1]
            groups[regions[region] if by_form else word.extent, by_form][side].append(index)

    gold_of = {}
    for (_, by_form), (gold_words, system_words) in groups.items():
        pairs: Iterable[tuple[int, int]] = [(0, 0)] if gold_words and system_words else []
        if by_form:
            pairs = _common_subsequence(
                [gold.words[i].row[FORM].lower() for i in gold_words],
                [system.words[i].row[FORM].lower() for i in system_words],
            )
        gold_of.update({system_words[j]: gold_words[i] for i, j in pairs})
    return gold_of


def _without_spaces(form: str) -> str:
    if form.isalnum():
        return form
    return "".join(c for c in form if not c.isspace() and unicodedata.category(c) != "Zs")


def _require_same_text(gold: Analysis, system: Analysis) -> None:
    if not system.words:
        raise UserError("the system's output has no sentences")
    if gold.text != system.text:
        at = len(commonprefix([gold.text, system.text]))
        source, line = gold.place_of(at)
        ours, theirs = (repr(side.text[at : at + 20]) for side in (system, gold))
        cause = f"the text goes on {ours}, but in {source}, line {line}, it goes on {theirs}"
        if not system.place_of(at)[0]:
            raise FileError(source, line, f"the tokenizer changed the text {theirs} to {ours}")
        raise FileError(*system.place_of(at), cause)


def _multiword_regions(words: list[Word]) -> list[Extent]:
    regions: list[Extent] = []
    for start, end in sorted({word.extent for word in words if word.is_in_multiword}):
        if regions and start < regions[-1][1]:
            regions[-1] = (regions[-1][0], max(end, regions[-1][1]))
        else:
            regions.append((start, end))
    return regions


def _common_subsequence(first: list[str], second: list[str]) -> Iterator[tuple[int, int]]:
    # Not difflib, whose matching is not always the longest.
    longest = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for i in reversed(range(len(first))):
        for j in reversed(range(len(second))):
            matched = longest[i + 1][j + 1] + (first[i] == second[j])
            longest[i][j] = max(matched, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while longest[i][j]:
        if first[i] == second[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i + 1][j] == longest[i][j]:
            i += 1
        else:
            j += 1
