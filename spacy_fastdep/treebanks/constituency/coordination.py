"""Divides a phrase's children into conjuncts."""

from collections.abc import Iterator
from dataclasses import dataclass

from .patterns import Pattern, table_rows
from .tree import Node

# What a stretch between separators must hold to count as a conjunct.
CONJUNCTS = """
# phrase            conjunct
NP|NML|NX|WHNP|NAC  NP|NML|NX|WHNP!ADVERBIAL,NN*|PRP*|CD|FW|QP|DT,+ETC
VP                  VP|VB*|MD
S|SQ|SINV|SBARQ     S|SQ|SINV|SBARQ|FRAG!ADVERBIAL!SBJ,+ETC
SBAR                SBAR|SBARQ|S,WH*
PP|WHPP             PP|WHPP|IN|TO|VBG
ADJP                ADJP|JJ*|VBN|VBG|NN*|NML|CD|RB*
*                   !punct
"""
_CONJUNCTS = [(Pattern(phrase), Pattern(conjunct)) for phrase, conjunct in table_rows(CONJUNCTS)]
COORDINATOR = Pattern("CC|CONJP")
_CLAUSE = Pattern("S")
_LATER_VERB_PHRASE = Pattern("VP+SET_OFF")


@dataclass
class Conjunct:
    before: list[Node]  # the separators and asides since the last conjunct
    members: list[Node]


def find_conjuncts(phrase: Node, also_separates: Pattern) -> tuple[list[Conjunct], list[Node]]:
    """The conjuncts, if there are two or more, and the children after the last."""
    children = phrase.children
    is_list = _is_list(phrase)
    links = [
        position
        for position, child in enumerate(children)
        if position and (COORDINATOR.matches(child) or also_separates.matches(child))
    ]
    if not links and not is_list:
        return [], []
    is_conjunct = next(pattern for row, pattern in _CONJUNCTS if row.matches(phrase)).matches
    last_link = len(children) if is_list else links[-1]
    if phrase.category == "SBAR" and phrase.child("S") and not phrase.child("SBAR"):
        is_conjunct = _CLAUSE.matches
    conjuncts: list[Conjunct] = []
    waiting: list[Node] = []
    position, is_closed = 0, False
    for stretch, is_separator in _stretches(children, set(links)):
        if is_separator or is_closed or not any(map(is_conjunct, stretch)):
            waiting += stretch
        else:
            conjuncts.append(Conjunct(waiting, stretch))
            waiting, is_closed = [], position > last_link
        position += len(stretch)
    is_linked = is_list or any(
        COORDINATOR.matches(child) or also_separates.matches(child)
        for conjunct in conjuncts[1:]
        for child in conjunct.before
    )
    return (conjuncts, waiting) if len(conjuncts) > 1 and is_linked else ([], [])


def _is_list(phrase: Node) -> bool:
    """Whether it is a coordination even if it has no coordinator."""
    children = phrase.children
    if phrase.category == "UCP" or any(child.marks & {"ETC", "etc"} for child in children[1:]):
        return True
    opens_with_verb_phrase = phrase.category == children[0].category == "VP"
    return opens_with_verb_phrase and any(map(_LATER_VERB_PHRASE.matches, children))


def _stretches(children: list[Node], links: set[int]) -> Iterator[tuple[list[Node], bool]]:
    stretch: list[Node] = []
    for position, child in enumerate(children):
        if position in links or child.category in (",", ":"):
            if stretch:
                yield stretch, False
            yield [child], True
            stretch = []
        else:
            stretch.append(child)
    if stretch:
        yield stretch, False
