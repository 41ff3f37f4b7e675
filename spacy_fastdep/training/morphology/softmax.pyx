"""The weights that choose among a word's candidates, by AdaGrad on a softmax over them."""
from libc.math cimport exp, sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy

cdef enum:
    N_COLUMNS = 32
    MAX_CANDIDATES = 15


def fit(
    const int32_t[:, ::1] rows not None,
    const uint32_t[:, ::1] columns not None,
    const float[:, ::1] priors not None,
    const int32_t[::1] answers not None,
    const int64_t[::1] order not None,
    Py_ssize_t n_rows,
    float rate,
):
    """Example i has the features rows[i], and a candidate for each finite score in priors[i].

    `columns` holds the candidates' columns as bits, and `order` the examples to learn from in turn.
    """
    if priors.shape[1] > MAX_CANDIDATES:
        raise ValueError("there are too many candidates")
    all_weights = numpy.zeros((n_rows, N_COLUMNS), "float32")
    cdef float[:, ::1] weights = all_weights, squares = numpy.ones_like(all_weights)
    cdef float[N_COLUMNS] sums, gradient
    cdef double[MAX_CANDIDATES] odds
    cdef double total, error
    cdef Py_ssize_t step, i, slot, column, own
    for step in range(order.shape[0]):
        i, total = order[step], 0
        for column in range(N_COLUMNS):
            sums[column] = gradient[column] = 0
        for slot in range(rows.shape[1]):
            for column in range(N_COLUMNS):
                sums[column] += weights[rows[i, slot], column]
        for own in range(priors.shape[1]):
            odds[own] = priors[i, own]
            for column in range(N_COLUMNS):
                odds[own] += sums[column] * (columns[i, own] >> column & 1)
            odds[own] = exp(odds[own])
            total += odds[own]
        for own in range(priors.shape[1]):
            error = odds[own] / total - (own == answers[i])
            for column in range(N_COLUMNS):
                gradient[column] += error * (columns[i, own] >> column & 1)
        for column in range(N_COLUMNS):
            if not -1e-4 < gradient[column] < 1e-4:
                for slot in range(rows.shape[1]):
                    own = rows[i, slot]
                    squares[own, column] += gradient[column] * gradient[column]
                    weights[own, column] -= rate * gradient[column] / sqrt(squares[own, column])
    return all_weights
