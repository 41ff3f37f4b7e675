"""The gated scan, and the tagger that it is woven into.

In each direction, a state moves towards what the word offers, by as much as its gate says:

    z = clamp(u / 4 + 1 / 2, 0, 1)
    h = h + z * (clamp(v) - h)

`u` and `v` depend only on the word and its neighbours, so the engine sums them from tables.
"""

import numpy
from thinc.api import Model, chain

from ...storage.inventory import Sizes
from ...storage.settings import SCAN_LIMIT, Settings
from ..arrays import Inputs, Schedule
from ..layers import Array, Forward, dense, dropout, gather, meter, scaled_copies, sparse_relu
from ..word_outputs import tags_and_entities

# The gates start spread over this range, so that units forget at different rates.
GATE_BIASES = (-1.5, 1.0)
# The parser's sums start small, and so must what is added to them.
OUTPUT_GAIN = 0.3


def scanning_tagger(settings: Settings, sizes: Sizes, word_width: int) -> Model:
    """(the window's vectors, inputs) to the tags' scores, and each word's vector in context."""
    own, window, width = settings.encoder, settings.window, settings.classifier.width
    spread = numpy.linspace(*GATE_BIASES, own.width)
    bias = numpy.tile(numpy.append(spread, 0 * spread), 2)
    n_hidden = window.tagger_width

    def over_window(layer: Model) -> Model:
        return chain(gather(window.dropout), layer)

    layers = [
        over_window(dense("scan.gates", own.size * word_width, len(bias), bias=(bias, bias))),
        Model("scan", _scan_forward),
        chain(
            dropout(own.dropout), dense("scan.projection", 2 * own.width, width, gain=OUTPUT_GAIN)
        ),
        over_window(dense("tagger.hidden", window.size * word_width, n_hidden)),
        scaled_copies("scan.tagger", numpy.arange(n_hidden)[None]),
        chain(meter("tagger.meter", n_hidden), sparse_relu(window.tagger_sparsity), dropout()),
        tags_and_entities("tagger.output", n_hidden, sizes),
        dense("scan.feedback", n_hidden, width, gain=OUTPUT_GAIN),
    ]
    margin = (window.size - own.size) // 2
    attrs = {"places": slice(margin, window.size - margin)}
    return Model("scanning_tagger", _forward, layers=layers, attrs=attrs)


def _forward(model: Model, given: tuple[Array, Inputs], is_train: bool) -> Forward:
    to_gates, scan, project, to_sums, scale, activate, to_scores, feed_back = model.layers
    vectors, inputs = given
    windows = inputs.tag_windows
    gates, backprop_gates = to_gates((vectors, windows[:, model.attrs["places"]]), is_train)
    states, backprop_scan = scan((gates, inputs.schedule), is_train)
    context, backprop_context = project(states, is_train)
    sums, backprop_sums = to_sums((vectors, windows), is_train)
    scaled, backprop_scaled = scale(context, is_train)
    hidden, backprop_hidden = activate(sums + scaled[:, 0], is_train)
    scores, backprop_scores = to_scores(hidden, is_train)
    feedback, backprop_feedback = feed_back(hidden, is_train)

    def backprop(gradients: tuple[Array, Array]) -> Array:
        d_scores, d_context = gradients
        d_sums = backprop_hidden(backprop_scores(d_scores) + backprop_feedback(d_context))
        d_states = backprop_context(d_context + backprop_scaled(d_sums[:, None]))
        return backprop_sums(d_sums) + backprop_gates(backprop_scan(d_states))

    return (scores, context + feedback), backprop


def _scan_forward(model: Model, given: tuple[Array, Schedule], is_train: bool) -> Forward:
    gates, (order, step_sizes) = given
    xp, length = model.ops.xp, len(gates)
    # In the order of the steps, with both directions side by side.
    places, ranks = order.T, xp.argsort(order, axis=1).T
    directions = xp.arange(2)
    u, v = gates.reshape(length, 2, 2, -1)[places, directions].transpose(2, 0, 1, 3)
    z, offers = xp.clip(u * 0.25 + 0.5, 0, 1), xp.clip(v, -SCAN_LIMIT, SCAN_LIMIT)
    kept, states, before = 1 - z, z * offers, xp.zeros_like(z)
    firsts = numpy.cumsum([0, *step_sizes]).tolist()
    steps = [
        (slice(last, last + size), slice(first, first + size))
        for last, first, size in zip(firsts, firsts[1:], step_sizes[1:], strict=False)
    ]
    for last, now in steps:
        before[now] = states[last]
        states[now] += kept[now] * before[now]

    def backprop(d_output: Array) -> Array:
        d_states = d_output.reshape(length, 2, -1)[places, directions]
        for last, now in reversed(steps):
            d_states[last] += kept[now] * d_states[now]
        d_u = d_states * (offers - before) * ((z > 0) & (z < 1)) * 0.25
        d_v = d_states * z * (offers == v)
        return xp.stack([d_u, d_v], axis=2)[ranks, directions].reshape(length, -1)

    return states[ranks, directions].reshape(length, -1), backprop
