"""Gathering and dropout in one pass each way, where NumPy would copy a batch's inputs four times.

Row r of `features` holds, from `column` on, the vectors that `indices[r]` names. Its dropout mask
is the stretch of `strip` that starts at `offsets[r]`. An index of -1 stands for zeros.
"""
from cython cimport floating
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset


def read(
    floating[:, ::1] features,
    Py_ssize_t column,
    const floating[:, ::1] vectors,
    const int32_t[:, :] indices,
    const floating[::1] strip,
    const int64_t[::1] offsets,
):
    cdef Py_ssize_t row, slot, at, i, width = vectors.shape[1]
    cdef floating* out
    cdef const floating* vector
    cdef const floating* mask
    for row in range(indices.shape[0]):
        for slot in range(indices.shape[1]):
            at = column + slot * width
            out, mask = &features[row, at], &strip[offsets[row] + at]
            if not 0 <= indices[row, slot] < vectors.shape[0]:
                memset(out, 0, width * sizeof(floating))
                continue
            vector = &vectors[indices[row, slot], 0]
            for i in range(width):
                out[i] = vector[i] * mask[i]


def add_gradient(
    const floating[:, ::1] d_features,
    Py_ssize_t column,
    floating[:, ::1] d_vectors,
    const int32_t[:, :] indices,
    const floating[::1] strip,
    const int64_t[::1] offsets,
):
    cdef Py_ssize_t row, slot, at, i, width = d_vectors.shape[1]
    cdef floating* out
    cdef const floating* gradient
    cdef const floating* mask
    for row in range(indices.shape[0]):
        for slot in range(indices.shape[1]):
            if 0 <= indices[row, slot] < d_vectors.shape[0]:
                at = column + slot * width
                gradient, mask = &d_features[row, at], &strip[offsets[row] + at]
                out = &d_vectors[indices[row, slot], 0]
                for i in range(width):
                    out[i] += gradient[i] * mask[i]
