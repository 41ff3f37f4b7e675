from libc.stdint cimport int32_t, uint8_t, uint16_t


cdef class RepairTable:
    cdef const uint16_t[:, :, :, ::1] fixes
    cdef const uint8_t[::1] bits, is_pronoun

    cdef void repair_run(
        self, const int32_t* heads, uint16_t* tags, uint16_t* labels, int32_t count,
        uint8_t* seen, uint8_t* faults,
    ) noexcept nogil
