from libc.stdint cimport int8_t, int16_t, int32_t, uint16_t

from ..text.workspace cimport Workspace
from .readings cimport Reading


# Of some whole sentences.
cdef struct Parse:
    int32_t count
    const int8_t* starts
    const uint16_t* tags
    const uint16_t* relations
    const int32_t* heads


cdef class Context:
    cdef const int32_t[:, ::1] tag_ids, relation_ids
    cdef const int8_t[:, ::1] weights
    cdef const int32_t[::1] classes
    cdef const int8_t[::1] scores
    cdef const int16_t[:, ::1] columns  # 1 in each of a class's

    cdef int choose(
        self, int32_t* chosen, const Reading* readings, const Parse* parse, int32_t* noted,
        Workspace space,
    ) except -1 nogil
