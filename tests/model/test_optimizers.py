"""Against steps worked out from the papers' formulas."""

from math import sqrt

import numpy
import pytest
from spacy.util import registry

from spacy_fastdep.model.optimizers.muon import muon_v1

GRADIENTS = (0.5, -2.0)


def weights_after_each_step(name, **settings):
    block = {"@optimizers": f"spacy_fastdep.{name}.v1", **settings}
    optimizer = registry.resolve({"optimizer": block})["optimizer"]
    weights, found = numpy.ones(1, "float32"), []
    for value in GRADIENTS:
        weights, gradient = optimizer((0, "W"), weights, numpy.full(1, value, "float32"))
        optimizer.step_schedules()
        assert not gradient.any()
        found.append(weights[0])
    return found


def test_adagrad():
    first = 1 - 0.1 * 0.5 / sqrt(0.25 + 0.01)
    second = first + 0.1 * 2 / sqrt(0.25 + 4 + 0.01)
    found = weights_after_each_step("AdaGrad", learn_rate=0.1, eps=0.01)
    assert found == pytest.approx([first, second])


def test_adadelta():
    squares = 0.1 * 0.25
    step = sqrt(0.01) / sqrt(squares + 0.01) * 0.5
    next_step = sqrt(0.1 * step**2 + 0.01) / sqrt(0.9 * squares + 0.1 * 4 + 0.01) * -2
    found = weights_after_each_step("Adadelta", learn_rate=0.5, rho=0.9, eps=0.01)
    assert found == pytest.approx([1 - 0.5 * step, 1 - 0.5 * (step + next_step)])


def test_l2_joins_the_gradient():
    found = weights_after_each_step("AdaGrad", learn_rate=0.1, eps=1.0, L2=0.25)
    assert found[0] == pytest.approx(1 - 0.1 * 0.75 / sqrt(0.75**2 + 1))


def test_clipping_and_a_schedule():
    rate = {"@schedules": "compounding.v1", "start": 0.1, "stop": 1.0, "compound": 2.0}
    first, second = weights_after_each_step("AdaGrad", learn_rate=rate, eps=0.0, grad_clip=0.5)
    assert (first, second - first) == pytest.approx((0.9, 0.2 * sqrt(0.5)), rel=1e-5)


@pytest.mark.parametrize("shape", [(20, 50), (50, 20), (2, 16, 40)])
def test_muon_keeps_a_gradient_s_directions_and_evens_their_sizes(shape):
    gradient = numpy.random.default_rng(0).normal(size=shape) * numpy.geomspace(1, 0.05, shape[-1])
    left, _, right = numpy.linalg.svd(gradient, full_matrices=False)
    weights, _ = muon_v1(0.1, matrix_scale=0.5)((1, "W"), numpy.zeros(shape), gradient.copy())
    steps = left.swapaxes(-1, -2) @ -weights @ right.swapaxes(-1, -2) / 0.05 / max(shape) ** 0.5
    assert abs(steps - numpy.eye(steps.shape[-1])).max() < 0.35


def test_muon_moves_only_the_rows_of_a_table_that_a_batch_holds():
    gradient = numpy.zeros((20, 30), "f4")
    gradient[3], gradient[7] = 1e-3, -50
    optimizer = muon_v1(0.1, table_scale=2, L2=0.5, use_averages=True)
    weights, gradient = optimizer((1, "E"), numpy.ones_like(gradient), gradient)
    expected = numpy.full(20, 0.95**8)  # eight steps of decay at once
    expected[[3, 7]] += [-0.2, 0.2]
    numpy.testing.assert_allclose(weights, expected[:, None].repeat(30, 1), atol=1e-4)
    assert not gradient.any() and optimizer.averages[1, "E"].any()
