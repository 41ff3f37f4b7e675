from libc.stdint cimport int8_t, int32_t, uint16_t


cdef void decode_spans(uint16_t* classes, const int8_t* starts, int32_t length) noexcept nogil
