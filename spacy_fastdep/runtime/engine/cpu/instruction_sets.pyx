"""The way in to the C kernels."""
from libc.stdint cimport int16_t
from libc.string cimport memcpy

from . cimport layers as ly

import numpy

cdef enum:
    ROWS_AT_ONCE = 16 * ly.FD_TILE_ROWS


def supported_kernels():
    """The instruction sets that this CPU can run, fastest first."""
    names = []
    while ly.fd_supported(len(names)) != NULL:
        names.append(ly.fd_supported(len(names)).name.decode())
    return names


cdef const ly.fd_kernels* kernels_named(str name) except NULL:
    return ly.fd_supported(supported_kernels().index(name))


def multiply_out(const double[:, ::1] vectors not None, matrix, int16_t[:, ::1] out not None):
    """Sets `out` to the product, clamped and rounded. The sums must be exact in any order.

    This uses no BLAS, whose threads stall on a busy machine.
    """
    cdef Py_ssize_t n_rows = vectors.shape[0], n_in = vectors.shape[1], n_out = out.shape[1]
    if matrix.shape != (n_in, n_out) or out.shape[0] != n_rows or n_out % ly.FD_TILE_COLUMNS:
        raise ValueError("the shapes do not fit")
    by_tile = matrix.reshape(n_in, -1, ly.FD_TILE_COLUMNS).transpose(1, 0, 2)
    cdef const double[:, :, ::1] tiles = numpy.ascontiguousarray(by_tile, "float64")
    cdef double[:, ::1] last_vectors = numpy.zeros((ly.FD_TILE_ROWS, n_in))
    cdef int16_t[:, ::1] last_out = numpy.empty((ly.FD_TILE_ROWS, n_out), "int16")
    cdef const ly.fd_kernels* kernels = ly.fd_supported(0)
    cdef Py_ssize_t row = 0, count, n_last = n_rows % ly.FD_TILE_ROWS
    with nogil:
        while row < n_rows - n_last:
            count = min(n_rows - n_last - row, <Py_ssize_t>ROWS_AT_ONCE)
            kernels.multiply_out(
                &out[row, 0], &vectors[row, 0], &tiles[0, 0, 0], count, n_in, n_out
            )
            row += count
        if n_last:
            memcpy(&last_vectors[0, 0], &vectors[row, 0], n_last * n_in * sizeof(double))
            kernels.multiply_out(
                &last_out[0, 0], &last_vectors[0, 0], &tiles[0, 0, 0], ly.FD_TILE_ROWS, n_in, n_out
            )
            memcpy(&out[row, 0], &last_out[0, 0], n_last * n_out * sizeof(int16_t))
