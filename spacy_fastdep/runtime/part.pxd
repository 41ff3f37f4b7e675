from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t

from .text.tokenizer.splitter cimport Cuts


# Strings end to end.
cdef struct Strings:
    int32_t count, size
    int32_t* ends
    uint8_t* text


cdef class Part:
    # Where its words lie, if it read them from text. The spans count from the byte `offset`.
    cdef Cuts cuts
    cdef int32_t n_texts, offset
    cdef Strings forms  # of the words that are marked as unspelled
    # Its words' parse, if it has one. All but the first four may be NULL.
    cdef int32_t n_parsed
    cdef int8_t* starts
    cdef int32_t* heads
    cdef uint16_t* tags
    cdef uint16_t* labels
    cdef uint16_t* entities
    cdef float* probabilities
    cdef int32_t* classes
    cdef Strings lemmas
    cdef void* memory

    cdef void* allocate(self, size_t size) except NULL nogil
    cdef int keep_cuts(self, Cuts cuts, int32_t n_texts, int32_t offset) except -1 nogil
    cdef void release(self) noexcept nogil
