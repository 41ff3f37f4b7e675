"""To and from 8 bits in one pass, where PyTorch's five would cost as much as the product."""
from libc.stdint cimport int8_t, int32_t
from libc.string cimport memcpy

import numpy


def to_bytes(const float[:, ::1] values, const float[::1] column_scales):
    """The scaled values as int8, and what one unit is worth in each row."""
    if values.shape[1] != column_scales.shape[0]:
        raise ValueError("the values and their scales differ in width")
    rounded = numpy.empty((values.shape[0], values.shape[1]), "int8")
    steps = numpy.empty(values.shape[0], "float32")
    cdef int8_t[:, ::1] out = rounded
    cdef float[::1] step = steps
    cdef Py_ssize_t row
    for row in range(values.shape[0]):
        step[row] = _round_row(&out[row, 0], &values[row, 0], &column_scales[0], values.shape[1])
    return rounded, steps


cdef float _round_row(
    int8_t* out, const float* values, const float* scales, Py_ssize_t width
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
        out[i] = <int8_t>(<int32_t>(values[i] * scales[i] * value + half) - 128)
    return greatest / 127


def to_floats(sums, const float[::1] row_steps, const float[::1] steps, const float[::1] bias):
    """int32 `sums`, scaled by row and by column. The result takes over their memory."""
    cdef int32_t[:, ::1] view = sums
    if not view.shape[1] == steps.shape[0] == bias.shape[0] or view.shape[0] != len(row_steps):
        raise ValueError("the sums and their scales differ in shape")
    cdef Py_ssize_t row
    for row in range(view.shape[0]):
        _scale_row(&view[row, 0], row_steps[row], &steps[0], &bias[0], view.shape[1])
    return sums.view("float32")


cdef void _scale_row(
    int32_t* sums, float row_step, const float* steps, const float* bias, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float value
    for i in range(width):
        value = <float>sums[i] * row_step * steps[i] + bias[i]
        memcpy(&sums[i], &value, 4)
