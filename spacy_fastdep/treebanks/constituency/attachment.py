"""Applies a scheme's tables to each phrase, from the words up."""

from .coordination import COORDINATOR, Conjunct, find_conjuncts
from .scheme import Arcs, Scheme
from .tree import Node


def attach_words(root: Node, n_words: int, scheme: Scheme) -> Arcs:
    """Each phrase ties all its children to one of them, so the result is always a tree."""
    arcs = Arcs([0] * (n_words + 1), ["root"] * (n_words + 1))
    for phrase in reversed(root.phrases()):
        conjuncts, after = find_conjuncts(phrase, scheme.other_coordinators)
        if conjuncts:
            link = _chain_conjuncts if scheme.chains_conjuncts else _fan_out_conjuncts
            head = link(phrase, conjuncts, after, scheme, arcs)
            phrase.marks.add("coordinated")
        else:
            head = _attach_group(phrase, phrase.children, scheme, arcs)
        phrase.position = head.position
        phrase.marks.update(mark for mark in head.marks if mark.islower())
        if len(phrase.children) > 1 and not all("punct" in c.marks for c in phrase.children):
            phrase.marks.discard("punct")
    return arcs


def _attach_group(phrase: Node, members: list[Node], scheme: Scheme, arcs: Arcs) -> Node:
    head = scheme.heads.head(phrase, members)
    at = members.index(head)
    _attach_all(phrase, members[:at], head, True, scheme, arcs)
    _attach_all(phrase, members[at + 1 :], head, False, scheme, arcs)
    return head


def _attach_all(
    phrase: Node, dependents: list[Node], head: Node, is_before: bool, scheme: Scheme, arcs: Arcs
) -> None:
    for dependent in dependents:
        label = scheme.labels.label(dependent, phrase, head, is_before=is_before)
        arcs.attach(dependent.position, head.position, label)


def _chain_conjuncts(
    phrase: Node, conjuncts: list[Conjunct], after: list[Node], scheme: Scheme, arcs: Arcs
) -> Node:
    """What stands between two conjuncts depends on the earlier one."""
    first = previous = _attach_group(phrase, conjuncts[0].members, scheme, arcs)
    _attach_all(phrase, conjuncts[0].before, first, True, scheme, arcs)
    for conjunct in conjuncts[1:]:
        head = _attach_group(phrase, conjunct.members, scheme, arcs)
        _attach_all(phrase, conjunct.before, previous, False, scheme, arcs)
        arcs.attach(head.position, previous.position, "conj")
        previous = head
    _attach_all(phrase, after, previous, False, scheme, arcs)
    return first


def _fan_out_conjuncts(
    phrase: Node, conjuncts: list[Conjunct], after: list[Node], scheme: Scheme, arcs: Arcs
) -> Node:
    """A coordinator depends on the conjunct after it, and what they share on the first."""
    last = conjuncts[-1].members
    end = last.index(scheme.heads.head(phrase, last)) + 1
    conjuncts[-1].members, after = last[:end], last[end:] + after
    first = previous = _attach_group(phrase, conjuncts[0].members, scheme, arcs)
    _attach_all(phrase, conjuncts[0].before, first, True, scheme, arcs)
    for conjunct in conjuncts[1:]:
        head = _attach_group(phrase, conjunct.members, scheme, arcs)
        between = conjunct.before
        link = next((at for at, node in enumerate(between) if COORDINATOR.matches(node)), 0)
        _attach_all(phrase, between[:link], previous, False, scheme, arcs)
        _attach_all(phrase, between[link:], head, True, scheme, arcs)
        arcs.attach(head.position, first.position, "conj")
        previous = head
    _attach_all(phrase, after, first, False, scheme, arcs)
    return first
