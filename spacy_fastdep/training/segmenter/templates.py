"""Made-up passages that show the rare kinds of sentence boundary. `docs/training.md` explains."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import TypeVar

from ...formats.conllu.sentence import FORM, UPOS, Sentence
from ..text.boundaries import Boundaries

START = "¶"
BLANK = re.compile(r"\{([^{}]+)\}")
KINDS = ["sentence", "plain", "question", "start", "end", "Name", "noun", "number", "A", "a"]
KINDS += ["abbreviation", "Abbreviation", "title", "heading", "open", "close"]
# For any language that has capitals and spaces. A repeated line is drawn more often.
_CASED = [
    *["¶{start} {abbreviation} {number} {end} ¶{sentence}"] * 2,
    "¶{start} {abbreviation} {end} ¶{sentence}",
    "¶{start} ({abbreviation} {number}) {end}",
    "¶{start} {abbreviation} {number}. ¶{sentence}",
    "¶{start} {title} {Name} {end} ¶{sentence}",
    "¶{sentence} ¶{Abbreviation} {number} {end}",
    "¶{sentence} ¶{title} {Name} {end}",
    *["¶{start} {abbreviation} ¶{plain}"] * 2,
    "¶{start} {A}. {Name} {end}",
    "¶{sentence}[{number}] ¶{sentence}",
    "¶{sentence}{[1][2], [7],[4][12][13]} ¶{sentence}",
    "¶{sentence} ¶**{sentence}** ¶{sentence}",
    "¶*{sentence}* ¶{sentence}",
    "¶{sentence} ¶({sentence}) ¶{sentence}",
    "¶{start}: {open}{sentence}{close} ¶{sentence}",
    "¶{title} {Name} {end} ¶{start} {title} {Name} {end}",
    *["¶{heading}\n¶{sentence}"] * 2,
    "¶{sentence}\n¶{heading}\n¶{sentence}",
    "¶{2. ,3 ,3.1 ,# }{heading}\n¶{sentence}",
    "¶{Name} {number}: {heading}\n¶{sentence}",
]
_ANY = [
    "¶{sentence} ¶{open}{sentence}{close} ¶{plain}",
    "¶{open}{sentence} ¶{sentence}{close} ¶{plain}",
]
_NUMBERS = ["3", "3", "3", "12", "12", "250", "1450", "2a", "4B", "2.1"]
# In words. Less of the time then goes on the easy places inside sentences.
MAX_SENTENCE, MAX_PART = 16, 6
_ENDS = tuple(".!?。！？؟")
Item = TypeVar("Item")


def telling_words(abbreviations: Iterable[str], templates: Iterable[str]) -> set[str]:
    """The words that decide a boundary, as a model lists them, with a stop and without."""
    own = (word for one in templates for word in re.findall(r"[^\W\d_][\w.]*", one))
    stems = {word.lower().rstrip(".") for word in (*abbreviations, *own)}
    return stems | {f"{stem}." for stem in stems}


class Templates:
    """The blanks are filled from `sentences`. A template is left out if they can't fill it."""

    def __init__(self, sentences: Sequence[Sentence], rules: Boundaries, is_unspaced: bool) -> None:
        self.chance, self.is_unspaced = random.Random(0), is_unspaced
        self.choices: dict[str, list[str]] = {kind: [] for kind in KINDS}
        for sentence in sentences:
            self._take(sentence, rules)
        listed, sides = sorted(rules.abbreviations), rules.text.quote_sides
        self.choices |= {"number": _NUMBERS, "A": [*ascii_uppercase], "a": [*ascii_lowercase]}
        self.choices |= {
            "abbreviation": listed,
            "Abbreviation": [one[0].upper() + one[1:] for one in listed],
            "title": [one for one in listed if one[0].isupper()],
        }
        pairs = [pair for pair in ("“”", "„“", "„”", "«»", "»«") if sides.get(pair[0])]
        self.quotes = [pair for pair in pairs if sides.get(pair[1]) is False]
        self.quotes += ["「」", "（）"] if is_unspaced else ['""']

    def _take(self, sentence: Sentence, rules: Boundaries) -> None:
        text, choices = sentence.text().strip(), self.choices
        chunks, first = text.split(), sentence.words[0][FORM]
        for row in sentence.words[1:]:
            if row[UPOS] == "NOUN" and row[FORM].isalpha():
                choices["noun"].append(row[FORM])
            elif row[UPOS] == "PROPN" and row[FORM].isalpha() and row[FORM].istitle():
                choices["Name"].append(row[FORM])
        self._take_heading(sentence)
        is_whole = first[0].isalpha() and not first[0].islower() and text.endswith(_ENDS)
        if not is_whole or not text[-2:-1].isalpha() or re.search(f'[{START}"“”«»„「」]', text):
            return
        if len(sentence.words) <= MAX_SENTENCE:
            choices["sentence"].append(text)
            if text[-1] != "." and text[-1] in _ENDS:
                choices["question"].append(text)
            if rules.text.is_starter(first) or not first[0].isupper():
                choices["plain"].append(text)
        size = 1 + int(self.chance.random() * MAX_PART)
        if len(chunks) > size + 1:
            if chunks[size - 1].isalpha() and chunks[size - 1].islower():
                choices["start"].append(" ".join(chunks[:size]))
            if chunks[-size - 1].isalpha() and chunks[-size - 1].islower():
                choices["end"].append(" ".join(chunks[-size - 1 :]))

    def _take_heading(self, sentence: Sentence) -> None:
        """A few words that end in a noun, with one capital or with one for each long word."""
        rows = sentence.words
        end = 1 + int(self.chance.random() * len(rows))
        rows = rows[max(end - self._pick([1, 1, 2, 2, 3, 4, 6]), 0) : end]
        is_phrase = rows[-1][UPOS] == "NOUN" and rows[0][UPOS] in ("NOUN", "ADJ", "DET", "PROPN")
        if is_phrase and all(row[FORM].isalpha() for row in rows):
            is_titled = self.chance.random() < 0.5
            words = [row[FORM] for row in rows]
            heading = " ".join(one.title() if is_titled and one[3:] else one for one in words)
            self.choices["heading"].append(heading[0].upper() + heading[1:])

    def passages(self, own: Sequence[str], count: int) -> Iterator[str]:
        """From the common templates and a recipe's `own`, with START before each sentence."""
        wanted = [*_ANY, *(_CASED if self.choices["start"] else ()), *own]
        usable = [
            one
            for one in wanted
            if all(self.choices[kind] for kind in BLANK.findall(one) if kind in KINDS[:-2])
        ]
        for number in range(count if usable else 0):
            pair = self._pick(self.quotes)
            self.choices |= {"open": [pair[0]], "close": [pair[1]]}
            text = BLANK.sub(self._fill, usable[number % len(usable)])
            yield text.replace(f" {START}", START) if self.is_unspaced else text

    def _fill(self, blank: re.Match) -> str:
        return self._pick(self.choices.get(blank[1]) or blank[1].split(","))

    def _pick(self, options: Sequence[Item]) -> Item:
        # Of `random`'s methods, only this one gives the same numbers in every Python.
        return options[int(self.chance.random() * len(options))]
