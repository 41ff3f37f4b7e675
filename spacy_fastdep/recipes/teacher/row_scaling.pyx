"""To and from 8 bits in one pass, where PyTorch's five would cost as much as the product."""
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

import numpy


def to_bytes(const float[:, ::1] values, const float[::1] column_scales):
    """The scaled values as bytes in which 128 is zero, and what one unit is worth in each row."""
    if values.shape[1] != column_scales.shape[0]:
        raise ValueError("the values and their scales differ in width")
    rounded = numpy.empty((values.shape[0], values.shape[1]), "uint8")
    steps = numpy.empty(values.shape[0], "float32")
    cdef uint8_t[:, ::1] out = rounded
    cdef float[::1] step = steps
    cdef Py_ssize_t row
    for row in range(values.shape[0]):
        step[row] = _round_row(&out[row, 0], &values[row, 0], &column_scales[0], values.shape[1])
    return rounded, steps


cdef float _round_row(
    uint8_t* out, const float* values, const float* scales, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int32_t bits, top = 1 << 24
    cdef float value, greatest, half = 128.5
    # Magnitudes are ordered as their bits are, and an integer maximum vectorises.
    for i in range(width):
        value = values[i] * scales[i]
        memcpy(&bits, &value, 4)
        top = max(top, bits & 0x7FFFFFFF)
    memcpy(&greatest, &top, 4)
    value = <float>127 / greatest
    for i in range(width):
        out[i] = <uint8_t><int32_t>(values[i] * scales[i] * value + half)
    return greatest / 127


def rescale(float[:, ::1] sums, const float[::1] row_steps, const float[::1] bias):
    """Multiply each row of `sums` by its step and add the bias, in place."""
    if sums.shape[1] != bias.shape[0] or sums.shape[0] != row_steps.shape[0]:
        raise ValueError("the sums and their scales differ in shape")
    cdef Py_ssize_t row
    for row in range(sums.shape[0]):
        _scale_row(&sums[row, 0], row_steps[row], &bias[0], sums.shape[1])


cdef void _scale_row(float* sums, float step, const float* bias, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(width):
        sums[i] = sums[i] * step + bias[i]
