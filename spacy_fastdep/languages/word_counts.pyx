"""Counting a few short words in many texts, at a small share of the cost of parsing them."""
cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

import numpy

cdef enum:
    SLOT_BITS = 12
    N_SLOTS = 1 << SLOT_BITS


cdef inline size_t _slot(const uint64_t* keys, uint64_t key) noexcept nogil:
    cdef size_t at = key * 0x9E3779B97F4A7C15ULL >> 64 - SLOT_BITS
    while keys[at] != key and keys[at]:
        at = (at + 1) % N_SLOTS
    return at


@cython.final
cdef class WordCounter:
    """Each of the two lists has words of up to seven small ASCII letters."""

    cdef uint64_t[N_SLOTS] keys
    cdef uint8_t[N_SLOTS] lists

    def __init__(self, first, second):
        cdef uint64_t key
        cdef size_t at
        if len(first) + len(second) > N_SLOTS // 2:
            raise ValueError("there are too many words")
        for number, words in enumerate([first, second], 1):
            for word in words:
                key = int.from_bytes(word.encode(), "big")
                at = _slot(self.keys, key)
                self.keys[at], self.lists[at] = key, number

    def count(self, const uint8_t[::1] data not None, const int32_t[:, ::1] spans not None):
        """For each span: its words in neither list, in the first and in the second, and the bytes
        of their letters. Any character outside ASCII counts as a letter."""
        all_counts = numpy.zeros((spans.shape[0], 4), "int32")
        cdef int32_t[:, ::1] counts = all_counts
        cdef Py_ssize_t row, at, end
        cdef uint64_t key
        cdef uint8_t byte
        cdef int32_t n_bytes
        with nogil:
            for row in range(spans.shape[0]):
                key, n_bytes, end = 0, 0, min(<Py_ssize_t>spans[row, 1], data.shape[0])
                for at in range(max(spans[row, 0], 0), end + 1):
                    byte = data[at] | 32 if at < end else 0
                    if <uint8_t>(byte - 97) < 26 or byte >= 128:
                        key, n_bytes = key << 8 | byte, n_bytes + 1
                    elif key:
                        counts[row, self.lists[_slot(self.keys, key)]] += 1
                        key = 0
                counts[row, 3] = n_bytes
        return all_counts
