"""Well-formed spans from each word's best class. The classes are those of entities.py."""
from libc.stdint cimport int8_t, int32_t, uint16_t

import numpy

# A class modulo 4.
cdef enum:
    ONLY, FIRST, MIDDLE, LAST


cdef inline bint _opens(int own) noexcept nogil:
    return own % 4 == FIRST or own % 4 == ONLY


cdef inline bint _closes(int own) noexcept nogil:
    return own % 4 == LAST or own % 4 == ONLY


def tag_codes(const uint16_t[::1] classes, const int8_t[::1] starts):
    """0 outside a span. In one of type t, from 1: 2t - 1 for the first word, and 2t after it."""
    if classes.shape[0] != starts.shape[0]:
        raise ValueError("the classes and the sentence starts differ in length")
    found = numpy.zeros(classes.shape[0], "int32")
    cdef int32_t[::1] codes = found
    cdef Py_ssize_t word, first = 0, end, length = classes.shape[0]
    while first < length:
        end = first + 1
        if classes[first]:
            while end < length and classes[end] and starts[end] != 1:
                if _closes(classes[end - 1]) and _opens(classes[end]):
                    break
                end += 1
            if _opens(classes[first]) and _closes(classes[end - 1]):
                for word in range(first, end):
                    codes[word] = (classes[end - 1] + 3) // 4 * 2 - (word == first)
        first = end
    return found
