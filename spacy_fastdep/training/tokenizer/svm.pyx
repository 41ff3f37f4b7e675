"""A linear support vector machine over binary features, by dual coordinate descent.

It has squared hinge loss (Hsieh et al. 2008), and adds in one fixed order, so that every machine
learns the same weights.
"""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy

cdef enum:
    # An example that lies well beyond the margin is looked at only in every so many passes.
    FULL_PASS = 5


def fit(
    const int32_t[::1] features not None,
    const int64_t[::1] bounds not None,
    const uint8_t[::1] answers not None,
    const double[::1] costs not None,
    Py_ssize_t n_features,
    int n_passes,
):
    """Example i has features[bounds[i]:bounds[i + 1]]. One with no cost is left out."""
    all_weights = numpy.zeros(n_features)
    cdef double[::1] weights = all_weights, duals = numpy.zeros(answers.shape[0])
    cdef uint8_t[::1] is_easy = numpy.zeros(answers.shape[0], "uint8")
    cdef int64_t[::1] order = numpy.flatnonzero(costs).astype("int64")
    cdef Py_ssize_t place, other
    cdef int64_t example, at
    cdef uint64_t random = 1
    cdef double sign, score, ridge, slope, step
    cdef int number
    for number in range(n_passes):
        PyErr_CheckSignals()
        for place in range(order.shape[0]):
            random = random * 6364136223846793005ULL + 1442695040888963407ULL
            other = place + (random >> 33) % (order.shape[0] - place)
            example = order[other]
            order[other], order[place] = order[place], example
            if is_easy[example] and number % FULL_PASS != 1:
                continue
            sign, score, ridge = 2.0 * answers[example] - 1, 0, 0.5 / costs[example]
            for at in range(bounds[example], bounds[example + 1]):
                score += weights[features[at]]
            slope = sign * score - 1 + ridge * duals[example]
            step = max(-slope / (bounds[example + 1] - bounds[example] + ridge), -duals[example])
            duals[example] += step
            is_easy[example] = duals[example] == 0 and slope > 0.2
            if step:
                for at in range(bounds[example], bounds[example + 1]):
                    weights[features[at]] += sign * step
    return all_weights
