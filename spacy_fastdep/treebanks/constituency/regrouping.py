"""Adds the brackets that the Penn Treebank leaves out of flat noun phrases."""

from .patterns import Pattern
from .tree import Node

NOUN_PHRASE = Pattern("NP|NML|NX|WHNP")
_ADJECTIVE = Pattern("JJ*|VBN|VBG|ADJP")
_NOUN = Pattern("NN*|NML|NX")
_COMMON_NOUN = Pattern("NN|NNS")


def group_modifiers(phrase: Node) -> None:
    """[red and blue] cars, [oil and gas] prices"""
    children = phrase.children
    if not NOUN_PHRASE.matches(phrase) or not (link := phrase.child("CC")):
        return
    at = children.index(link)
    if at == 0 or not any(map(_NOUN.matches, children[at + 2 :])):
        return
    start = at - 1 - (at > 1 and children[at - 1].category == ",")
    left, right = children[start], children[at + 1]
    if _ADJECTIVE.matches(left) and (_ADJECTIVE.matches(right) or _COMMON_NOUN.matches(right)):
        category = "ADJP"
    elif left.category == right.category and left.category in ("NN", "CD", "PRP$", "DT"):
        category = "NML"
    else:
        return
    while start > 1 and children[start - 1].category == ",":
        if children[start - 2].category != left.category:
            break
        start -= 2
    children[start : at + 2] = [Node(category, children[start : at + 2])]
