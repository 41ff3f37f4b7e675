"""The small layers that the architectures are composed of.

A layer with parameters declares their shapes, so that saved weights can be checked and
loaded without drawing random ones first. Products go through `xp.matmul`, which on a CPU
is about three times as fast as Thinc's BLIS `gemm`.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy
from thinc.api import Model

from . import gathering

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


def gather(rate: float = 0.0) -> Model:
    """(vectors, rows of indices) to the indexed vectors side by side, under dropout at `rate`.

    Index -1 gives zeros.
    """
    return Model("gather", _gather_forward, attrs={"rate": rate})


def _gather_forward(model: Model, inputs: tuple[Array, Array], is_train: bool) -> Forward:
    features, backprop = gathered(model.ops, [inputs], model.attrs["rate"] if is_train else 0.0)
    return features, lambda d_features: backprop(d_features)[0]


def gathered(ops: Any, sources: list[tuple[Array, Array]], rate: float) -> Forward:
    """As `gather`, for several sources side by side. Backwards, it gives a list."""
    xp, dtype = ops.xp, sources[0][0].dtype
    edges = [0, *accumulate(vectors.shape[1] * indices.shape[1] for vectors, indices in sources)]
    features = xp.empty((len(sources[0][1]), edges[-1]), dtype)
    mask = _draw_mask(xp, features, rate)
    for (vectors, indices), start, end in zip(sources, edges, edges[1:], strict=False):
        if xp is numpy:
            given = numpy.ascontiguousarray(vectors), indices.astype("int32", copy=False)
            gathering.read(features, start, *given, *mask)
        else:
            padded = xp.concatenate([xp.zeros((1, vectors.shape[1]), dtype), vectors])
            features[:, start:end] = padded.take(indices + 1, axis=0).reshape(-1, end - start)
    factors = 1.0 if xp is numpy else _whole_mask(xp, features, *mask)

    def backprop(d_features: Array) -> list[Array]:
        d_features = xp.ascontiguousarray(d_features) if xp is numpy else d_features * factors
        gradients = []
        for (vectors, indices), start, end in zip(sources, edges, edges[1:], strict=False):
            d_padded = xp.zeros((1 + len(vectors), vectors.shape[1]), dtype)
            if xp is numpy:
                rows = indices.astype("int32", copy=False)
                gathering.add_gradient(d_features, start, d_padded[1:], rows, *mask)
            else:
                own = xp.ascontiguousarray(d_features[:, start:end]).reshape(-1, vectors.shape[1])
                ops.scatter_add(d_padded, (indices + 1).ravel(), own)
            gradients.append(d_padded[1:])
        return gradients

    return features if xp is numpy else features * factors, backprop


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
        model.inc_grad("b", model.ops.xp.ones(len(dY), dY.dtype) @ dY)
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
        model.set_param(
            "mean_square",
            (1 - rate) * previous + rate * model.ops.xp.einsum("ij,ij->j", X, X) / len(X),
        )
    return X, lambda dY: dY


def dropout(rate: float | None = None) -> Model:
    """Dropout at a fixed rate or, given none, at the rate of the training loop."""
    attrs = {"dropout_rate": 0.0} if rate is None else {"fixed_rate": rate}
    return Model("dropout", _dropout_forward, attrs=attrs)


def _dropout_forward(model: Model, X: Array, is_train: bool) -> Forward:
    rate = model.attrs.get("fixed_rate", model.attrs.get("dropout_rate"))
    if not is_train or not rate or not X.size:
        return X, lambda dY: dY
    mask = _whole_mask(model.ops.xp, X, *_draw_mask(model.ops.xp, X, rate))
    return X * mask, lambda dY: dY * mask


def _draw_mask(xp: Any, X: Array, rate: float) -> tuple[Array, Array]:
    """A random strip, and the start of each row's stretch of it.

    A draw for every value would take longer than the matrix products.
    """
    if not rate or not X.size:
        return xp.ones(X.shape[-1] + 1, X.dtype), xp.zeros(X.shape[:-1], "int64")
    n_stretches = min(X.size, _MAX_STRETCHES)
    strip = (xp.random.random(n_stretches + X.shape[-1]) >= rate).astype(X.dtype) / (1 - rate or 1)
    return strip, xp.random.randint(0, n_stretches, X.shape[:-1]).astype("int64")


def _whole_mask(xp: Any, X: Array, strip: Array, offsets: Array) -> Array:
    shape = len(strip) - X.shape[-1], X.shape[-1]
    return xp.lib.stride_tricks.as_strided(strip, shape, 2 * strip.strides)[offsets]
