"""ClearNLP's compounds, which depend on word order as well as on brackets."""

from .scheme import Arcs
from .tree import Node

# class of word: the relations that become compound
_COMPOUNDING = {"noun": ("nmod",), "number": ("nummod", "quantmod")}


def label_compounds(words: list[Node], arcs: Arcs) -> None:
    """In an unbroken run of nouns or of numbers, a modifier of a later one is a compound."""
    for word_class, labels in _COMPOUNDING.items():
        run_end = 0
        for word in reversed(words):
            position = word.position
            if word.category == "HYPH":
                continue
            if word_class not in word.marks:
                run_end = 0
            elif position < arcs.heads[position] <= run_end and arcs.labels[position] in labels:
                arcs.labels[position] = "compound"
            else:
                run_end = position
