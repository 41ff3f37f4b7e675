from libc.stdint cimport int32_t, uint8_t

from ..lexicon cimport Lexicon, Type
from ..normalizer cimport Normal, Texts
from ..workspace cimport Workspace
from .declarations cimport TokenizerModel

# Bits of a word's marks.
cdef enum:
    STARTS_TOKEN = 1
    IS_UNSPELLED = 2  # one of the words of a token such as "du", whose span it has
    IS_SPECIAL = 4
    JOINS_PREVIOUS = 8


# The words of some texts. Text i has the words from bounds[i] to bounds[i + 1].
cdef struct Cuts:
    int32_t count
    int32_t* spans
    uint8_t* marks
    const Type** types
    int32_t* bounds


cdef class Splitter:
    cdef const TokenizerModel* model
    cdef object native, rules, special_cases
    cdef bint joins, expands
    cdef readonly bint unwraps

    cdef int read(
        self, Cuts* cuts, Normal* normal, Texts source, Lexicon lexicon, Workspace space
    ) except -1 nogil
