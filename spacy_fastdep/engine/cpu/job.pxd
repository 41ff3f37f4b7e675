from libc.stdint cimport int32_t

from . cimport layers as ly
from .network cimport Network


cdef class Job:
    cdef Network network
    cdef ly.Batch batch
    cdef readonly object words, outputs
    cdef object tag_rows
    cdef public bint cancelled

    cdef int poll(self) except -1 with gil
