from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from .entries cimport Entries
from .workspace cimport Workspace

# Columns of a word's features, as in words.py.
cdef enum:
    WORD = 0
    SHAPE = 1
    FIRST_AFFIX = 2
    N_FEATURES = 8


cdef struct Slot:
    uint64_t hashed
    int64_t row


# From strings, known by their 64-bit hashes, to rows.
cdef struct Rows:
    Slot* slots
    int shift


cdef class Speller:
    cdef Rows words, affixes
    cdef list memory

    cdef Rows _index(self, dict rows, bint is_marked) except *
    cdef int spell(
        self, int32_t* features, const uint8_t* text, int32_t size, Entries* entries,
        Workspace space,
    ) except -1 nogil
