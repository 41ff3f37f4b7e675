"""The engine's arithmetic in plain NumPy: the definition that every backend must equal.

Sums of rows wrap at 16 bits, so their order doesn't matter. A tie goes to the lower index.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy

from ..transitions.slots import Action, Area, Relation, Slot, child_columns
from .arrays import FIRST_AFFIX, OPENS_PARAGRAPH, SHAPE, SPACE_AFTER, WORD, Parses, Words
from .tables import FULL_RANGE, Rows, Scorer, Tables

# (the word in each slot, every word's label so far) to (action scores, label scores)
ScoreState = Callable[[list[int], numpy.ndarray], tuple[numpy.ndarray, numpy.ndarray]]


def parse(tables: Tables, words: Words) -> Parses:
    length = len(words.starts)
    hidden = _window(tables.segmenter, words, words.flags & OPENS_PARAGRAPH > 0)
    guesses = numpy.where(_score(tables.starts, hidden).argmax(axis=1), 1, -1)
    starts = numpy.where(words.starts, words.starts, guesses).astype("int8")
    starts[:1] = 1

    scores = _score(tables.tags, _window(tables.tagger, words, starts == 1))
    n_tags = scores.shape[1]
    ranked = numpy.argsort(-scores, axis=1, kind="stable")
    tag_rows = numpy.stack([1 + ranked[:, 0], numpy.zeros(length, int)], axis=1)
    if n_tags > 1:
        best, second = numpy.take_along_axis(scores, ranked[:, :2], axis=1).T
        tag_rows[:, 1] = (1 + n_tags + ranked[:, 1]) * (best - second <= tables.runner_up_margin)

    heads, labels = numpy.zeros(length, "int32"), numpy.zeros(length, "uint16")
    for start, end in pairwise([*numpy.flatnonzero(starts == 1), length]):
        score = _state_scorer(tables, words.features[start:end, WORD], tag_rows[start:end])
        heads[start:end], labels[start:end] = parse_sentence(end - start, tables.slots, score)
        heads[start:end] += start
    return Parses(starts, ranked[:, 0].astype("uint16"), heads, labels, None)


def parse_sentence(
    length: int, slots: Sequence[Slot], score: ScoreState
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Greedy arc-standard parsing under any scorer. Returns heads and labels."""
    heads, labels = numpy.arange(length), numpy.zeros(length, "int32")
    stack: list[int] = []
    left: list[list[int]] = [[] for _ in range(length)]
    right: list[list[int]] = [[] for _ in range(length)]
    next_word = 0

    def read(slot: Slot) -> int:
        if slot.area == Area.BUFFER:
            return next_word + slot.depth if next_word + slot.depth < length else -1
        if slot.depth >= len(stack):
            return -1
        word = stack[-1 - slot.depth]
        if slot.relation == Relation.SELF:
            return word
        children = (left if slot.relation in (Relation.LEFT_1, Relation.LEFT_2) else right)[word]
        rank = 1 if slot.relation in (Relation.LEFT_1, Relation.RIGHT_1) else 2
        return children[-rank] if rank <= len(children) else -1

    while next_word < length or len(stack) > 1:
        action = Action.SHIFT
        if len(stack) > 1:
            action_scores, label_scores = score([read(slot) for slot in slots], labels)
            first_legal = 0 if next_word < length else 1
            action = Action(first_legal + int(action_scores[first_legal:].argmax()))
        if action == Action.SHIFT:
            stack.append(next_word)
            next_word += 1
        else:
            dependent = stack.pop(-2 if action == Action.LEFT_ARC else -1)
            (left if action == Action.LEFT_ARC else right)[stack[-1]].append(dependent)
            heads[dependent], labels[dependent] = stack[-1], 1 + label_scores.argmax()
    return heads, labels


def quartic(sums: numpy.ndarray) -> numpy.ndarray:
    values = 4 * numpy.minimum(numpy.abs(sums.astype("int64")), FULL_RANGE - 1)
    for _ in range(2):
        values = (values * values + 2**14) >> 15
    return values


def _score(scorer: Scorer, hidden: numpy.ndarray) -> numpy.ndarray:
    return hidden.astype("int64") @ scorer.weights + scorer.bias


def _window(rows: Rows, words: Words, opens: numpy.ndarray) -> numpy.ndarray:
    """Each word's ReLU layer, over a window that stops wherever `opens` is set."""
    length, places = len(opens), rows.shapes["words"][1]
    spans = numpy.cumsum(opens)
    sums = numpy.tile(rows.table[: rows.width], (length, 1))
    for place in range(places):
        neighbours = numpy.arange(length) + place - places // 2
        seen = (neighbours >= 0) & (neighbours < length)
        seen[seen] = spans[neighbours[seen]] == spans[seen]
        features = words.features[neighbours[seen]]
        affixes = features[:, FIRST_AFFIX:] * (features[:, [WORD]] == 0)
        sums[seen] += rows.of("words")[features[:, WORD], place]
        for column in [features[:, SHAPE], *affixes.T]:
            sums[seen] += rows.of("affixes")[column, place]
        if "spaces" in rows.offsets:
            sums[seen] += rows.of("spaces")[words.flags[neighbours[seen]] & SPACE_AFTER, place]
    return numpy.maximum(sums, 0)


def _state_scorer(tables: Tables, word_rows: numpy.ndarray, tag_rows: numpy.ndarray) -> ScoreState:
    rows = tables.parser
    by_word, by_tag, by_label = rows.of("words"), rows.of("tags"), rows.of("labels")
    children = child_columns(tables.slots)

    def score(slot_words: list[int], labels: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        sums = rows.table[: rows.width].copy()
        for place, word in enumerate(slot_words):
            if word >= 0:
                sums += by_word[word_rows[word], place]
                sums += by_tag[tag_rows[word, 0], place] + by_tag[tag_rows[word, 1], place]
                if place in children:
                    sums += by_label[labels[word], children.index(place)]
        hidden = quartic(sums)
        return numpy.append(0, _score(tables.actions, hidden)), _score(tables.labels, hidden)

    return score
