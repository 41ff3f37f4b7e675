"""Rough answers about a phrase, for the steps that run before heads are known."""

from .patterns import Pattern
from .tree import Node

CLAUSES = ("S", "SQ", "SINV")
NOMINAL = Pattern("NP|NX|NML!ADVERBIAL")


def verb_of(phrase: Node) -> Node | None:
    """The phrase's own verb, and not that of a verb phrase inside it."""
    return next((child for child in phrase.children if child.word and "verb" in child.marks), None)


def main_verb_phrase(phrase: Node) -> Node:
    """The innermost one, under any auxiliaries. Of conjuncts it takes the first."""
    while inner := phrase.child("VP"):
        phrase = inner
    return phrase


def noun_of(phrase: Node) -> Node:
    while phrase.children:
        nouns = [child for child in phrase.children if child.word and "noun" in child.marks]
        phrase = nouns[-1] if nouns else phrase.children[0]
    return phrase


def is_time(phrase: Node) -> bool:
    return "time" in noun_of(phrase).marks


def objects_of(phrase: Node) -> list[Node]:
    return [
        child
        for child in phrase.children
        if NOMINAL.matches(child) and not child.marks & {"SBJ", "SET_OFF"} and not is_time(child)
    ]
