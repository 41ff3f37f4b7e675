from libc.stdint cimport uint64_t


cdef extern from "compiler.h" nogil:
    void fd_prefetch(const void* address)
    int fd_lowest_bit(uint64_t bits)
    uint64_t fd_load(const uint64_t* at)
    uint64_t fd_add(uint64_t* at, uint64_t amount)
    bint fd_swap(uint64_t* at, uint64_t old, uint64_t value)
