"""The small layers that the architectures are composed of.

A layer with parameters declares their shapes, so that saved weights can be checked and
loaded without drawing random ones first. Products go through `xp.matmul`, which on a CPU
is about three times as fast as Thinc's BLIS `gemm`.
"""

from collections.abc import Callable
from typing import Any

import numpy
from thinc.api import Model

Array = Any  # a NumPy or a CuPy array
Forward = tuple[Array, Callable]
_MAX_STRETCHES = 1 << 14


def parametric(name: str, forward: Callable, init: Callable, shapes: dict, **attrs: Any) -> Model:
    return Model(
        name, forward, init=init, params=dict.fromkeys(shapes), attrs={"shapes": shapes, **attrs}
    )


def normal(model: Model, param: str, deviation: float) -> Array:
    values = model.ops.xp.random.normal(0.0, deviation, model.attrs["shapes"][param])
    return values.astype("float32")


def pick(field: str) -> Model:
    """A named tuple to one of its fields."""
    return Model("pick", _pick_forward, attrs={"field": field})


def _pick_forward(model: Model, inputs: Any, is_train: bool) -> Forward:
    return getattr(inputs, model.attrs["field"]), lambda d_field: d_field


def side_by_side(left: Model, right: Model) -> Model:
    """Two layers' vectors for one input, which has no gradient."""
    return Model("side_by_side", _side_by_side_forward, layers=[left, right])


def _side_by_side_forward(model: Model, X: Any, is_train: bool) -> Forward:
    (left, backprop_left), (right, backprop_right) = (layer(X, is_train) for layer in model.layers)

    def backprop(dY: Array) -> None:
        backprop_left(dY[:, : left.shape[1]])
        backprop_right(dY[:, left.shape[1] :])

    return model.ops.xp.hstack([left, right]), backprop


def gather() -> Model:
    """(vectors, rows of indices) to the indexed vectors side by side. Index -1 gives zeros."""
    return Model("gather", _gather_forward)


def _gather_forward(model: Model, inputs: tuple[Array, Array], is_train: bool) -> Forward:
    vectors, indices = inputs
    xp = model.ops.xp
    width = vectors.shape[1]
    padded = xp.concatenate([xp.zeros((1, width), vectors.dtype), vectors])
    rows = (indices + 1).ravel()

    def backprop(d_output: Array) -> Array:
        d_padded = xp.zeros_like(padded)
        model.ops.scatter_add(d_padded, rows, xp.ascontiguousarray(d_output).reshape(-1, width))
        return d_padded[1:]

    return padded.take(rows, axis=0).reshape(len(indices), indices.shape[1] * width), backprop


def dense(
    name: str, n_in: int, n_out: int, *, bias: tuple[Any, Any] = (0.0, 0.0), gain: float = 1.0
) -> Model:
    """An affine layer whose bias starts uniform in the range `bias`. `gain` scales its weights."""
    shapes = {"W": (n_in, n_out), "b": (n_out,)}
    return parametric(name, _dense_forward, _dense_init, shapes, bias=bias, gain=gain)


def _dense_init(model: Model, X: Any = None, Y: Any = None) -> None:
    n_in, n_out = model.attrs["shapes"]["W"]
    low, high = map(model.ops.xp.asarray, model.attrs["bias"])
    model.set_param("W", normal(model, "W", n_in**-0.5) * model.attrs["gain"])
    bias = low + (high - low) * model.ops.xp.random.random(n_out)
    model.set_param("b", bias.astype("float32"))


def _dense_forward(model: Model, X: Array, is_train: bool) -> Forward:
    W: Array = model.get_param("W")

    def backprop(dY: Array) -> Array:
        model.inc_grad("W", X.T @ dY)
        model.inc_grad("b", dY.sum(axis=0))
        return dY @ W.T

    Y = X @ W
    Y += model.get_param("b")
    return Y, backprop


def identity_dense(name: str, width: int) -> Model:
    """An affine layer that starts by changing nothing."""
    return parametric(name, _dense_forward, _identity_init, {"W": (width, width), "b": (width,)})


def _identity_init(model: Model, X: Any = None, Y: Any = None) -> None:
    (width,) = model.attrs["shapes"]["b"]
    model.set_param("W", model.ops.xp.eye(width, dtype="float32"))
    model.set_param("b", model.ops.xp.zeros(width, "float32"))


def scaled_copies(name: str, units: numpy.ndarray) -> Model:
    """For each row of `units`, which holds no unit twice, those units times learned gains."""
    return parametric(name, _scaled_forward, _scaled_init, {"gains": units.shape}, units=units)


def _scaled_init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("gains", model.ops.xp.ones(model.attrs["shapes"]["gains"], "float32"))


def _scaled_forward(model: Model, X: Array, is_train: bool) -> Forward:
    xp, gains = model.ops.xp, model.get_param("gains")
    units = xp.asarray(model.attrs["units"])
    copies = X.take(units, axis=1)

    def backprop(dY: Array) -> Array:
        model.inc_grad("gains", (dY * copies).sum(axis=0))
        dX = xp.zeros_like(X)
        for number, own in enumerate(units):
            dX[:, own] += dY[:, number] * gains[number]
        return dX

    return copies * gains, backprop


def sparse_relu(penalty: float) -> Model:
    """The loss gains `penalty` times a row's mean sum, which makes most units zero."""
    return Model("sparse_relu", _sparse_relu_forward, attrs={"penalty": penalty})


def _sparse_relu_forward(model: Model, X: Array, is_train: bool) -> Forward:
    active = X > 0

    def backprop(dY: Array) -> Array:
        # On a row with no loss of its own, the penalty alone would switch every unit off.
        is_taught = dY.any(axis=1, keepdims=True).astype(dY.dtype)
        return (dY + is_taught * (model.attrs["penalty"] / max(len(X), 1))) * active

    return X * active, backprop


def meter(name: str, width: int) -> Model:
    """Passes its input on, and keeps each unit's mean square: the engine's integer scale."""
    return parametric(name, _meter_forward, _meter_init, {"mean_square": (width,)})


def _meter_init(model: Model, X: Any = None, Y: Any = None) -> None:
    shape = model.attrs["shapes"]["mean_square"]
    model.set_param("mean_square", model.ops.xp.full(shape, 0.1, "float32"))


def _meter_forward(model: Model, X: Array, is_train: bool) -> Forward:
    if is_train and len(X):
        # About the last 5,000 rows count, or the last 20 batches if they are small.
        rate = max(len(X) / (len(X) + 5000), 0.05)
        previous: Array = model.get_param("mean_square")
        model.set_param("mean_square", (1 - rate) * previous + rate * (X * X).mean(axis=0))
    return X, lambda dY: dY


def dropout(rate: float | None = None) -> Model:
    """Dropout at a fixed rate or, given none, at the rate of the training loop."""
    attrs = {"dropout_rate": 0.0} if rate is None else {"fixed_rate": rate}
    return Model("dropout", _dropout_forward, attrs=attrs)


def _dropout_forward(model: Model, X: Array, is_train: bool) -> Forward:
    rate = model.attrs.get("fixed_rate", model.attrs.get("dropout_rate"))
    if not is_train or not rate or not X.size:
        return X, lambda dY: dY
    # Each row's mask is a stretch of one random strip: a draw for every value would take
    # longer than the matrix products.
    xp, width, n_stretches = model.ops.xp, X.shape[-1], min(X.size, _MAX_STRETCHES)
    strip = (xp.random.random(n_stretches + width) >= rate).astype(X.dtype) / (1 - rate or 1)
    stretches = xp.lib.stride_tricks.as_strided(strip, (n_stretches, width), 2 * strip.strides)
    mask = stretches[xp.random.randint(0, n_stretches, X.shape[:-1])]
    return X * mask, lambda dY: dY * mask
