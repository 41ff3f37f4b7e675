from libc.stdint cimport int16_t, int32_t, int64_t

from ...text.workspace cimport Workspace
from . cimport layers as ly
from . cimport parsing


cdef class Network:
    cdef const ly.fd_kernels* kernels
    cdef ly.Hidden segmenter, tagger, encoder
    cdef ly.Output starts, tags, entities
    cdef parsing.Parser parser
    cdef int64_t runner_up_margin
    cdef int32_t n_words, n_affixes, n_tags
    # Where an encoded row has the scores of tags, and of entities.
    cdef int32_t[2] first_scores, n_scores
    cdef list memory

    cdef void* keep(self, array) except NULL
    cdef int take_scratch(self, ly.Scratch* scratch, Workspace space) except -1 nogil
    cdef ly.ByteLayer byte_layer(self, layer) except *
    cdef ly.Hidden _hidden(self, rows) except *
    cdef ly.Output output(self, scorer, bint as_pair=*) except *
    cdef int _place_head(self, head) except -1
    cdef int _place_label_sets(self, sets, labels) except -1
    cdef int _place_slots(self, slots, list encoded) except -1


cdef class Encoder:
    cdef Network network
    cdef bint tags  # whether it runs the tagger too

    cdef const int16_t* encode(
        self, const ly.Batch* batch, int32_t first, int32_t end, const ly.Scratch* scratch,
        Workspace space,
    ) except NULL nogil
