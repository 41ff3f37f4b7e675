"""The engine's arithmetic in plain NumPy: the definition that every backend must equal.

Sums of rows wrap at 16 bits, so their order doesn't matter. A tie goes to the lower index.
"""

from itertools import pairwise

import numpy

from ...storage.settings import turned_units
from ...transitions.slots import child_columns, scan_columns, tag_columns, word_columns
from ..text.words import FIRST_AFFIX, OPENS_PARAGRAPH, SHAPE, WORD, Words, spacings
from . import float_reference as floats
from .arrays import LabelSets, Outputs, blank_outputs
from .beam import Beam
from .fixed_point import BYTE_ZERO, FULL_RANGE, ByteLayer, Rows, Scorer
from .search_reference import AllowedLabels, ScoreState, parse_sentence, search_sentence
from .tables import EncoderTables, HeadTables, ScanTables, Tables, project_vectors


def parse(tables: Tables, words: Words, beam: int = 1) -> Outputs:
    outputs = blank_outputs(numpy, words.starts, with_probabilities=False, with_entities=True)
    length, starts = len(words.starts), outputs["starts"]
    hidden = _window(tables.segmenter, words, words.flags & OPENS_PARAGRAPH > 0).clip(0)
    guesses = numpy.where(_score(tables.starts, hidden).argmax(axis=1), 1, -1)
    starts[:] = numpy.where(words.starts, words.starts, guesses)
    starts[:1] = 1

    tag_rows, scan_rows = numpy.zeros((length, 2), int), None
    if tables.tagger and tables.tags:
        sums = _window(tables.tagger, words, starts == 1)
        if tables.scan:
            sums, scan_rows = _scan(tables.scan, words, starts == 1, sums)
        scores = _score(tables.tags, sums.clip(0))
        tag_rows = _tag_rows(scores, tables.runner_up_margin)
        outputs["tags"][:] = tag_rows[:, 0] - 1
        if tables.entities:
            outputs["entities"][:] = _score(tables.entities, sums.clip(0)).argmax(axis=1)
    elif words.tags is not None:
        tag_rows[:, 0] = words.tags

    for start, end in pairwise([*numpy.flatnonzero(starts == 1), length]):
        sentence = slice(start, end)
        if encoder := tables.encoder:
            encoded = _ENCODERS[encoder.kind](encoder, words, sentence)
            slot_rows = encoded[:, : encoder.slots_end].reshape(
                end - start, -1, tables.parser.width
            )
            for name, classes in encoder.best_classes(encoded, outputs).items():
                outputs[name][sentence] = classes
        else:
            slot_rows = tables.parser.of("words")[words.features[sentence, WORD]]
        own_rows = None if scan_rows is None else scan_rows[sentence]
        score = _state_scorer(tables, slot_rows, tag_rows[sentence], own_rows)
        if beam == 1:
            allowed = _allowed_labels(tables.label_sets, outputs["tags"][sentence])
            heads, labels = parse_sentence(end - start, tables.slots, score, allowed)
        else:
            heads, labels = search_sentence(
                end - start, tables.slots, score, Beam.of(tables.head, beam)
            )
        outputs["labels"][sentence] = labels
        outputs["heads"][sentence] = start + heads
    return outputs


def _allowed_labels(sets: LabelSets | None, tags: numpy.ndarray) -> AllowedLabels | None:
    if sets is None:
        return None
    return lambda word, head, side: sets.allowed[tags[word], sets.groups[tags[head]], side]


def split_transitions(scores: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """A combined output as action scores, and the label scores of each kind of arc."""
    arcs = scores[1:].reshape(2, -1)
    return numpy.append(scores[0], arcs.max(axis=1)), arcs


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
    """Each word's sums, over a window that stops wherever `opens` is set."""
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
    return sums


def _scan(
    scan: ScanTables, words: Words, opens: numpy.ndarray, sums: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The tagger's sums with the scan added, and each word's row for each of the scan's slots."""
    gates = _window(scan.gates, words, opens).astype("int64").reshape(len(opens), 2, 2, -1)
    takes = (gates[:, :, 0].clip(-2048, 2047) + 2048) * 8
    offers, states = gates[:, :, 1].clip(-2032, 2032) * 4, numpy.zeros_like(takes)
    for start, end in pairwise([*numpy.flatnonzero(opens), len(opens)]):
        for direction, order in enumerate([range(start, end), reversed(range(start, end))]):
            state = numpy.zeros_like(states[0, 0])
            for word in order:
                state += _times(offers[word, direction] - state, takes[word, direction])
                states[word, direction] = state
    width, states = scan.slot_gains.shape[1], (states.reshape(len(opens), -1) + 32) >> 6
    context = floats.narrow(floats.multiply_bytes(scan.projection, states + BYTE_ZERO))[:, :width]
    sums = sums + _times(context, scan.tagger_gains)[:, : sums.shape[1]]
    feedback = _score(scan.feedback, sums.clip(0)).astype(floats.F)
    context = context + floats.narrow(feedback * floats.F(1 / scan.feedback.per_logit))
    return sums, _times(context[:, turned_units(width)], scan.slot_gains)


def _times(values: numpy.ndarray, fractions: numpy.ndarray) -> numpy.ndarray:
    """The `fractions` are in 32768ths."""
    return ((values.astype("int64") * fractions + 2**14) >> 15).astype("int16")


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


def _state_scorer(
    tables: Tables,
    slot_rows: numpy.ndarray,
    tag_rows: numpy.ndarray,
    scan_rows: numpy.ndarray | None,
) -> ScoreState:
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
        for place, column in enumerate(scan_columns(tables.slots)):
            if scan_rows is not None and slot_words[column] >= 0:
                sums += scan_rows[slot_words[column], place]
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
