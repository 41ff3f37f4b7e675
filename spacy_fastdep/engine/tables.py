"""Float weights to integer tables.

The same weights must give the same tables on every machine. So every step here is either
one correctly rounded IEEE operation, or a sum of integers small enough to be exact in any
order. Changing the arithmetic changes what saved models predict.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy

from ..transitions.slots import Slot
from .arrays import Feature, Hidden, Output, Weights

# A unit's range is this many times its root mean square. The quartic clamps there, and
# the int16 sum has room for four times as much before it wraps.
RANGE_IN_RMS = 6.0
FULL_RANGE = 8192
# The widest vector register holds 32 units or 16 scores.
UNIT_BLOCK, CLASS_BLOCK = 32, 16
PADDING_SCORE = -(2**31)
_ALIGNMENT = 64
_GRID_BITS = 19
_ROWS_AT_ONCE = 64


class Rows(NamedTuple):
    """A hidden layer: the row of a value in a place starts at
    `offsets[feature] + (value * places + place) * width`. The bias is the first row."""

    table: numpy.ndarray  # int16
    width: int
    offsets: dict[str, int]
    shapes: dict[str, tuple[int, int]]  # (values, places)

    def of(self, feature: str) -> numpy.ndarray:
        values, places = self.shapes[feature]
        start = self.offsets[feature]
        rows = self.table[start : start + values * places * self.width]
        return rows.reshape(values, places, self.width)


class Scorer(NamedTuple):
    """An output layer, scaled so that no score can overflow 32 bits."""

    weights: numpy.ndarray  # int16 (units, classes)
    bias: numpy.ndarray  # int32
    per_logit: float


class Tables(NamedTuple):
    segmenter: Rows
    starts: Scorer
    tagger: Rows
    tags: Scorer
    parser: Rows
    actions: Scorer  # LEFT_ARC and RIGHT_ARC, against a SHIFT that scores 0
    labels: Scorer
    slots: Sequence[Slot]
    runner_up_margin: int


def build_tables(weights: Weights) -> Tables:
    def relu_step(hidden: Hidden) -> numpy.ndarray:
        return _unit_range(hidden) / FULL_RANGE

    squared = _unit_range(weights.parser) * _unit_range(weights.parser)
    quartic_step = squared * squared / 2**15
    actions = Output(*(array[..., 1:] - array[..., :1] for array in weights.actions))
    tags = _scorer(weights.tags, relu_step(weights.tagger))
    return Tables(
        segmenter=_rows(weights.segmenter),
        starts=_scorer(weights.starts, relu_step(weights.segmenter)),
        tagger=_rows(weights.tagger),
        tags=tags,
        parser=_rows(weights.parser),
        actions=_scorer(actions, quartic_step),
        labels=_scorer(weights.labels, quartic_step),
        slots=weights.slots,
        runner_up_margin=min(int(weights.runner_up_margin * tags.per_logit), 2**32),
    )


def aligned_zeros(shape: tuple[int, ...], dtype: str) -> numpy.ndarray:
    size = math.prod(shape) * numpy.dtype(dtype).itemsize
    memory = numpy.zeros(size + _ALIGNMENT, numpy.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def round_up(count: int, block: int) -> int:
    return -(-count // block) * block


def _unit_range(hidden: Hidden) -> numpy.ndarray:
    mean_square = hidden.mean_square.astype("float64")
    # A dead unit's huge scale would take the grid's precision from all the others.
    return RANGE_IN_RMS * numpy.sqrt(numpy.maximum(mean_square, max(mean_square.max() / 1e4, 1e-8)))


def _on_grid(array: numpy.ndarray) -> tuple[numpy.ndarray, float]:
    """`array` as integers of at most _GRID_BITS bits, and the power of two that one is worth."""
    step = math.ldexp(1.0, math.frexp(float(numpy.abs(array).max()))[1] - _GRID_BITS)
    return numpy.rint(array.astype("float64") / step), step


def _rows(hidden: Hidden) -> Rows:
    scale = FULL_RANGE / _unit_range(hidden)
    width = round_up(len(scale), UNIT_BLOCK)
    offsets, shapes, size = {}, {}, width
    for name, feature in hidden.features.items():
        offsets[name], shapes[name] = size, (len(feature.vectors), len(feature.weights))
        size += math.prod(shapes[name]) * width
    if size >= 2**32:
        raise ValueError("the model's tables would exceed 8 GB: use fewer words or units")
    rows = Rows(aligned_zeros((size,), "int16"), width, offsets, shapes)
    rows.table[: len(scale)] = numpy.rint(hidden.bias * scale).clip(-32767, 32767)
    for name, feature in hidden.features.items():
        _multiply_out(feature, scale, rows.of(name)[:, :, : len(scale)])
    return rows


def _multiply_out(feature: Feature, scale: numpy.ndarray, out: numpy.ndarray) -> None:
    vectors, vector_step = _on_grid(feature.vectors)
    weights, weight_step = _on_grid(feature.weights * scale)
    # Scaling by a power of two is exact, so the product still is.
    matrix = numpy.hstack(list(weights)) * (vector_step * weight_step)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        product = vectors[start : start + _ROWS_AT_ONCE] @ matrix
        numpy.rint(product, out=product).clip(-32767, 32767, out=product)
        out[start : start + _ROWS_AT_ONCE] = product.reshape(-1, *out.shape[1:])


def _scorer(output: Output, activation_step: numpy.ndarray) -> Scorer:
    weights = output.weights * activation_step[:, None]
    bias = output.bias.astype("float64")
    magnitudes, step = _on_grid(numpy.abs(weights))
    worst = float((magnitudes.sum(axis=0) * step * 32767 + numpy.abs(bias)).max())
    # The tenth left over covers rounding at the greatest width.
    per_logit = min(0.9 * 2**31 / max(worst, 1e-6), 32767 / max(numpy.abs(weights).max(), 1e-12))
    padded = numpy.zeros((round_up(len(weights), UNIT_BLOCK), len(bias)), "int16")
    padded[: len(weights)] = numpy.rint(weights * per_logit)
    return Scorer(padded, numpy.rint(bias * per_logit).astype("int32"), float(per_logit))
