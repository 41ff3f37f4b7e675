"""The teacher's byte products, whose sums wrap in 16 bits on the way."""

import numpy
import pytest

from spacy_fastdep.recipes.teacher import avx2_linear

pytestmark = pytest.mark.skipif(not avx2_linear.fits(16, 64), reason="needs AVX2")


def error_of(inputs, weights):
    """The greatest, as a share of the greatest output that such inputs could give."""
    inputs, weights = inputs.astype("float32"), weights.astype("float32")
    scales = numpy.linspace(0.9, 1.1, weights.shape[1], dtype="float32")
    bias = numpy.arange(len(weights), dtype="float32")
    out = numpy.full((len(inputs), len(weights)), numpy.nan, "float32")
    avx2_linear.Linear(weights, scales, bias)(inputs, out)
    bound = numpy.linalg.norm(inputs, axis=1)[:, None] * numpy.linalg.norm(weights, axis=1)
    return (abs(out - (inputs * scales) @ weights.T - bias) / (bound + 1e-3)).max()


@pytest.mark.parametrize("n_rows", [1, 5, 6, 61, 130])
def test_it_is_close_to_the_float_product(n_rows):
    chance = numpy.random.default_rng(n_rows)
    inputs, weights = chance.normal(size=(n_rows, 192)), chance.normal(size=(48, 192))
    inputs[0], weights[1] = 0, 0
    assert error_of(inputs, weights) < 0.01


@pytest.mark.parametrize("n_large", [1, 2, 4, 7, 8, 20, 64, 128])
def test_no_sum_overflows_where_the_inputs_match_the_weights(n_large):
    rows = numpy.random.default_rng(0).choice([-1.0, 1.0], size=(16, 128))
    rows[0], rows[:, n_large:] = 1, 0
    assert error_of(numpy.concatenate([rows, -rows]), rows) < 0.02


def test_other_shapes_are_refused():
    ones = numpy.ones(64, "float32")
    with pytest.raises(ValueError, match="does not fit"):
        avx2_linear.Linear(numpy.ones((8, 64), "float32"), ones, ones[:8])
    linear = avx2_linear.Linear(numpy.ones((16, 64), "float32"), ones, ones[:16])
    with pytest.raises(ValueError, match="wrong shape"):
        linear(numpy.ones((3, 64), "float32"), numpy.ones((2, 16), "float32"))
