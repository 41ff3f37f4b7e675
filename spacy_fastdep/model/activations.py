"""The activation functions of Vacariu (2017), section 5.4.2."""

from collections.abc import Callable

from thinc.api import Model

from .layers import Array, Forward

# (xp, X) to the values and their slopes.
Activation = Callable[[Array, Array], tuple[Array, Array]]


def _power(exponent: int) -> Activation:
    def activate(xp: Array, X: Array) -> tuple[Array, Array]:
        lower = X
        for _ in range(exponent - 2):
            lower = lower * X  # many times as fast as `**`
        return lower * X, exponent * lower

    return activate


def _relu(xp: Array, X: Array) -> tuple[Array, Array]:
    return xp.maximum(X, 0), X > 0


def _tanh(xp: Array, X: Array) -> tuple[Array, Array]:
    Y = xp.tanh(X)
    return Y, 1 - Y * Y


def _sigmoid(xp: Array, X: Array) -> tuple[Array, Array]:
    Y = 0.5 + 0.5 * xp.tanh(0.5 * X)
    return Y, Y * (1 - Y)


def _tanh_cube(xp: Array, X: Array) -> tuple[Array, Array]:
    Y, slopes = _tanh(xp, X * X * X + X)
    return Y, slopes * (3 * X * X + 1)


ACTIVATIONS: dict[str, Activation] = {
    "identity": lambda xp, X: (X, 1),
    "quadratic": _power(2),
    "cubic": _power(3),
    "quartic": _power(4),
    "quintic": _power(5),
    "sextic": _power(6),
    "relu": _relu,
    "tanh": _tanh,
    "sigmoid": _sigmoid,
    "tanh-cube": _tanh_cube,
}


def activation(name: str) -> Model:
    return Model(name, _forward)


def _forward(model: Model, X: Array, is_train: bool) -> Forward:
    Y, slopes = ACTIVATIONS[model.name](model.ops.xp, X)
    return Y, lambda dY: dY * slopes
