from libc.stdint cimport int16_t, int32_t

from ...text.workspace cimport Workspace
from . cimport layers as ly
from .beam_search cimport Beam
from .network cimport Encoder, Network


cdef class Decoder:
    cdef Network network
    cdef Encoder encoder
    cdef readonly int32_t run_length

    cdef int segment(
        self, const ly.Batch* batch, int32_t begin, int32_t stop, Workspace space
    ) except -1 nogil
    cdef int parse(
        self, const ly.Batch* batch, int32_t first, int32_t end, const Beam* beam,
        const int16_t* encoded, Workspace space,
    ) except -1 nogil


cdef inline (int32_t, int32_t) sentences_in(
    const ly.Batch* batch, int32_t begin, int32_t stop
) noexcept nogil:
    # The first word, and the end, of the sentences that start in a range.
    stop = min(stop, batch.length)
    cdef int32_t first = ly.next_start(batch, max(begin, 0), stop)
    return first, ly.next_start(batch, stop, batch.length) if first < stop else first
