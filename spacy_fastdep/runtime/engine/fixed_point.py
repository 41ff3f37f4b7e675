"""Float layers to integer ones.

The same weights must give the same tables on every machine. So every step here is either
one correctly rounded IEEE operation, or a sum of integers small enough to be exact in any
order. Changing the arithmetic changes what saved models predict.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy
from numpy.typing import DTypeLike

from .arrays import Feature, Hidden, Output
from .cpu.instruction_sets import multiply_out

# A unit's range is this many times its root mean square. The quartic clamps there, and
# the int16 sum has room for four times as much before it wraps.
RANGE_IN_RMS = 6.0
FULL_RANGE = 8192
# The widest vector register holds 32 units or 16 scores.
UNIT_BLOCK, CLASS_BLOCK = 32, 16
BYTE_BLOCK, BYTE_ZERO = 64, 128
# Two products with a byte then fit in 16 bits, as AVX2's byte multiplication needs.
BYTE_WEIGHT_LIMIT = 63
FLOAT_PER_LOGIT = 2.0**16
PADDING_SCORE = -(2**31)
_ALIGNMENT = 64
_GRID_BITS = 19
_ROWS_AT_ONCE = 1024

Scale = numpy.ndarray | float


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
    """An output layer, scaled so that no score can overflow 32 bits. Or one in float32."""

    weights: numpy.ndarray  # int16 (units, classes)
    bias: numpy.ndarray  # int32
    per_logit: float


class ByteLayer(NamedTuple):
    """Reads values from -1 to 1, held as BYTE_ZERO + 127 times the value."""

    weights: numpy.ndarray  # int8 (inputs, outputs), within BYTE_WEIGHT_LIMIT
    scales: numpy.ndarray  # float32: what one unit of each output's sum is worth
    bias: numpy.ndarray  # float32


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> numpy.ndarray:
    return _aligned(numpy.zeros, shape, dtype)


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> numpy.ndarray:
    return _aligned(numpy.empty, shape, dtype)


def _aligned(allocate: Callable, shape: tuple[int, ...], dtype: DTypeLike) -> numpy.ndarray:
    size = math.prod(shape) * numpy.dtype(dtype).itemsize
    memory = allocate(size + _ALIGNMENT, numpy.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def round_up(count: int, block: int) -> int:
    return -(-count // block) * block


def padded(array: numpy.ndarray, width: int) -> numpy.ndarray:
    """With zeros to `width` along the last axis."""
    return numpy.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, width - array.shape[-1])])


def unit_range(hidden: Hidden) -> numpy.ndarray:
    mean_square = hidden.mean_square.astype("float64")
    # A dead unit's huge scale would take the grid's precision from all the others.
    return RANGE_IN_RMS * numpy.sqrt(numpy.maximum(mean_square, max(mean_square.max() / 1e4, 1e-8)))


def _grid_step(array: numpy.ndarray) -> float:
    """The power of two in whose units `array` takes at most _GRID_BITS bits."""
    return math.ldexp(1.0, math.frexp(float(max(array.max(), -array.min())))[1] - _GRID_BITS)


def _on_grid(array: numpy.ndarray) -> tuple[numpy.ndarray, float]:
    """`array` as integers, and what one is worth."""
    step = _grid_step(array)
    return numpy.rint(array.astype("float64") / step), step


def rows(hidden: Hidden) -> Rows:
    return rows_at_scale(hidden.features, hidden.bias, FULL_RANGE / unit_range(hidden))


def rows_at_scale(features: dict[str, Feature], bias: numpy.ndarray, scale: Scale) -> Rows:
    width = round_up(len(bias), UNIT_BLOCK)
    offsets, shapes, size = {}, {}, width
    for name, feature in features.items():
        offsets[name], shapes[name] = size, (len(feature.vectors), len(feature.weights))
        size += math.prod(shapes[name]) * width
    if size >= 2**32:
        raise ValueError("the model's tables would exceed 8 GB: use fewer words or units")
    layer = Rows(aligned_zeros((size,), "int16"), width, offsets, shapes)
    layer.table[: len(bias)] = numpy.rint(bias * scale).clip(-32767, 32767)
    for name, feature in features.items():
        _multiply_out(feature, scale, layer.of(name))
    return layer


def exact_product(left: numpy.ndarray, right: numpy.ndarray) -> numpy.ndarray:
    """A matrix product that is the same on any machine, to about six digits."""
    (left, left_step), (right, right_step) = _on_grid(left), _on_grid(right)
    # Unlike `@`, this starts no BLAS threads.
    return numpy.einsum("...i,ij->...j", left, right) * (left_step * right_step)


def _multiply_out(feature: Feature, scale: Scale, out: numpy.ndarray) -> None:
    vector_step = _grid_step(feature.vectors)
    weights, weight_step = _on_grid(feature.weights * scale)
    # Scaling by a power of two is exact, so the product still is.
    matrix = numpy.hstack(list(padded(weights, out.shape[2]))) * (vector_step * weight_step)
    for start in range(0, len(out), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        vectors = numpy.divide(feature.vectors[block], vector_step, dtype="float64", order="C")
        multiply_out(numpy.rint(vectors, out=vectors), matrix, out[block].reshape(len(vectors), -1))


def scorer(output: Output, activation_step: numpy.ndarray) -> Scorer:
    weights = output.weights * activation_step[:, None]
    bias = output.bias.astype("float64")
    magnitudes, step = _on_grid(numpy.abs(weights))
    worst = float((magnitudes.sum(axis=0) * step * 32767 + numpy.abs(bias)).max())
    # The tenth left over covers rounding at the greatest width.
    per_logit = min(0.9 * 2**31 / max(worst, 1e-6), 32767 / max(numpy.abs(weights).max(), 1e-12))
    rounded = _to_whole_blocks(numpy.rint(weights * per_logit)).astype("int16")
    return Scorer(rounded, numpy.rint(bias * per_logit).astype("int32"), float(per_logit))


def float_scorer(output: Output) -> Scorer:
    weights = _to_whole_blocks(output.weights).astype("float32")
    return Scorer(weights, output.bias.astype("float32"), FLOAT_PER_LOGIT)


def _to_whole_blocks(weights: numpy.ndarray) -> numpy.ndarray:
    return padded(weights.T, round_up(len(weights), UNIT_BLOCK)).T


def byte_layer(layer: Output) -> ByteLayer:
    weights = layer.weights.astype("float64")
    steps = numpy.maximum(numpy.abs(weights).max(axis=0), 1e-20) / BYTE_WEIGHT_LIMIT
    rounded = numpy.rint(weights / steps).astype("int8")
    return ByteLayer(rounded, (steps / 127).astype("float32"), layer.bias.astype("float32"))
