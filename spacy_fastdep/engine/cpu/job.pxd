from libc.stdint cimport int16_t, int32_t

from . cimport layers as ly
from . cimport parsing
from .network cimport Network


cdef class Job:
    cdef Network network
    cdef ly.Batch batch
    cdef readonly object words, outputs
    cdef object tag_rows
    cdef public bint cancelled

    cdef parsing.Queue queue_of(
        self, int32_t first, int32_t stop, const int16_t[:, ::1] encoded
    ) except *
    cdef int poll(self) except -1 with gil
