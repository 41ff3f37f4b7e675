"""The float kernels in NumPy, operation for operation, on float32 arrays."""

from collections.abc import Callable

import numpy

from .fixed_point import BYTE_ZERO, ByteLayer, Scorer
from .tables import GATE_STEP

F = numpy.float32


def clamp(x: numpy.ndarray, limit: float) -> numpy.ndarray:
    return numpy.fmin(numpy.fmax(x, F(-limit)), F(limit))


def tanh(x: numpy.ndarray) -> numpy.ndarray:
    x = clamp(x, 4.97)
    s = x * x
    above = x * (((s + F(378)) * s + F(17325)) * s + F(135135))
    return above / (((F(28) * s + F(3150)) * s + F(62370)) * s + F(135135))


def sigmoid(x: numpy.ndarray) -> numpy.ndarray:
    return F(0.5) + F(0.5) * tanh(F(0.5) * x)


ACTIVATIONS: dict[str, Callable[[numpy.ndarray], numpy.ndarray]] = {
    "identity": lambda x: x,
    "quadratic": lambda x: x * x,
    "cubic": lambda x: x * x * x,
    "quartic": lambda x: x * x * x * x,
    "quintic": lambda x: x * x * x * x * x,
    "sextic": lambda x: x * x * x * x * x * x,
    "relu": lambda x: numpy.fmax(x, F(0)),
    "tanh": tanh,
    "sigmoid": sigmoid,
    "tanh-cube": lambda x: tanh(x * x * x + x),
}


def affine(layer: Scorer, units: numpy.ndarray) -> numpy.ndarray:
    # Unlike a product or a sum, a running total adds in a fixed order.
    return numpy.vstack([layer.bias, units[:, None] * layer.weights]).cumsum(axis=0)[-1]


def multiply_bytes(layer: ByteLayer, units: numpy.ndarray) -> numpy.ndarray:
    sums = (units.astype("int64") - BYTE_ZERO) @ layer.weights
    return sums.astype(F) * layer.scales + layer.bias


def narrow(values: numpy.ndarray) -> numpy.ndarray:
    return ((clamp(values, 32767) + F(32768.5)).astype("int32") - 32768).astype("int16")


def lstm_cell(
    gates: numpy.ndarray, rows: numpy.ndarray, cells: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The new state, in bytes, and the new cells."""
    enter, keep, show, candidate = numpy.split(gates + rows.astype(F) * F(GATE_STEP), 4)
    cells = sigmoid(keep) * cells + sigmoid(enter) * tanh(candidate)
    return (sigmoid(show) * tanh(cells) * F(127) + F(128.5)).astype("uint8"), cells
