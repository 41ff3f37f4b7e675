from libc.stdint cimport int32_t, uint8_t, uint64_t


cdef extern from "compiler.h" nogil:
    void fd_prefetch(const void* address)


# Columns of a word's features, as in words.py.
cdef enum:
    WORD = 0
    SHAPE = 1
    FIRST_AFFIX = 2
    N_FEATURES = 8

cdef enum:
    MAX_SHAPE = 6


cpdef str plain(str text)
cpdef str word_key(str plain_text)
cpdef str shape_key(str plain_text, bint by_script=*)
cpdef list affix_keys(str key, bint by_script=*)


cdef class Speller:
    cdef dict word_rows, affix_rows
    # The ASCII affixes and shapes, each packed into an integer, in an open-addressed table.
    cdef uint64_t[::1] keys
    cdef int32_t[::1] rows
    cdef int shift

    cdef int spell(self, int32_t* features, str text) except -1
    cdef int spell_utf8(self, int32_t* features, const uint8_t* word, Py_ssize_t size) except -1
    cdef int _look_up_affixes(self, int32_t* rows, str key) except -1
    cdef void _set_affixes(self, int32_t* rows, const uint8_t* key, Py_ssize_t size) noexcept
    cdef Py_ssize_t _slot(self, uint64_t key) noexcept
