"""One thread's working memory. It is kept between calls, since new pages are slow."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uintptr_t
from libc.stdlib cimport free

from ...formats.byte_sink cimport Sink, out_of_memory, reserve

from ...threads import stop_if_cancelled

cdef enum:
    ALIGNMENT = 64
    # In bytes. A larger buffer was for an unusually long text, and is freed.
    MAX_KEPT = 4 << 20

cdef list idle = []


@cython.final
cdef class Workspace:
    """A stack of buffers that only grow. Leaving a `with` block gives it back for reuse."""

    def __dealloc__(self):
        for i in range(N_BUFFERS):
            free(self.buffers[i].start)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for i in range(N_BUFFERS):
            if self.buffers[i].end - self.buffers[i].start > MAX_KEPT:
                _release(&self.buffers[i])
        self.n_taken, self.slab = 0, Sink(NULL, NULL, NULL)
        idle.append(self)

    cdef Sink* sink(self) except NULL nogil:
        if self.n_taken == N_BUFFERS:
            out_of_memory()
        cdef Sink* sink = &self.buffers[self.n_taken]
        self.n_taken += 1
        sink.at = sink.start
        reserve(sink, 0)
        return sink

    cdef void* take(self, size_t size) except NULL nogil:
        # Aligned for the kernels, and not cleared.
        cdef Sink* sink = self.sink()
        if <size_t>(sink.end - sink.start) <= size + ALIGNMENT:
            _release(sink)
            reserve(sink, size + size // 8 + ALIGNMENT)
        return sink.start + -<uintptr_t>sink.start % ALIGNMENT


cdef void _release(Sink* sink) noexcept nogil:
    free(sink.start)
    sink[0] = Sink(NULL, NULL, NULL)


cdef Workspace borrow():
    return idle.pop() if idle else Workspace()


cdef int poll() except -1 with gil:
    # Long loops call this now and then, so that Ctrl-C stops every thread.
    PyErr_CheckSignals()
    stop_if_cancelled()
    return 0
