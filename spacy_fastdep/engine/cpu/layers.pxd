# The kernels, and the tables as the loops see them.
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t


cdef extern from "kernels.h" nogil:
    ctypedef struct fd_kernels:
        const char* name
        void (*sum_rows)(
            int16_t*, const int16_t*, const int16_t*, const uint32_t*, int, int
        ) noexcept nogil
        void (*relu)(int16_t*, int) noexcept nogil
        void (*quartic)(int16_t*, int) noexcept nogil
        void (*dot_pair)(int32_t*, const int16_t*, const int16_t*, int) noexcept nogil
        void (*score)(
            int32_t*, const int16_t*, const int16_t*, const int32_t*, int, int
        ) noexcept nogil
        void (*score_sparse)(
            int32_t*, const int16_t*, const int16_t*, const int32_t*, int, int
        ) noexcept nogil
        int (*argmax)(const int32_t*, int) noexcept nogil

    const fd_kernels* fd_supported(int rank)
    void fd_prefetch(const void* address)


# These mirror arrays.py.
cdef enum:
    WORD = 0
    SHAPE = 1
    FIRST_AFFIX = 2
    N_FEATURES = 8

cdef enum:
    SPACE_AFTER = 1
    OPENS_PARAGRAPH = 2

cdef enum:
    MAX_PLACES = 32
    MAX_ROWS = MAX_PLACES * (N_FEATURES + 1) + 1
    UNITS_PER_CACHE_LINE = 32


cdef struct Feature:
    # A value's first row is at offset + value * stride. Offset 0 means no such feature.
    uint32_t offset
    uint32_t stride


cdef struct Hidden:
    const int16_t* table
    int width
    int places
    Feature words
    Feature affixes
    Feature spaces
    Feature tags
    Feature labels


cdef struct Output:
    const int16_t* weights
    const int32_t* bias
    int n_classes
    int n_padded
    double per_logit


cdef struct Batch:
    int32_t length
    const int32_t* features
    const uint8_t* flags
    int8_t* starts
    uint16_t* tags
    uint16_t* runners_up  # 1 + the second tag, or 0 if it is not close
    int32_t* heads
    uint16_t* labels
    float* probabilities  # NULL unless asked for


cdef struct Scratch:
    int16_t* units
    int16_t* buffer_sums
    int32_t* scores


cdef inline uint32_t first_row(Feature feature, uint32_t value) noexcept nogil:
    return feature.offset + value * feature.stride


cdef inline void prefetch_units(const int16_t* start, int count) noexcept nogil:
    cdef int line
    for line in range(count // UNITS_PER_CACHE_LINE):
        fd_prefetch(start + line * UNITS_PER_CACHE_LINE)
