"""Guesses the function tags of adjuncts, for trees that have none, such as CoNLL-2012's."""

from .phrase_parts import is_time, verb_of
from .tree import Node


def guess_function_tags(phrase: Node) -> None:
    verb = verb_of(phrase)
    verb_marks = verb.marks if verb else set()
    is_passive = verb is not None and verb.category == "VBN" and "PERFECT" not in phrase.marks
    takes_time_as_object = bool(verb_marks & {"be", "spending"})
    takes_infinitive = bool(verb_marks & {"be", "linking", "telling"})
    follows_complement = False
    for child in phrase.children:
        if child.category == "NP" and "SBJ" not in child.marks and is_time(child):
            if follows_complement or not takes_time_as_object:
                child.marks |= {"TMP", "ADVERBIAL"}
        elif child.category == "PP" and is_passive and child.child_marked("by"):
            if (agent := child.child("NP")) and not is_time(agent):
                child.marks.add("LGS")
        elif verb and follows_complement and not takes_infinitive and _is_infinitive(child):
            child.marks |= {"PRP", "ADVERBIAL"}
        follows_complement = follows_complement or child.category in ("NP", "PP", "ADJP")


def _is_infinitive(node: Node) -> bool:
    first = node.children[0] if node.category == "S" else None
    return first is not None and first.category == "VP" and first.child("TO") is not None
