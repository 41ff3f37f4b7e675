"""Finds users' special cases among the words: each is a run of whole words, longest first."""
from cpython.unicode cimport Py_UNICODE_ISALNUM
from libc.stdint cimport int32_t, uint8_t

import numpy

cdef enum:
    N_SIGNS = 1 << 16


cdef inline size_t _sign(const uint8_t* text, size_t size) noexcept:
    return (text[0] * 509 + text[size // 2] * 7919 + text[size - 1] * 31 + size * 8191) % N_SIGNS


cdef inline bint _is_in_word(const uint8_t* at) noexcept:
    cdef uint8_t before = (at - 1)[0]
    return (before | at[0]) < 0x80 and Py_UNICODE_ISALNUM(before) and Py_UNICODE_ISALNUM(at[0])


cdef class CaseFinder:
    cdef frozenset cases
    cdef Py_ssize_t longest
    # Rules out nearly every stretch of text before a Python object is made for it.
    cdef uint8_t[N_SIGNS] signs
    cdef uint8_t[256] first_bytes
    cdef const int32_t[::1] sizes  # the longest first

    def __cinit__(self, cases):
        self.cases = frozenset(case for case in cases if case)
        self.longest = max(map(len, self.cases), default=0)
        for case in self.cases:
            self.signs[_sign(case, len(case))] = True
            self.first_bytes[case[0]] = True
        self.sizes = numpy.array(sorted(set(map(len, self.cases)), reverse=True), "int32")

    def occurrences(self, bytes data not None, list ends not None):
        """The span of each case in the texts, unless an edge parts ASCII letters or digits."""
        cdef const uint8_t* text = data
        cdef Py_ssize_t first = 0, end, at, i, stop
        cdef list found = []
        for end in ends:
            if not first <= end <= len(data):
                raise ValueError("the texts' ends do not fit the data")
            for at in range(first, end):
                if not self.first_bytes[text[at]] or (at > first and _is_in_word(text + at)):
                    continue
                for i in range(self.sizes.shape[0]):
                    stop = at + self.sizes[i]
                    if stop > end or not self.signs[_sign(text + at, stop - at)]:
                        continue
                    if stop < end and _is_in_word(text + stop):
                        continue
                    if data[at:stop] in self.cases:
                        found.append((at, stop))
            first = end
        return found

    def find(self, bytes data not None, const int32_t[:, ::1] spans not None, list bounds not None):
        """The first word, the end and the text of each match."""
        cdef const uint8_t* text = data
        cdef Py_ssize_t word, last, end, start, size, after
        cdef list found = []
        if spans.shape[0] and (numpy.min(spans) < 0 or numpy.max(spans) > len(data)):
            raise ValueError("a word lies outside the data")
        for word, end in zip(bounds, bounds[1:]):
            if not 0 <= word <= end <= spans.shape[0]:
                raise ValueError("the texts' bounds do not fit the words")
            while word < end:
                start, after = spans[word, 0], 0
                for last in range(word, end):
                    size = spans[last, 1] - start
                    if not 0 < size <= self.longest:
                        break
                    if self.signs[_sign(text + start, size)]:
                        after = last + 1 if data[start:start + size] in self.cases else after
                if after:
                    found.append((word, after, data[start:spans[after - 1, 1]]))
                word = after or word + 1
        return found
