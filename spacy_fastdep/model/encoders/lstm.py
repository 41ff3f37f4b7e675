"""A bidirectional LSTM layer on `xp`. Thinc's own gives wrong gradients."""

from typing import Any

import numpy
from thinc.api import Model

from ..arrays import Schedule
from ..layers import Array, Forward, dropout, normal, parametric


def bilstm(name: str, n_in: int, width: int, recurrent_dropout: float = 0.0) -> Model:
    """(vectors, schedule) to each word's forward and backward states, side by side.

    The gates lie in the order input, forget, output, candidate. Recurrent dropout drops
    weights, once a batch (Merity, Keskar and Socher 2018), so it costs nothing a step.
    """
    shapes = {"W": (2, n_in, 4 * width), "U": (2, width, 4 * width), "b": (2, 4 * width)}
    model = parametric(name, _forward, _init, shapes)
    model.layers.append(dropout(recurrent_dropout))
    return model


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shapes = model.attrs["shapes"]
    n_in, width = shapes["W"][1], shapes["U"][1]
    model.set_param("W", normal(model, "W", n_in**-0.5))
    model.set_param("U", normal(model, "U", 0.5 * width**-0.5))
    model.set_param("b", model.ops.xp.zeros(shapes["b"], "float32"))


def _forward(model: Model, inputs: tuple[Array, Schedule], is_train: bool) -> Forward:
    xp = model.ops.xp
    X, (order, step_sizes) = inputs
    W, U, b = (xp.asarray(model.get_param(name)) for name in ("W", "U", "b"))
    U, backprop_dropout = model.layers[0](U, is_train)
    width, ends = U.shape[1], numpy.cumsum(step_sizes).tolist()
    steps = [slice(end - size, end) for end, size in zip(ends, step_sizes, strict=True)]
    # One tanh serves all four gates, as sigmoid(x) = (1 + tanh(x / 2)) / 2.
    scale = xp.repeat(xp.array([0.5, 0.5, 0.5, 1], X.dtype), width)
    offset = 1 - scale

    packed = X[order]
    gates = packed @ W
    gates += b[:, None]
    enter, keep, show, candidate = xp.split(gates, 4, axis=2)
    h, h_before, c_before, squashed = (xp.empty_like(enter) for _ in range(4))
    last_h = last_c = xp.zeros_like(h[:, : step_sizes[0]])
    for step, size in zip(steps, step_sizes, strict=True):
        h_before[:, step], c_before[:, step] = last_h[:, :size], last_c[:, :size]
        now = last_h[:, :size] @ U
        now += gates[:, step]
        now *= scale
        xp.tanh(now, out=now)
        now *= scale
        xp.add(now, offset, out=gates[:, step])
        last_c = keep[:, step] * last_c[:, :size] + enter[:, step] * candidate[:, step]
        squashed[:, step] = xp.tanh(last_c)
        h[:, step] = last_h = show[:, step] * squashed[:, step]
    places = xp.argsort(order, axis=1)

    def backprop(dY: Array) -> Array:
        d_h = xp.stack([dY[order[0], :width], dY[order[1], width:]])
        d_gates, transposed = xp.empty_like(gates), xp.ascontiguousarray(U.transpose(0, 2, 1))
        d_enter, d_keep, d_show, d_candidate = xp.split(d_gates, 4, axis=2)
        later_h = later_c = d_h[:, :0]
        # All in the loop, where a step's values stay in the cache.
        for step in steps[::-1]:
            now_h = d_h[:, step]
            now_h[:, : later_h.shape[1]] += later_h
            now_c = now_h * show[:, step] * (1 - xp.square(squashed[:, step]))
            now_c[:, : later_c.shape[1]] += later_c
            xp.multiply(now_c, candidate[:, step], out=d_enter[:, step])
            xp.multiply(now_c, c_before[:, step], out=d_keep[:, step])
            xp.multiply(now_h, squashed[:, step], out=d_show[:, step])
            xp.multiply(now_c, enter[:, step], out=d_candidate[:, step])
            # The slope of tanh(scale * x) * scale + offset.
            slopes = gates[:, step] - offset
            d_gates[:, step] *= xp.subtract(
                scale * scale, xp.square(slopes, out=slopes), out=slopes
            )
            later_h = d_gates[:, step] @ transposed
            later_c = now_c * keep[:, step]
        model.inc_grad("W", packed.transpose(0, 2, 1) @ d_gates)
        model.inc_grad("U", backprop_dropout(h_before.transpose(0, 2, 1) @ d_gates))
        model.inc_grad("b", d_gates.sum(axis=1))
        d_packed = d_gates @ W.transpose(0, 2, 1)
        return d_packed[0, places[0]] + d_packed[1, places[1]]

    return xp.hstack([h[0, places[0]], h[1, places[1]]]), backprop
