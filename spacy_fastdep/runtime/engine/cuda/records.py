"""A model's tables on the device, as the structs that the kernels take by value."""

from typing import Any

import cupy
import numpy

from ....storage.settings import ACTIVATIONS
from ....transitions.slots import child_columns, tag_columns, word_columns
from ..arrays import LabelSets
from ..fixed_point import ByteLayer, Rows, Scorer
from ..tables import HeadTables, Tables

_FEATURES = ("words", "affixes", "spaces", "tags", "labels")
_ABSENT = -1


def record(*fields: Any) -> numpy.ndarray:
    """A C struct of ints, doubles, other records, and pointers: device arrays or None."""
    values = list(map(_field, fields))
    layout = numpy.dtype([(f"f{n}", value.dtype) for n, value in enumerate(values)], align=True)
    struct = numpy.zeros((), layout)
    for n, value in enumerate(values):
        struct[f"f{n}"] = value
    return struct


def _field(value: Any) -> Any:
    if value is None or isinstance(value, cupy.ndarray):
        return numpy.uint64(0 if value is None else value.data.ptr)
    if isinstance(value, int | float):
        return numpy.int32(value) if isinstance(value, int) else numpy.float64(value)
    return value


class Records:
    """Owns the device memory that its records point to."""

    def __init__(self) -> None:
        self._memory: list[Any] = []

    def upload(self, array: numpy.ndarray) -> Any:
        self._memory.append(cupy.asarray(numpy.ascontiguousarray(array)))
        return self._memory[-1]

    def hidden(self, rows: Rows) -> numpy.ndarray:
        table = self.upload(rows.table)
        features = (
            record(table[rows.offsets[name] :], rows.shapes[name][1] * rows.width)
            if name in rows.offsets
            else record(None, 0)
            for name in _FEATURES
        )
        return record(table, rows.width, rows.shapes.get("words", (0, 0))[1], *features)

    def output(self, scorer: Scorer | None) -> numpy.ndarray:
        if scorer is None:
            return record(None, None, 0, 1.0)
        weights, bias = self.upload(scorer.weights), self.upload(scorer.bias)
        return record(weights, bias, len(bias), scorer.per_logit)

    def byte_layer(self, layer: ByteLayer) -> numpy.ndarray:
        n_outputs = len(layer.bias)
        in_fours = layer.weights.reshape(-1, 4, n_outputs).transpose(0, 2, 1)
        return record(*map(self.upload, (in_fours, layer.scales, layer.bias)), n_outputs)

    def parser(self, tables: Tables, max_length: int) -> numpy.ndarray:
        slots, offsets = tables.slots, tables.parser.offsets
        readers = [
            word_columns(slots) if "words" in offsets else [],
            tables.encoded_columns,
            tag_columns(slots) if "tags" in offsets else [],
            child_columns(slots) if "labels" in offsets else [],
        ]
        described = [
            [*slot[:3], *(own.index(column) if column in own else _ABSENT for own in readers)]
            for column, slot in enumerate(slots)
        ]
        on_device = self.upload(numpy.array(described, "int32"))
        layers = self.hidden(tables.parser), self._head(tables.head), self._sets(tables.label_sets)
        return record(*layers, on_device, len(slots), max_length)

    def _sets(self, sets: LabelSets | None) -> numpy.ndarray:
        if sets is None:
            return record(None, None, 0, 0)
        _, n_groups, _, n_labels = sets.allowed.shape
        groups, allowed = self.upload(sets.groups.astype("int32")), self.upload(sets.allowed)
        return record(groups, allowed, n_groups, n_labels)

    def _head(self, head: HeadTables) -> numpy.ndarray:
        extra = [numpy.vstack([layer.bias, layer.weights]) for layer in head.extra_layers]
        return record(
            None if head.steps is None else self.upload(head.steps),
            ACTIVATIONS.index(head.activation),
            ACTIVATIONS.index(head.extra_activation),
            len(extra),
            self.upload(numpy.stack(extra)) if extra else None,
            *map(self.output, (head.actions, head.labels, head.right_labels, head.label_gates)),
        )
