"""The engine's arithmetic in plain NumPy: the definition that every backend must equal.

Sums of rows wrap at 16 bits, so their order doesn't matter. A tie goes to the lower index.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy

from ..text.words import FIRST_AFFIX, OPENS_PARAGRAPH, SHAPE, WORD, Words, spacings
from ..transitions.slots import (
    Action,
    Area,
    Relation,
    Slot,
    child_columns,
    tag_columns,
    word_columns,
)
from . import float_reference as floats
from .arrays import Outputs, blank_outputs
from .fixed_point import BYTE_ZERO, FULL_RANGE, ByteLayer, Rows, Scorer
from .tables import EncoderTables, HeadTables, Tables, project_vectors

# (the word in each slot, every word's label so far) to (action scores, label scores)
ScoreState = Callable[[list[int], numpy.ndarray], tuple[numpy.ndarray, numpy.ndarray]]


def parse(tables: Tables, words: Words) -> Outputs:
    outputs = blank_outputs(numpy, words.starts, with_probabilities=False)
    length, starts = len(words.starts), outputs["starts"]
    hidden = _window(tables.segmenter, words, words.flags & OPENS_PARAGRAPH > 0)
    guesses = numpy.where(_score(tables.starts, hidden).argmax(axis=1), 1, -1)
    starts[:] = numpy.where(words.starts, words.starts, guesses)
    starts[:1] = 1

    tag_rows = numpy.zeros((length, 2), int)
    if tables.tagger and tables.tags:
        scores = _score(tables.tags, _window(tables.tagger, words, starts == 1))
        tag_rows = _tag_rows(scores, tables.runner_up_margin)
        outputs["tags"][:] = tag_rows[:, 0] - 1
    elif words.tags is not None:
        tag_rows[:, 0] = words.tags

    for start, end in pairwise([*numpy.flatnonzero(starts == 1), length]):
        sentence = slice(start, end)
        if encoder := tables.encoder:
            encoded = _ENCODERS[encoder.kind](encoder, words, sentence)
            slot_rows = encoded[:, : encoder.slots_end].reshape(
                end - start, -1, tables.parser.width
            )
            for name, classes in encoder.best_classes(encoded).items():
                outputs[name][sentence] = classes
        else:
            slot_rows = tables.parser.of("words")[words.features[sentence, WORD]]
        score = _state_scorer(tables, slot_rows, tag_rows[sentence])
        heads, outputs["labels"][sentence] = parse_sentence(end - start, tables.slots, score)
        outputs["heads"][sentence] = start + heads
    return outputs


def parse_sentence(
    length: int, slots: Sequence[Slot], score: ScoreState
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Greedy arc-standard parsing under any scorer. Returns heads and labels."""
    heads, labels = numpy.arange(length), numpy.zeros(length, "int32")
    stack: list[int] = []
    left: list[list[int]] = [[] for _ in range(length)]
    right: list[list[int]] = [[] for _ in range(length)]
    next_word = 0
    paths = {
        Relation.SELF: (left, []),
        Relation.LEFT_1: (left, [1]),
        Relation.LEFT_2: (left, [2]),
        Relation.RIGHT_1: (right, [1]),
        Relation.RIGHT_2: (right, [2]),
        Relation.LEFT_OF_LEFT: (left, [1, 1]),
        Relation.RIGHT_OF_RIGHT: (right, [1, 1]),
    }

    def read(slot: Slot) -> int:
        if slot.area == Area.BUFFER:
            return next_word + slot.depth if next_word + slot.depth < length else -1
        if slot.depth >= len(stack):
            return -1
        word = stack[-1 - slot.depth]
        side, ranks = paths[slot.relation]
        for rank in ranks:
            word = side[word][-rank] if word >= 0 and rank <= len(side[word]) else -1
        return word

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


def split_transitions(scores: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """A combined output as action scores, and the label scores of the better kind of arc."""
    arcs = scores[1:].reshape(2, -1)
    return numpy.append(scores[0], arcs.max(axis=1)), arcs[arcs.max(axis=1).argmax()]


def quartic(sums: numpy.ndarray) -> numpy.ndarray:
    values = 4 * numpy.minimum(numpy.abs(sums.astype("int64")), FULL_RANGE - 1)
    for _ in range(2):
        values = (values * values + 2**14) >> 15
    return values


def _score(scorer: Scorer, hidden: numpy.ndarray) -> numpy.ndarray:
    return hidden.astype("int64") @ scorer.weights + scorer.bias


def _tag_rows(scores: numpy.ndarray, margin: int) -> numpy.ndarray:
    n_tags, ranked = scores.shape[1], numpy.argsort(-scores, axis=1, kind="stable")
    tag_rows = numpy.stack([1 + ranked[:, 0], numpy.zeros(len(scores), int)], axis=1)
    if n_tags > 1:
        best, second = numpy.take_along_axis(scores, ranked[:, :2], axis=1).T
        tag_rows[:, 1] = (1 + n_tags + ranked[:, 1]) * (best - second <= margin)
    return tag_rows


def _spellings(rows: Rows, features: numpy.ndarray, place: int) -> numpy.ndarray:
    sums = rows.of("words")[features[:, WORD], place]
    if "affixes" in rows.offsets:
        affixes = features[:, FIRST_AFFIX:] * (features[:, [WORD]] == 0)
        for column in [features[:, SHAPE], *affixes.T]:
            sums += rows.of("affixes")[column, place]
    return sums


def _window(rows: Rows, words: Words, opens: numpy.ndarray) -> numpy.ndarray:
    """Each word's ReLU layer, over a window that stops wherever `opens` is set."""
    length, places = len(opens), rows.shapes["words"][1]
    spans = numpy.cumsum(opens)
    sums = numpy.tile(rows.table[: rows.width], (length, 1))
    for place in range(places):
        neighbours = numpy.arange(length) + place - places // 2
        seen = (neighbours >= 0) & (neighbours < length)
        seen[seen] = spans[neighbours[seen]] == spans[seen]
        sums[seen] += _spellings(rows, words.features[neighbours[seen]], place)
        if "spaces" in rows.offsets:
            sums[seen] += rows.of("spaces")[spacings(words.flags[neighbours[seen]]), place]
    return numpy.maximum(sums, 0)


def _tok2vec(encoder: EncoderTables, words: Words, sentence: slice) -> numpy.ndarray:
    return project_vectors(encoder, words.vectors[sentence])


def _bilstm(encoder: EncoderTables, words: Words, sentence: slice) -> numpy.ndarray:
    assert encoder.rows and isinstance(encoder.projection, ByteLayer)
    features = words.features[sentence]
    below = numpy.zeros((len(features), 0), "uint8")
    for depth, layers in enumerate(encoder.layers):
        states = []
        for direction, layer in enumerate(layers):
            rows = _spellings(encoder.rows, features, direction) * (depth == 0)
            order = slice(None, None, 1 - 2 * direction)
            states.append(_lstm(layer, below[order], rows[order])[order])
        below = numpy.hstack(states)
    return floats.narrow(floats.multiply_bytes(encoder.projection, below))


# Each gives a sentence's encoded rows.
_ENCODERS = {"bilstm": _bilstm, "tok2vec": _tok2vec}


def _lstm(layer: ByteLayer, below: numpy.ndarray, rows: numpy.ndarray) -> numpy.ndarray:
    width = len(layer.bias) // 4
    states, cells = [numpy.full(width, BYTE_ZERO, "uint8")], numpy.zeros(width, "float32")
    for inputs, row in zip(below, rows, strict=True):
        gates = floats.multiply_bytes(layer, numpy.append(inputs, states[-1]))
        state, cells = floats.lstm_cell(gates, row, cells)
        states.append(state)
    return numpy.array(states[1:])


def _state_scorer(tables: Tables, slot_rows: numpy.ndarray, tag_rows: numpy.ndarray) -> ScoreState:
    rows, words, children = tables.parser, word_columns(tables.slots), child_columns(tables.slots)
    tagged = tag_columns(tables.slots) if "tags" in rows.offsets else []

    def score(slot_words: list[int], labels: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        sums = rows.table[: rows.width].copy()
        for column, word in enumerate(slot_words):
            if word >= 0 and column in words:
                sums += slot_rows[word, words.index(column)]
            if word >= 0 and column in tagged:
                sums += rows.of("tags")[tag_rows[word], tagged.index(column)].sum(0, "int16")
            if word >= 0 and column in children and "labels" in rows.offsets:
                sums += rows.of("labels")[labels[word], children.index(column)]
        with numpy.errstate(over="ignore", invalid="ignore"):
            return _score_head(tables.head, sums)

    return score


def _score_head(head: HeadTables, sums: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    hidden = quartic(sums)
    if head.steps is not None:
        hidden = floats.ACTIVATIONS[head.activation](sums * head.steps)
        for layer in head.extra_layers:
            hidden = floats.ACTIVATIONS[head.extra_activation](floats.affine(layer, hidden))

    def score(output: Scorer, gates: Scorer | None = None) -> numpy.ndarray:
        if head.steps is None:
            return _score(output, hidden)
        logits = floats.affine(output, hidden)
        if gates:
            logits *= floats.sigmoid(floats.affine(gates, hidden))
        return floats.clamp(logits * floats.F(output.per_logit), 2**30).astype("int32")

    if head.actions:
        return numpy.append(0, score(head.actions)), score(head.labels, head.label_gates)
    assert head.right_labels
    return split_transitions(numpy.hstack([0, score(head.labels), score(head.right_labels)]))
