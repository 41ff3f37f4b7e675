"""Universal part-of-speech tags, from a word's Penn tag, its marks and its relation."""

from functools import lru_cache

from .patterns import Pattern, table_rows
from .tree import Node

# The first row that fits is used, and X if none does.
UNIVERSAL_TAGS = """
# tag   word                            relations, if it matters
PUNCT   +punct
SYM     SYM|$,+percent
AUX     MD,+AUXILIARY+verb,+COPULA
VERB    +verb
PRON    NN+indefinite,PRP*|WP*|EX
ADJ     NNP+proper_adjective            amod
PROPN   NNP*
NOUN    NN*
ADJ     JJ*|AFX
NUM     CD
PART    +not,POS
ADV     RB*|WRB
DET     DT|PDT|WDT                      det det:predet predet
CCONJ   DT                              cc:preconj preconj
PRON    DT|PDT|WDT
CCONJ   CC
PART    TO                              mark aux xcomp advcl root conj
SCONJ   IN                              mark
ADP     IN|TO|RP
INTJ    UH
"""
_ROWS = [(tag, Pattern(word), labels) for tag, word, *labels in table_rows(UNIVERSAL_TAGS)]


def universal_tag(word: Node, label: str) -> str:
    return next((tag for tag, row in _rows_for(word.category, label) if row.matches(word)), "X")


@lru_cache(maxsize=1024)
def _rows_for(category: str, label: str) -> list[tuple[str, Pattern]]:
    return [
        (tag, pattern)
        for tag, pattern, labels in _ROWS
        if pattern.for_category(category) and (not labels or label in labels)
    ]
