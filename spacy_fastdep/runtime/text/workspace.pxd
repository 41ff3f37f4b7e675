from ...formats.byte_sink cimport Sink

cdef enum:
    N_BUFFERS = 48


cdef class Workspace:
    cdef Sink[N_BUFFERS] buffers
    # Set it back to an earlier value to return what has been taken since.
    cdef int n_taken
    # The stretch of a lexicon's memory that this thread is filling.
    cdef Sink slab

    cdef Sink* sink(self) except NULL nogil
    cdef void* take(self, size_t size) except NULL nogil


cdef Workspace borrow()
cdef int poll() except -1 with gil
