"""The notation of the rule tables.

    NP|NML        either category       NN*    any category that starts so      *   any node
    NP+SBJ        an NP with the mark SBJ      S!finite    an S without the mark finite
    NP+SBJ,EX     either pattern               +PRD        any node with the mark PRD

Marks are function tags, the word classes of `lexicon.py` and the notes listed in `marks.py`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .marks import KNOWN_MARKS
from .tree import Node


class _Alternative(NamedTuple):
    categories: re.Pattern[str]
    required: frozenset[str]
    forbidden: frozenset[str]


class Pattern:
    def __init__(self, text: str) -> None:
        self._alternatives = [_alternative(part) for part in text.split(",")]
        self.for_category = lru_cache(maxsize=256)(self._for_category)

    def _for_category(self, category: str) -> list[_Alternative]:
        return [option for option in self._alternatives if option.categories.fullmatch(category)]

    def matches(self, node: Node) -> bool:
        for _, required, forbidden in self.for_category(node.category):
            if required <= node.marks and forbidden.isdisjoint(node.marks):
                return True
        return False


def _alternative(text: str) -> _Alternative:
    categories, *marks = re.split("(?=[+!])", text)
    if unknown := [mark[1:] for mark in marks if mark[1:] not in KNOWN_MARKS]:
        raise ValueError(f"the rule pattern {text!r} names an unknown mark, {unknown[0]!r}")
    names = (re.escape(name).replace(r"\*", ".*") for name in (categories or "*").split("|"))
    return _Alternative(
        re.compile("|".join(names), re.DOTALL),
        frozenset(mark[1:] for mark in marks if mark[0] == "+"),
        frozenset(mark[1:] for mark in marks if mark[0] == "!"),
    )


def table_rows(table: str) -> Iterator[list[str]]:
    """The cells of each row. A # starts a comment, and an indented line continues a row."""
    for row in re.split(r"\n(?! )", re.sub(r"#.*", "", table)):
        if cells := row.split():
            yield cells


class HeadTable:
    """Rows of a phrase and then its possible heads, the best first.

    <NP is the first NP among the children and >NP the last. The first row that fits the phrase
    is used. If it finds no head, the first child that is not an aside is taken.
    """

    _ASIDE = Pattern("+punct,PRN|EDITED|META|CIT|LST|CAPTION")
    _PUNCTUATION = Pattern("+punct")

    def __init__(self, table: str) -> None:
        self._rows = [
            (Pattern(phrase), [({"<": 1, ">": -1}[head[0]], Pattern(head[1:])) for head in heads])
            for phrase, *heads in table_rows(table)
        ]

    def head(self, phrase: Node, children: Sequence[Node]) -> Node:
        if len(children) == 1:
            return children[0]
        candidates = (
            [child for child in children if not self._ASIDE.matches(child)]
            or [child for child in children if not self._PUNCTUATION.matches(child)]
            or children
        )
        searches = next((heads for row, heads in self._rows if row.matches(phrase)), [])
        for direction, pattern in searches:
            for child in candidates[::direction]:
                if pattern.matches(child):
                    return child
        return candidates[0]


class _LabelRow(NamedTuple):
    label: str
    dependent: Pattern
    phrase: Pattern
    side: str
    head: Pattern


class LabelTable:
    """Rows of label, dependent, phrase, side and head. The first row that fits gives the label.

    The dependent and the head are children of the phrase. The side is < for a dependent before
    the head, > for one after it and * for either. Cells left off the end fit anything.
    """

    def __init__(self, table: str) -> None:
        self._rows = []
        for cells in table_rows(table):
            label, dependent, phrase, side, head = cells + ["*"] * (5 - len(cells))
            if side not in ("<", ">", "*"):
                raise ValueError(f"the side in the rule {' '.join(cells)!r} is not <, > or *")
            row = _LabelRow(label, Pattern(dependent), Pattern(phrase), side, Pattern(head))
            self._rows.append(row)
        self._rows_for = lru_cache(maxsize=4096)(self._find_rows)

    def _find_rows(self, dependent: str, phrase: str, side: str) -> list[_LabelRow]:
        return [
            row
            for row in self._rows
            if row.side in (side, "*")
            and row.dependent.for_category(dependent)
            and row.phrase.for_category(phrase)
        ]

    def label(self, dependent: Node, phrase: Node, head: Node, *, is_before: bool) -> str:
        for row in self._rows_for(dependent.category, phrase.category, "<" if is_before else ">"):
            fits = row.dependent.matches(dependent) and row.phrase.matches(phrase)
            if fits and row.head.matches(head):
                return row.label
        return "dep"
