"""Greedy search and beam search over arc-standard states, in plain Python, under any scorer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy

from ...transitions.slots import Action, Area, Relation, Slot
from .beam import HORIZON, MAX_GAP, RIVAL_COSTS, Beam

# (the word in each slot, every word's label so far) to (action scores, label scores). Where each
# kind of arc has its own label scores, they are two rows.
ScoreState = Callable[[list[int], numpy.ndarray], tuple[numpy.ndarray, numpy.ndarray]]
# (the dependent, the head, 1 if the head comes first) to whether the arc may take each label.
AllowedLabels = Callable[[int, int, int], numpy.ndarray]
# From a word, the side and the rank from the outside of each child on the way to a slot.
_PATHS = {
    Relation.SELF: (0, []),
    Relation.LEFT_1: (0, [1]),
    Relation.LEFT_2: (0, [2]),
    Relation.RIGHT_1: (1, [1]),
    Relation.RIGHT_2: (1, [2]),
    Relation.LEFT_OF_LEFT: (0, [1, 1]),
    Relation.RIGHT_OF_RIGHT: (1, [1, 1]),
}


class _State(NamedTuple):
    stack: tuple[int, ...]
    next_word: int
    heads: numpy.ndarray
    labels: numpy.ndarray
    children: dict[tuple[int, int], tuple[int, ...]]  # by head and side, from the inside out

    @classmethod
    def first(cls, length: int) -> "_State":
        return cls((), 0, numpy.arange(length), numpy.zeros(length, "int32"), {})

    @property
    def actions(self) -> list[Action]:
        is_legal = self.next_word < len(self.heads), *[len(self.stack) > 1] * 2
        return [action for action in Action if is_legal[action]]

    def read(self, slot: Slot) -> int:
        if slot.area == Area.BUFFER:
            word = self.next_word + slot.depth
            return word if word < len(self.heads) else -1
        word = self.stack[-1 - slot.depth] if slot.depth < len(self.stack) else -1
        side, ranks = _PATHS[slot.relation]
        for rank in ranks:
            own = self.children.get((word, side), ())
            word = own[-rank] if rank <= len(own) else -1
        return word

    def after(self, action: Action, label: int = 0) -> "_State":
        if action == Action.SHIFT:
            return self._replace(stack=(*self.stack, self.next_word), next_word=self.next_word + 1)
        side, heads, labels = action - Action.LEFT_ARC, self.heads.copy(), self.labels.copy()
        dependent, head = self.stack[-2:][:: 1 - 2 * side]
        heads[dependent], labels[dependent] = head, 1 + label
        children = self.children | {(head, side): (*self.children.get((head, side), ()), dependent)}
        return _State((*self.stack[:-2], head), self.next_word, heads, labels, children)


def _labels_of(action: Action, label_scores: numpy.ndarray) -> numpy.ndarray:
    return label_scores[action - Action.LEFT_ARC] if label_scores.ndim > 1 else label_scores


def parse_sentence(
    length: int, slots: Sequence[Slot], score: ScoreState, allowed: AllowedLabels | None = None
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The heads and labels that the best action at each step leads to."""
    state = _State.first(length)
    while actions := state.actions:
        if actions == [Action.SHIFT]:
            state = state.after(Action.SHIFT)
            continue
        scores, label_scores = score(list(map(state.read, slots)), state.labels)
        action = max(actions, key=scores.__getitem__)
        label_scores = _labels_of(action, label_scores)
        labels = numpy.arange(len(label_scores))
        if allowed and action != Action.SHIFT:
            side = action - Action.LEFT_ARC
            dependent, head = state.stack[-2:][:: 1 - 2 * side]
            labels = labels[allowed(dependent, head, side)]
        state = state.after(action, int(labels[label_scores[labels].argmax()]))
    return state.heads, state.labels


def search_sentence(
    length: int, slots: Sequence[Slot], score: ScoreState, beam: Beam
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Those of the cheapest path that the beam finds. An arc always takes its best label."""
    kept = [(0, _State.first(length))]
    for step in range(1, 2 * length):
        found = [
            (cost + extra, state, action, label)
            for cost, state in kept
            for extra, action, label in _options(state, slots, score, beam)
        ]
        found.sort(key=lambda option: option[0])
        kept = [
            (cost, state.after(action, label))
            for cost, state, action, label in found[: beam.width if step % HORIZON else 1]
            if cost <= found[0][0] + beam.margin
        ]
    return kept[0][1].heads, kept[0][1].labels


def _options(
    state: _State, slots: Sequence[Slot], score: ScoreState, beam: Beam
) -> list[tuple[int, Action, int]]:
    """Each legal action's cost, the action, and its label."""
    if (actions := state.actions) == [Action.SHIFT]:
        return [(0, Action.SHIFT, 0)]
    scores, label_scores = score(list(map(state.read, slots)), state.labels)
    gaps = [_gap(scores[actions].max(), scores[action], beam.action_unit) for action in actions]
    # The log of the sum of the odds, taken two at a time.
    total = -gaps[0]
    for gap in gaps[1:]:
        total = max(total, -gap) + int(RIVAL_COSTS[min(abs(total + gap), MAX_GAP)])
    options = []
    for action, gap in zip(actions, gaps, strict=True):
        own = _labels_of(action, label_scores)
        # Of a label's rivals, only the nearest counts.
        if action != Action.SHIFT and len(own) > 1:
            second, best = numpy.sort(own)[-2:]
            gap += int(RIVAL_COSTS[_gap(best, second, beam.label_unit)])
        options.append((total + gap, action, int(own.argmax())))
    return options


def _gap(best: int, other: int, unit: float) -> int:
    return int(min((int(best) - int(other)) * unit, MAX_GAP))
