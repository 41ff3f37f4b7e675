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


def tag_codes(classes, const int8_t[::1] starts not None):
    """0 outside a span. In one of type t, from 1: 2t - 1 for the first word, and 2t after it.

    A span is in one sentence, and has its last word's type.
    """
    if len(classes) != starts.shape[0]:
        raise ValueError("the classes and the sentence starts differ in length")
    found = numpy.array(classes, "uint16")
    cdef uint16_t[::1] codes = found
    decode_spans(&codes[0], &starts[0], starts.shape[0])
    return found


cdef void decode_spans(uint16_t* classes, const int8_t* starts, int32_t length) noexcept nogil:
    # In place, from classes to codes.
    cdef int32_t word, first = 0, end, code
    while first < length:
        end = first + 1
        if classes[first]:
            while end < length and classes[end] and starts[end] != 1:
                if _closes(classes[end - 1]) and _opens(classes[end]):
                    break
                end += 1
            code = (classes[end - 1] + 3) // 4 * 2
            code *= _opens(classes[first]) and _closes(classes[end - 1])
            for word in range(first, end):
                classes[word] = code - 1 if code and word == first else code
        first = end
