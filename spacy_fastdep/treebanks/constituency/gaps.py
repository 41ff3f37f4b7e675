"""Finds the place of a fronted wh-phrase in a tree that has no trace to show it."""

from .phrase_parts import CLAUSES, objects_of, verb_of
from .tree import Node


def fill_gaps(root: Node) -> None:
    for phrase in root.phrases():
        if phrase.category not in ("SBAR", "SBARQ"):
            continue
        fronted, clause = phrase.child("WHNP", "WHADJP"), phrase.child(*CLAUSES)
        if not fronted or not clause:
            continue
        while not clause.child("VP") and (conjunct := clause.child(*CLAUSES)):
            clause = conjunct
        phrase.children.remove(fronted)
        filler = Node("NP" if fronted.category == "WHNP" else "ADJP", [fronted], marks={"WH"})
        if _lacks_subject(clause):
            filler.marks.add("SBJ")
            clause.children.insert(0, filler)
        else:
            site = _object_site(clause)
            verb = verb_of(site)
            has_object = not verb or objects_of(site)
            at = len(site.children) if has_object or not verb else site.children.index(verb) + 1
            site.children.insert(at, filler)


def _lacks_subject(clause: Node) -> bool:
    if clause.child_marked("SBJ") or clause.child("NP"):
        return False
    verb_phrase = clause.child("VP")
    return not (verb_phrase and verb_phrase.child("TO"))


def _object_site(phrase: Node) -> Node:
    """The stranded preposition, or else the innermost verb phrase that lacks a complement."""
    while True:
        for child in phrase.children:
            if child.category == "PP" and len(child.children) == 1 and child.children[0].word:
                return child
        complement = phrase.child("S") if phrase.category == "VP" else None
        if complement and (complement.child("NP") or objects_of(phrase) or _is_adjunct(complement)):
            complement = None
        inner = phrase.child("VP") or (complement and complement.child("VP"))
        if not inner:
            return phrase
        phrase = inner


def _is_adjunct(clause: Node) -> bool:
    return bool(clause.marks & {"ADV", "PRP"})
