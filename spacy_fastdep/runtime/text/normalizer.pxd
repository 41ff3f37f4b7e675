from libc.stdint cimport int32_t, uint8_t

from ...formats.byte_sink cimport Sink
from .entries cimport Entries
from .workspace cimport Workspace


# Texts end to end in UTF-8.
cdef struct Texts:
    const uint8_t* data
    const int32_t* ends
    int32_t count


# Bytes of the user's text, and those of the normal text that stand for them.
cdef struct Edit:
    int32_t source_start, source_end, start, end
    bint is_wrap


cdef struct Normal:
    Texts texts
    Texts source
    const Edit* edits
    const Edit* edits_end


cdef int normalize(
    Normal* normal, Texts source, bint unwraps, Entries* entries, Workspace space
) except -1 nogil
cdef void restore(const Normal* normal, int32_t* spans, const int32_t* bounds) noexcept nogil
cdef int put_plain(
    Sink* sink, const uint8_t* at, const uint8_t* end, Entries* entries, Workspace space
) except -1 nogil


cdef inline int32_t text_start(const Texts* texts, int32_t number) noexcept nogil:
    # With the number of texts, their whole size.
    return texts.ends[number - 1] if number else 0
