from libc.stdint cimport int32_t


cdef extern from "compiler.h" nogil:
    void fd_prefetch(const void* address)


# Columns of a word's features, as in words.py.
cdef enum:
    WORD = 0
    SHAPE = 1
    FIRST_AFFIX = 2
    N_FEATURES = 8


cpdef str plain(str text)
cpdef str word_key(str plain_text)
cpdef str shape_key(str plain_text)
cpdef list affix_keys(str key)
cdef int spell(int32_t* features, str text, dict word_rows, dict affix_rows) except -1
