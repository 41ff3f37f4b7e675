"""Puts displaced phrases back where their traces are, so that they find their true heads."""

import re

from .tree import EMPTY_ELEMENT, Node

_TRACE = re.compile(r"\*(T|ICH|RNR|EXP)\*(?:-(\d+))?")


def follow_traces(root: Node, *, shares_with_first: bool) -> None:
    """A phrase that conjuncts share (*RNR*) goes to the first of them or else to the last."""
    phrases = root.phrases()
    parents = {child: phrase for phrase in phrases for child in phrase.children}
    antecedents = {
        phrase.index: phrase
        for phrase in reversed(phrases)
        if phrase.index and not _holds_only_trace(phrase)
    }
    for phrase in phrases:
        if phrase.category == "SBAR" and any(_is_wh(child) for child in phrase.children):
            phrase.marks.add("wh")
        if phrase.category.startswith("WH"):
            phrase.marks.add("WH")
    sites = [phrase for phrase in phrases if _holds_only_trace(phrase)]
    moved: set[Node] = set()
    left_behind: set[Node] = set()
    for site in sites if shares_with_first else reversed(sites):
        if not (trace := _TRACE.fullmatch(site.children[0].word)):
            continue
        # CRAFT writes the index on the phrase and not on the trace.
        antecedent = antecedents.get(trace[2] or site.index)
        if not antecedent or antecedent in moved or _contains(antecedent, site, parents):
            continue
        if trace[1] == "EXP":
            antecedent.marks.add("EXTRAPOSED")
            parents.get(site, site).marks.add("EXPLETIVE")
            continue
        moved.add(antecedent)
        left_behind.add(parents[antecedent])
        site.children, parents[antecedent] = [antecedent], site
        site.marks |= antecedent.marks
    for phrase in left_behind:
        phrase.children = [child for child in phrase.children if parents[child] is phrase]


def _is_wh(node: Node) -> bool:
    first = node.children[0] if node.children else node
    return node.category.startswith("WH") or first.category in ("WP", "WDT")


def _holds_only_trace(phrase: Node) -> bool:
    if len(phrase.children) != 1:
        return False
    return phrase.children[0].category == EMPTY_ELEMENT


def _contains(phrase: Node, node: Node | None, parents: dict[Node, Node]) -> bool:
    while node is not None and node is not phrase:
        node = parents.get(node)
    return node is phrase
