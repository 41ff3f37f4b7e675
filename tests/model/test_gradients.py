"""Every backward pass against central differences, in float64."""

import numpy
import pytest
from support import toy
from thinc.api import NumpyOps, set_dropout_rate

from spacy_fastdep.model import embeddings, layers
from spacy_fastdep.model.activations import ACTIVATIONS, activation
from spacy_fastdep.model.arrays import schedule
from spacy_fastdep.model.encoders import lstm
from spacy_fastdep.model.loss import joint_loss, set_cross_entropy

STEP = 1e-6


class DoubleOps(NumpyOps):
    def scatter_add(self, table, indices, values):
        numpy.add.at(table, indices, values)


def in_doubles(model):
    for node in model.walk():
        node.ops = DoubleOps()
        for name in node.param_names:
            node.set_param(name, node.get_param(name).astype("float64"))
    return model


def assert_gradient(loss, array, gradient, limit=40):
    """At the entries with the greatest gradient, and at some others."""
    assert gradient.any()
    greatest = numpy.argsort(-abs(gradient), axis=None)[: limit // 2]
    others = numpy.random.default_rng(0).integers(0, array.size, limit // 2)
    for index in [*greatest, *others]:
        value = array.flat[index]
        array.flat[index] = value + STEP
        above = loss()
        array.flat[index] = value - STEP
        below = loss()
        array.flat[index] = value
        assert gradient.flat[index] == pytest.approx((above - below) / (2 * STEP), 1e-4, 1e-7)


def run(model, X):
    numpy.random.seed(0)  # the same dropout each time
    return model(X, is_train=True)


FLOATS = numpy.random.default_rng(1).normal(size=(5, 4))
IDS = numpy.array([[1, 2], [2, 2], [3, 0]], "int32")


@pytest.mark.parametrize(
    ("layer", "X"),
    [
        (layers.dense("dense", 4, 3), FLOATS),
        (layers.identity_dense("identity_dense", 4), FLOATS),
        (layers.sparse_relu(penalty=0.5), FLOATS),
        *((activation(name), FLOATS) for name in ACTIVATIONS),
        (lstm.bilstm("bilstm", 4, 3, recurrent_dropout=0.3), (FLOATS, schedule([1, 3, 1]))),
        (layers.meter("meter", 4), FLOATS),
        (layers.dropout(0.5), FLOATS),
        (layers.gather(), (FLOATS, IDS - 1)),
        (embeddings.embed("embed", 4, 3), IDS),
        (embeddings.projected_embed("projected_embed", 5, 4, 3), IDS),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_layer(layer, X):
    layer = in_doubles(layer.initialize())
    if "vectors" in layer.param_names:
        layer.set_param("vectors", FLOATS * [[1], [1], [1], [0], [1]])
    Y, backprop = run(layer, X)
    dY = numpy.random.default_rng(2).normal(size=Y.shape)
    dX = backprop(dY)

    def loss():
        return (run(layer, X)[0] * (dY + layer.attrs.get("penalty", 0) / len(dY))).sum()

    if X is not IDS:
        assert_gradient(loss, FLOATS, dX)
    for name in set(layer.param_names) - {"mean_square", "vectors"}:
        assert_gradient(loss, layer.get_param(name), layer.get_grad(name))


def test_loss_with_one_several_and_no_right_answers():
    right = numpy.array([[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 1], [1] * 4], bool)
    _, gradient = set_cross_entropy(numpy, FLOATS, right)
    assert not gradient[2].any()
    assert_gradient(lambda: set_cross_entropy(numpy, FLOATS, right)[0], FLOATS, gradient)


def test_the_lstm_follows_its_equations_within_each_sentence():
    layer, lengths = lstm.bilstm("bilstm", 4, 3).initialize(), [2, 3]
    layer.set_param("b", numpy.linspace(-1, 1, 24).reshape(2, 12))
    found = layer.predict((FLOATS, schedule(lengths)))
    for direction, words in [(0, [0, 1]), (0, [2, 3, 4]), (1, [1, 0]), (1, [4, 3, 2])]:
        W, U, b = (layer.get_param(name)[direction] for name in "WUb")
        h = c = numpy.zeros(3)
        for word in words:
            *gates, candidate = numpy.split(FLOATS[word] @ W + h @ U + b, 4)
            enter, keep, show = 1 / (1 + numpy.exp(-numpy.array(gates)))
            c = keep * c + enter * numpy.tanh(candidate)
            h = show * numpy.tanh(c)
            assert found[word].reshape(2, 3)[direction] == pytest.approx(h)


@pytest.mark.parametrize(
    "blocks",
    [
        {},
        toy.SCAN,
        toy.ACCURATE,
        {"window": {"segmenter_size": 7, "segmenter_embed_width": 3, "line_breaks": True}},
        {"classifier": {"output": "scaled", "extra_layers": 2}, "tags": {"source": "upos"}},
        {"classifier": {"output": "shifted", "slots": "no_arcs"}},
        {"classifier": {"output": "combined", "slots": "grandchildren"}},
    ],
    ids=str,
)
def test_the_whole_model(blocks):
    numpy.random.seed(0)
    nlp = toy.untrained(blocks | {"window": blocks.get("window", {}) | {"tagger_sparsity": 0}})
    examples = toy.examples(nlp)
    nlp.initialize(lambda: examples)
    parser = nlp.get_pipe("fast_dep")
    model = in_doubles(parser.model)
    for node in model.walk():
        if node.name == "parser.label_adjustment":
            # They start at zero, which would hide the gradient that passes through them.
            node.get_param("W")[:] = numpy.random.normal(size=node.get_param("W").shape)
    set_dropout_rate(model, 0.2)
    batch = toy.batch(nlp, examples[:1])

    def loss():
        return joint_loss(
            numpy, run(model, batch.inputs)[0], batch.targets, batch.legal_actions, 7, 0.1
        )[0]

    scores, backprop = run(model, batch.inputs)
    backprop(joint_loss(numpy, scores, batch.targets, batch.legal_actions, 7, 0.1)[1])
    for node in model.walk():
        # A blank row is held at zero on purpose.
        rows = slice(1 if node.attrs.get("blank_first") else 0, None)
        for name in set(node.param_names) - {"mean_square"}:
            assert_gradient(loss, node.get_param(name)[rows], node.get_grad(name)[rows], limit=12)
