"""A linear layer in bytes, for a CPU with AVX2 and no VNNI. `avx2_linear.h` explains it."""
from libc.stdint cimport int8_t, uint8_t

import numpy

from ...runtime.engine.cpu import instruction_sets
from ...runtime.engine.fixed_point import aligned_empty


cdef extern from "avx2_linear.h" nogil:
    enum:
        FD_BLOCK
        FD_CHUNK
        FD_COLUMNS
        FD_WEIGHT_NORM

    void fd_linear(
        float*, const float*, const float*, const int8_t*, const float*, const float*, uint8_t*,
        size_t, size_t, size_t,
    )


def fits(n_out, n_in):
    """Whether it can run a layer of this shape here."""
    is_tiled = n_in > 0 and n_in % FD_BLOCK == 0 and n_out % FD_COLUMNS == 0
    return is_tiled and "avx2" in instruction_sets.supported_kernels()


cdef class Linear:
    """Gives `(inputs * input_scales) @ weights.T + bias`."""

    cdef const int8_t[::1] packed
    cdef const float[::1] input_scales, steps, bias

    def __init__(self, weights, input_scales, bias):
        n_out, n_in = weights.shape
        if not fits(n_out, n_in) or len(input_scales) != n_in or len(bias) != n_out:
            raise ValueError("the layer's shape does not fit the kernel")
        # The last three axes are the fours of a block, the two sums, and the pair in each.
        shape = -1, FD_COLUMNS, n_in // FD_BLOCK, FD_BLOCK // 4, 2, 2
        norms = numpy.sqrt((weights.reshape(shape) ** 2).sum((3, 5))).reshape(n_out, -1).max(1)
        sizes = abs(weights).max(1).clip(1e-12)
        # A pair of products saturates if its weights are above 63.
        steps = sizes / numpy.floor(FD_WEIGHT_NORM * sizes / norms.clip(1e-12)).clip(max=63)
        rounded = (weights / steps[:, None]).round().astype("int8").reshape(shape)
        starts = (-128 * rounded.sum((3, 5))).astype("int16").view("int8")
        blocks = [starts.reshape(*rounded.shape[:3], 1, 2, 2), rounded]
        ordered = numpy.concatenate(blocks, axis=3).transpose(0, 2, 3, 1, 4, 5).ravel()
        packed = aligned_empty(ordered.shape, "int8")
        packed[:] = ordered
        self.packed, self.input_scales, self.steps, self.bias = packed, input_scales, steps, bias

    def __call__(self, const float[:, ::1] inputs not None, float[:, ::1] out not None):
        cdef Py_ssize_t n_rows = inputs.shape[0]
        cdef Py_ssize_t n_in = self.input_scales.shape[0], n_out = self.bias.shape[0]
        if (inputs.shape[1], out.shape[0], out.shape[1]) != (n_in, n_rows, n_out):
            raise ValueError("the inputs or the output have the wrong shape")
        cdef uint8_t[::1] scratch = numpy.zeros(FD_CHUNK * n_in, "uint8")
        with nogil:
            fd_linear(
                &out[0, 0], &inputs[0, 0], &self.input_scales[0], &self.packed[0], &self.steps[0],
                &self.bias[0], &scratch[0], n_rows, n_in, n_out,
            )
