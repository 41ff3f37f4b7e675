"""Constructions that UD and the Penn Treebank bracket differently."""

from .patterns import Pattern
from .phrase_parts import verb_of
from .tree import Node
from .verbs import FINITE_VERB

_RAISING_CLAUSE = Pattern("S+subject!ADVERBIAL!SET_OFF!EXTRAPOSED")
_NOMINAL_CLAUSE = Pattern("SBAR+NOM,SBAR+SBJ")


def head_free_relatives(root: Node) -> None:
    """In "eat what they grow", "what" is the object and the rest is its relative clause."""
    for phrase in root.phrases():
        for clause in phrase.children:
            is_nominal = _NOMINAL_CLAUSE.matches(clause) or phrase.category == "PP"
            if clause.category != "SBAR" or not is_nominal or not clause.child("S"):
                continue
            first = clause.children[0]
            if len(first.children) == 1 and "free_relative" in first.children[0].marks:
                first.category, first.index = "NP", ""
                first.marks.discard("SBJ")
                relative = Node("SBAR", clause.children[1:], marks={"wh"})
                clause.category, clause.children = "NP", [first, relative]


def raise_subjects(phrase: Node) -> None:
    """In "let them go" and "call it art", the lower subject is the upper verb's object."""
    verb = verb_of(phrase) if phrase.category == "VP" else None
    clause = phrase.child("S")
    if not verb or "be" in verb.marks or not clause or not _RAISING_CLAUSE.matches(clause):
        return
    subject = clause.child_marked("SBJ")
    if not subject or subject.category != "NP" or len(clause.children) == 1 or _is_finite(clause):
        return
    clause.children.remove(subject)
    clause.marks.discard("subject")
    subject.marks.discard("SBJ")
    phrase.children.insert(phrase.children.index(clause), subject)


def _is_finite(clause: Node) -> bool:
    phrase: Node | None = clause
    while phrase and not phrase.child("TO") and not verb_of(phrase):
        phrase = phrase.child("VP")
    return phrase is not None and any(map(FINITE_VERB.matches, phrase.children))


def dissolve_correlatives(phrase: Node) -> None:
    """The adverbs of "not only … but also" modify the conjuncts."""
    children: list[Node] = []
    for child in phrase.children:
        is_adverbial = child.category == "CONJP" and (
            child.child("CC") or (child.child_marked("not") and len(child.children) > 1)
        )
        children += child.children if is_adverbial else [child]
    phrase.children = children
