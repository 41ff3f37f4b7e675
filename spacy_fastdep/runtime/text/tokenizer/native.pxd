from libc.stdint cimport int32_t, uint8_t

from ....formats.whitespace cimport skip_space
from ..spacing cimport BLANK_LINE, count_line_breaks
from ..workspace cimport Workspace
from .declarations cimport EDGE, OPENS, PADDING, Cluster, Table, TokenizerModel, fd_character

cdef enum:
    # In bytes: the longest chunk, such as "12.", for which it matters what came before.
    MAX_MARKER = 4


cdef class NativeTokenizer:
    cdef TokenizerModel model
    cdef list arrays

    cdef Table _table(self, keys, values) except *


cdef int check_texts(const uint8_t[::1] data, const int32_t[::1] ends) except -1


cdef inline Cluster* room_for_clusters(Workspace space, int32_t size) except NULL nogil:
    return <Cluster*>space.take((<size_t>size + 2 * PADDING) * sizeof(Cluster)) + <int>PADDING


cdef inline int context_of(
    const TokenizerModel* model, const uint8_t* previous_end, const uint8_t* start,
    const uint8_t* stop, const uint8_t* end,
) noexcept nogil:
    # All that a chunk's cuts depend on besides itself. `previous_end` is NULL for the first.
    if (stop - 1)[0] != c".":
        return 0
    cdef const uint8_t* following = skip_space(stop, end)
    cdef int kind = EDGE
    if following < end and count_line_breaks(stop, following) < BLANK_LINE:
        kind = fd_character(model, following, end).kind
    cdef bint opens = stop - start <= MAX_MARKER and (
        previous_end == NULL
        or (previous_end - 1)[0] in b".!?:"
        or count_line_breaks(previous_end, start) >= BLANK_LINE
    )
    return 1 + kind + OPENS * opens
