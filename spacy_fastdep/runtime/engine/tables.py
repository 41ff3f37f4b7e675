"""A whole model in the engine's form. `fixed_point` says why it is the same on every machine."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy

from ...errors import UserError
from ...storage.settings import SCAN_LIMIT, turned_units
from ...transitions.slots import Slot, scan_columns, word_columns
from . import fixed_point
from .arrays import Classifier, Encoder, Hidden, LabelSets, Output, Outputs, Scan, Weights
from .fixed_point import FULL_RANGE, ByteLayer, Rows, Scorer, unit_range

# What one unit of a table of gates is worth, as in kernels.h: a gate's sum may reach 32.
GATE_STEP = 2.0**-10
HEAD_PER_LOGIT = 256


class HeadTables(NamedTuple):
    """In integers, or in floats where the head is more than one quartic layer."""

    steps: numpy.ndarray | None  # float32, what each of the first sums is worth; None in integers
    activation: str
    extra_layers: Sequence[Scorer]
    extra_activation: str
    actions: Scorer | None  # LEFT_ARC and RIGHT_ARC, against a SHIFT that scores 0
    labels: Scorer  # with no `actions`: of left arcs, against that SHIFT
    right_labels: Scorer | None
    label_gates: Scorer | None


class EncoderTables(NamedTuple):
    """A word's encoded row has a row of the parser's for each slot, then its heads' scores."""

    kind: str
    rows: Rows | None
    layers: Sequence[Sequence[ByteLayer]]
    projection: ByteLayer | Output  # in floats for an outside encoder
    slots_end: int
    heads: dict[str, slice]

    def best_classes(self, encoded: Any, wanted: Container[str]) -> Outputs:
        """What each wanted head chooses, from encoded rows on either device."""
        return {
            name: encoded[:, scores].argmax(axis=1).astype("uint16")
            for name, scores in self.heads.items()
            if name in wanted
        }


class ScanTables(NamedTuple):
    """A word's vector is held in 16 bits, on a scale that makes every gain less than 1."""

    gates: Rows
    projection: ByteLayer
    tagger_gains: numpy.ndarray  # int16, in 32768ths
    feedback: Scorer  # whose `per_logit` is one unit of the vector
    slot_gains: numpy.ndarray


class Tables(NamedTuple):
    segmenter: Rows
    starts: Scorer
    tagger: Rows | None
    tags: Scorer | None
    encoder: EncoderTables | None
    parser: Rows
    head: HeadTables
    slots: Sequence[Slot]
    runner_up_margin: int
    scan: ScanTables | None = None
    entities: Scorer | None = None
    label_sets: LabelSets | None = None  # only with a head in integers that scores actions apart

    @property
    def encoded_columns(self) -> list[int]:
        """The slots that read a word's encoded row, in the order of their parts of it."""
        if self.scan:
            return scan_columns(self.slots)
        return word_columns(self.slots) if self.encoder else []


def build_tables(weights: Weights) -> Tables:
    def over_relu(hidden: Hidden | None, output: Output | None) -> Any:
        return hidden and output and fixed_point.scorer(output, unit_range(hidden) / FULL_RANGE)

    tagger = fixed_point.rows(weights.tagger) if weights.tagger else None
    tags = over_relu(weights.tagger, weights.tags)
    parser, ranges = fixed_point.rows(weights.parser), unit_range(weights.parser)
    head = _head(weights.classifier, ranges, parser.width)
    return Tables(
        segmenter=fixed_point.rows(weights.segmenter),
        starts=over_relu(weights.segmenter, weights.starts),
        tagger=tagger,
        tags=tags,
        encoder=_encoder(weights.encoder, ranges, parser.width) if weights.encoder else None,
        parser=parser,
        head=head,
        slots=weights.slots,
        runner_up_margin=min(int(weights.runner_up_margin * tags.per_logit), 2**32) if tags else 0,
        scan=_scan(weights.scan, weights.tagger, ranges)
        if weights.scan and weights.tagger
        else None,
        entities=over_relu(weights.tagger, weights.entities),
        label_sets=weights.label_sets if head.actions and head.steps is None else None,
    )


def _scan(scan: Scan, tagger: Hidden, ranges: numpy.ndarray) -> ScanTables:
    width, tagger_ranges = len(ranges), unit_range(tagger)
    units = numpy.vstack([turned_units(width), numpy.arange(width)])
    to_tagger = fixed_point.padded(scan.tagger_gains * (FULL_RANGE / tagger_ranges), width)
    gains = numpy.vstack([scan.slot_gains * (FULL_RANGE / ranges), to_tagger])
    scales = numpy.full(width, 1e-6)
    numpy.maximum.at(scales, units, abs(gains))
    rounded = fixed_point.aligned_zeros(gains.shape, "int16")
    rounded[:] = numpy.rint(gains / scales[units] * 32767)
    weights, bias = scan.projection
    n_columns = fixed_point.round_up(width, fixed_point.BYTE_BLOCK)
    projection = [
        fixed_point.padded(one * scales, n_columns) for one in (weights * SCAN_LIMIT, bias)
    ]
    feedback = Output(*(one * scales for one in scan.feedback))
    return ScanTables(
        gates=fixed_point.rows_at_scale(scan.features, scan.bias, 1 / GATE_STEP),
        projection=fixed_point.byte_layer(Output(*projection)),
        tagger_gains=rounded[-1],
        feedback=fixed_point.scorer(feedback, tagger_ranges / FULL_RANGE),
        slot_gains=rounded[:-1],
    )


def _head(head: Classifier, ranges: numpy.ndarray, width: int) -> HeadTables:
    in_floats = head.activation != "quartic" or bool(head.extra_layers or head.label_gates)
    squared = ranges * ranges

    def scorer(output: Output) -> Scorer:
        if in_floats:
            return fixed_point.float_scorer(output)
        return fixed_point.scorer(output, squared * squared / 2**15)

    def against_shift(output: Output) -> Scorer:
        return scorer(Output(*(array[..., 1:] - array[..., :1] for array in output)))

    actions = right_labels = None
    if head.actions:
        actions, labels = against_shift(head.actions), scorer(head.labels)
    else:
        both = against_shift(head.labels)
        halves = zip(numpy.hsplit(both.weights, 2), numpy.split(both.bias, 2), strict=True)
        labels, right_labels = (Scorer(*half, both.per_logit) for half in halves)
    steps = fixed_point.padded(ranges / FULL_RANGE, width).astype("float32")
    return HeadTables(
        steps=steps if in_floats else None,
        activation=head.activation,
        extra_layers=[
            scorer(Output(*(fixed_point.padded(array, width) for array in layer)))
            for layer in head.extra_layers
        ],
        extra_activation=head.extra_activation,
        actions=actions,
        labels=labels,
        right_labels=right_labels,
        label_gates=scorer(head.label_gates) if head.label_gates else None,
    )


def _encoder(encoder: Encoder, ranges: numpy.ndarray, width: int) -> EncoderTables:
    if encoder.kind == "bilstm":
        encoder = _with_whole_vectors(encoder)
    to_slots = numpy.hstack(
        list(fixed_point.padded(encoder.slot_weights * (FULL_RANGE / ranges), width))
    )
    projection, heads = Output(to_slots, numpy.zeros(to_slots.shape[1])), {}
    for name, head in encoder.heads.items():
        heads[name] = slice(len(projection.bias), len(projection.bias) + len(head.bias))
        pairs = zip(projection, head, strict=True)
        projection = Output(*(numpy.hstack([a, b * HEAD_PER_LOGIT]) for a, b in pairs))
    n_columns = fixed_point.round_up(len(projection.bias), fixed_point.BYTE_BLOCK)
    projection = Output(*(fixed_point.padded(a, n_columns).astype("float32") for a in projection))
    tables = EncoderTables(encoder.kind, None, (), projection, to_slots.shape[1], heads)
    if encoder.kind == "tok2vec":
        return tables
    n_gates = len(encoder.layers[0][0].bias)
    return tables._replace(
        rows=fixed_point.rows_at_scale(encoder.features, numpy.zeros(n_gates), 1 / GATE_STEP),
        layers=[list(map(fixed_point.byte_layer, layer)) for layer in encoder.layers],
        projection=fixed_point.byte_layer(projection),
    )


def _with_whole_vectors(encoder: Encoder) -> Encoder:
    """The BiLSTM with more cells, if its width needs them. Their weights and states are zero."""
    width = len(encoder.layers[0][0].bias) // 4
    wider = fixed_point.round_up(width, fixed_point.BYTE_BLOCK // 4)

    def pad(array: numpy.ndarray, axis: int) -> numpy.ndarray:
        runs = numpy.moveaxis(array, axis, -1)
        runs = fixed_point.padded(runs.reshape(*runs.shape[:-1], -1, width), wider)
        return numpy.moveaxis(runs.reshape(*runs.shape[:-2], -1), -1, axis)

    return Encoder(
        encoder.kind,
        pad(encoder.slot_weights, 1),
        {name: Output(pad(W, 0), b) for name, (W, b) in encoder.heads.items()},
        {name: one._replace(weights=pad(one.weights, 2)) for name, one in encoder.features.items()},
        [[Output(pad(pad(W, 0), 1), pad(b, 0)) for W, b in layer] for layer in encoder.layers],
    )


def project_vectors(encoder: EncoderTables, vectors: numpy.ndarray) -> numpy.ndarray:
    """An outside encoder's vectors as encoded rows."""
    values = encoded_values(numpy, vectors, encoder.projection.weights, encoder.projection.bias)
    rows = fixed_point.aligned_zeros(values.shape, "int16")
    rows[:] = values
    return rows


def encoded_values(xp: Any, vectors: Any, weights: Any, bias: Any) -> Any:
    """Whole numbers that fit in 16 bits, as floats, on either device."""
    values = vectors @ weights + bias
    if not xp.isfinite(values).all():
        raise UserError("the tok2vec gave NaN or infinite vectors")
    return xp.rint(values).clip(-32767, 32767)
