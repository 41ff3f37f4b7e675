"""A phrase-structure tree. Nothing that walks one recurses, so depth cannot overflow the stack."""

import re
from dataclasses import dataclass, field

EMPTY_ELEMENT = "-NONE-"
_LABEL_PART = re.compile("([-=])([^-=]+)")


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """A phrase, or a word under its tag.

    Upper-case marks, such as function tags, belong to the node alone. Lower-case marks pass from
    a phrase's head to the phrase.
    """

    category: str
    children: list["Node"] = field(default_factory=list)
    word: str = ""
    marks: set[str] = field(default_factory=set)
    index: str = ""  # the 1 of NP-1
    position: int = 0  # of the word, or of the phrase's head word, counted from 1

    def child(self, *categories: str) -> "Node | None":
        return next((child for child in self.children if child.category in categories), None)

    def child_marked(self, mark: str) -> "Node | None":
        return next((child for child in self.children if mark in child.marks), None)

    def top_down(self) -> list["Node"]:
        """Every node before its children, with the words from left to right."""
        nodes, waiting = [], [self]
        while waiting:
            nodes.append(node := waiting.pop())
            waiting.extend(reversed(node.children))
        return nodes

    def phrases(self) -> list["Node"]:
        return [node for node in self.top_down() if not node.word]

    def words(self) -> list["Node"]:
        return [node for node in self.top_down() if node.word]


@dataclass
class SourceTree:
    root: Node
    line: int
    document: str = ""  # where the file itself names it


def phrase_from_label(label: str, children: list[Node]) -> Node:
    """NP-SBJ-1 is an NP marked SBJ with index 1. A gap index, as in NP=2, gives the mark GAP."""
    category = re.split("[-=|]", label, maxsplit=1)[0]
    phrase = Node(category, children)
    for sign, part in _LABEL_PART.findall(label):
        if sign == "=":
            phrase.marks.add("GAP")
        elif part.isdigit():
            phrase.index = part
        else:
            phrase.marks.add(part.upper())
    return phrase
