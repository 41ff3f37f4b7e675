from libc.stdint cimport int32_t, int64_t

from . cimport layers as ly
from . cimport parsing


cdef class Network:
    cdef const ly.fd_kernels* kernels
    cdef ly.Hidden segmenter, tagger, encoder
    cdef ly.Output starts, tags, entities
    cdef parsing.Parser parser
    cdef int64_t runner_up_margin
    cdef int32_t n_words, n_affixes, n_tags
    cdef list memory

    cdef void* keep(self, array) except NULL
    cdef void* allocate(self, ly.Scratch* scratch) except NULL
    cdef ly.ByteLayer byte_layer(self, layer) except *
    cdef ly.Hidden _hidden(self, rows) except *
    cdef ly.Output output(self, scorer, bint as_pair=*) except *
    cdef int _place_head(self, head) except -1
    cdef int _place_slots(self, slots, list encoded) except -1
