from libc.stdint cimport int32_t


cdef int spell(int32_t* features, str text, dict word_rows, dict affix_rows) except -1
