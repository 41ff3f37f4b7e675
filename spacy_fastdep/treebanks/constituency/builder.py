"""Builds one tree from its brackets and words, for the readers of both formats."""

import unicodedata

from .tree import Node, phrase_from_label

MAX_DEPTH = 500
ROOT_LABELS = ("", "TOP", "ROOT")
_PHRASE_LABELS = {*ROOT_LABELS, "S", "SBAR", "SBARQ", "SINV", "SQ", "NP", "VP", "PP", "CONJP"}


class TreeFault(Exception):
    """(cause). The reader knows the line."""


class TreeBuilder:
    def __init__(self) -> None:
        self.root: Node | None = None  # set by the last closing bracket
        self._open: list[tuple[str, list[Node]]] = []
        self._word = ""

    @property
    def depth(self) -> int:
        return len(self._open)

    @property
    def is_blank(self) -> bool:
        """Whether all it has seen is one outer bracket."""
        return self.depth == 1 and self._open[0][0] in ROOT_LABELS and not self._open[0][1]

    def open(self, label: str) -> None:
        if self._word:
            raise TreeFault(f"unbalanced brackets: no ) follows the word {self._word[:30]!r}")
        if self.depth == MAX_DEPTH:
            raise TreeFault(f"brackets are nested more than {MAX_DEPTH} deep")
        self._open.append((label, []))

    def add_word(self, word: str) -> None:
        label, children = self._open[-1]
        if self._word or children or label in _PHRASE_LABELS:
            raise TreeFault(f"{word[:30]!r} has no tag: write each word as (TAG word)")
        if any(character.isspace() for character in label):
            raise TreeFault(f"the tag {label[:30]!r} holds whitespace")
        # CoNLL-U asks for NFC, and some readers take Unicode spaces for line breaks.
        self._word = unicodedata.normalize("NFC", " ".join(word.split()))

    def close(self) -> None:
        label, children = self._open.pop()
        if self._word:
            node = Node(unicodedata.normalize("NFC", label), word=self._word)
        elif children or label in ROOT_LABELS:
            node = phrase_from_label("TOP" if label in ROOT_LABELS else label, children)
        else:
            raise TreeFault(f"the bracket {label[:30]!r} lacks a tag or a word")
        self._word = ""
        if self._open:
            self._open[-1][1].append(node)
        else:
            self.root = Node("TOP", [node]) if node.category != "TOP" else node
