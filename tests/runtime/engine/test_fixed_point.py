import numpy
import pytest

from spacy_fastdep.runtime.engine.cpu.instruction_sets import multiply_out


@pytest.mark.parametrize(("n_rows", "n_in", "n_out"), [(1, 1, 32), (7, 33, 96), (130, 64, 480)])
def test_tables_are_the_rounded_product(n_rows, n_in, n_out):
    rng = numpy.random.default_rng(0)
    vectors = rng.integers(-(2**12), 2**12, (n_rows, n_in)).astype("float64")
    # Halves test the rounding of ties, and the largest products the clipping.
    matrix = rng.integers(-8, 9, (n_in, n_out)) / 2
    out = numpy.zeros((n_rows, n_out), "int16")
    multiply_out(vectors, matrix, out)
    assert numpy.array_equal(out, numpy.rint(vectors @ matrix).clip(-32767, 32767))
