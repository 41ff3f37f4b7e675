"""UD's fixed expressions, which cut across the Penn Treebank's brackets."""

from .patterns import table_rows
from .scheme import Arcs
from .tree import Node

# An expression counts only where the highest of its words has one of the relations listed.
FIXED_EXPRESSIONS = """
# words         relation it gets (= keeps its own), then the relations it is found with
as_well_as      cc      cc advmod
as_well         advmod  advmod
rather_than     =       cc case mark
instead_of      =       case mark cc
because_of      =       case mark
according_to    case    case
due_to          case    case
prior_to        case    case
such_as         =       case mark
as_to           =       case mark
as_for          case    case
as_of           case    case
as_if           mark    mark
as_though       mark    mark
so_that         mark    mark
so_as           mark    mark
in_order        mark    mark
in_case         mark    mark
more_than       advmod  advmod
less_than       advmod  advmod
fewer_than      advmod  advmod
up_to           advmod  advmod
kind_of         advmod  advmod
sort_of         advmod  advmod
of_course       advmod  advmod obl discourse
let_alone       cc      cc
each_other      =       obj iobj obl nmod nmod:poss
one_another     =       obj iobj obl nmod nmod:poss
"""
_ROWS = [(words.split("_"), label, found) for words, label, *found in table_rows(FIXED_EXPRESSIONS)]
_FIRST_WORDS = {words[0] for words, _, _ in _ROWS}


def join_fixed_expressions(words: list[Node], arcs: Arcs) -> None:
    """The first word takes the place of the highest, and the dependents of them all."""
    spellings = ["", *(word.word.lower() for word in words)]
    starts = [start for start, spelling in enumerate(spellings) if spelling in _FIRST_WORDS]
    if not starts:
        return
    depths = arcs.depths()
    first_of: dict[int, int] = {}
    for start in starts:
        for expression, label, found_with in _ROWS:
            span = range(start, start + len(expression))
            if start in first_of or spellings[start : span.stop] != expression:
                continue
            top = min(reversed(span), key=depths.__getitem__)
            if arcs.labels[top] in found_with:
                arcs.attach(start, arcs.heads[top], arcs.labels[top] if label == "=" else label)
                first_of |= dict.fromkeys(span, start)
                for position in span[1:]:
                    arcs.attach(position, start, "fixed")
    arcs.heads[:] = [first_of.get(head, head) for head in arcs.heads]
