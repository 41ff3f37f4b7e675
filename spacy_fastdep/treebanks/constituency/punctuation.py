"""UD attaches punctuation to the unit that it sets off, wherever the brackets put it."""

from .scheme import Arcs
from .tree import Node

_CLOSER_OF = {"(": ")", "[": "]", "{": "}"}


def attach_punctuation(words: list[Node], arcs: Arcs) -> None:
    governors = set(arcs.heads)
    marks = {
        word.position
        for word in words
        if arcs.labels[word.position] == "punct" and word.position not in governors
    }
    others = [word.position for word in words if word.position not in marks]
    order = [position for position in arcs.top_down() if position not in marks]
    ending_at, starting_at = _largest_units(order, arcs)
    n_before = 0
    for mark in sorted(marks):
        while n_before < len(others) and others[n_before] < mark:
            n_before += 1
        if n_before in (0, len(others)):
            arcs.heads[mark] = order[0]
            continue
        if words[mark - 1].category == "." or "ENCLOSES" in words[mark - 1].marks:
            continue  # the brackets have these right
        before, after = others[n_before - 1], others[n_before]
        left, right = ending_at.get(before), starting_at.get(after)
        if left and right:
            # Both depend on a third word, and the mark sets off the one further from it.
            is_left = arcs.heads[left] > mark and arcs.labels[right] != "conj"
            arcs.heads[mark] = left if is_left else right
        else:
            arcs.heads[mark] = left or right or arcs.heads[mark]
    _attach_pairs(words, marks, arcs)


def _largest_units(order: list[int], arcs: Arcs) -> tuple[dict[int, int], dict[int, int]]:
    """By word, the head of the largest subtree that ends there and that starts there."""
    first, last = list(range(len(arcs.heads))), list(range(len(arcs.heads)))
    ending_at, starting_at = {}, {}
    for position in reversed(order):
        head = arcs.heads[position]
        first[head], last[head] = min(first[head], first[position]), max(last[head], last[position])
        ending_at[last[position]] = starting_at[first[position]] = position
    return ending_at, starting_at


def _attach_pairs(words: list[Node], marks: set[int], arcs: Arcs) -> None:
    """Brackets and quotes go to the highest word between them."""
    depths = arcs.depths()
    unclosed: list[tuple[Node, list[int]]] = []  # each with the highest word since it, if any
    for word in words:
        highest = [word.position]
        if word.position in marks:
            highest = []
            if word.word in _CLOSER_OF or "OPENS" in word.marks:
                unclosed.append((word, []))
            elif unclosed and _is_pair(unclosed[-1][0], word):
                opener, highest = unclosed.pop()
                for head in highest:
                    arcs.heads[opener.position] = arcs.heads[word.position] = head
        if unclosed and highest:
            so_far = unclosed[-1][1]
            so_far[:] = [min(so_far + highest, key=depths.__getitem__)]


def _is_pair(opener: Node, closer: Node) -> bool:
    if "OPENS" in opener.marks:
        return "CLOSES" in closer.marks
    return _CLOSER_OF[opener.word] == closer.word
