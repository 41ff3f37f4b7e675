from libc.stdint cimport int32_t, uint16_t


cdef void lower_run(
    int32_t* heads, const uint16_t* labels, int32_t length, const int32_t* relation_of,
    const int32_t* sought_by, int32_t* links,
) noexcept nogil
