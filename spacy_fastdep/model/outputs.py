"""Output layers: the hidden units to (action scores, label scores)."""

from collections.abc import Callable

from thinc.api import Model, chain, noop

from ..transitions.slots import Action
from .activations import activation
from .layers import Array, Forward, dense


def _separate(width: int, n_labels: int, *more: Model, forward: Callable | None = None) -> Model:
    actions = dense("parser.action_output", width, len(Action))
    labels = dense("parser.label_output", width, n_labels)
    return Model("output", forward or _separate_forward, layers=[actions, labels, *more])


def _separate_forward(model: Model, X: Array, is_train: bool) -> Forward:
    actions, backprop_actions = model.layers[0](X, is_train)
    labels, backprop_labels = model.layers[1](X, is_train)
    return (actions, labels), lambda d: backprop_actions(d[0]) + backprop_labels(d[1])


def _adjusted(squash: Callable[[], Model], combine: Callable) -> Callable[[int, int], Model]:
    """`combine(labels, adjustment)` gives new label scores, and its slope in each argument."""

    def forward(model: Model, X: Array, is_train: bool) -> Forward:
        (actions, labels), backprop_separate = _separate_forward(model, X, is_train)
        adjustment, backprop_adjustment = model.layers[2](actions, is_train)
        adjusted, by_labels, by_adjustment = combine(labels, adjustment)

        def backprop(d: tuple[Array, Array]) -> Array:
            d_actions = d[0] + backprop_adjustment(d[1] * by_adjustment)
            return backprop_separate((d_actions, d[1] * by_labels))

        return (actions, adjusted), backprop

    def build(width: int, n_labels: int) -> Model:
        # Action scores soon grow large. Under random weights they would shut some labels' gates,
        # and a shut gate passes no gradient, so those labels would never be learned.
        layer = dense("parser.label_adjustment", len(Action), n_labels, gain=0.0)
        adjust: Model = chain(layer, squash())
        return _separate(width, n_labels, adjust, forward=forward)

    return build


def _combined(width: int, n_labels: int) -> Model:
    """One softmax: SHIFT, each label as a left arc, each as a right arc. No label scores."""
    layer = dense("parser.combined_output", width, 1 + 2 * n_labels)
    return Model("output", _combined_forward, layers=[layer])


def _combined_forward(model: Model, X: Array, is_train: bool) -> Forward:
    transitions, backprop = model.layers[0](X, is_train)
    return (transitions, None), lambda d: backprop(d[0])


# Each takes the hidden width and the number of labels.
OUTPUTS: dict[str, Callable[[int, int], Model]] = {
    "separate": _separate,
    "scaled": _adjusted(lambda: activation("sigmoid"), lambda x, gate: (x * gate, gate, x)),
    "shifted": _adjusted(noop, lambda x, shift: (x + shift, 1, 1)),
    "combined": _combined,
}
