# The kernels, and the tables as the loops see them.
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memchr


cdef extern from "kernels.h" nogil:
    ctypedef struct fd_kernels:
        const char* name
        void (*sum_rows)(
            int16_t*, const int16_t*, const int16_t*, const uint32_t*, int, int
        ) noexcept nogil
        void (*repeat_row)(int16_t*, const int16_t*, int, int) noexcept nogil
        void (*quartic_layer)(
            int32_t*, int16_t*, const int16_t*, const int16_t*, const uint32_t*, int,
            const int16_t*, int
        ) noexcept nogil
        void (*relu)(int16_t*, int) noexcept nogil
        void (*dot_pair)(int32_t*, const int16_t*, const int16_t*, int) noexcept nogil
        void (*score)(
            int32_t*, const int16_t*, const int16_t*, const int32_t*, int, int
        ) noexcept nogil
        void (*score_sparse)(
            int32_t*, const int16_t*, const int16_t*, const int32_t*, int, int
        ) noexcept nogil
        void (*score_twice)(
            int32_t*, int32_t*, const int16_t*, const int16_t*, const int16_t*, const int32_t*,
            int, int
        ) noexcept nogil
        int (*best_listed)(
            const int16_t*, const int16_t*, const int32_t*, const uint16_t*, int, int
        ) noexcept nogil
        int (*argmax)(const int32_t*, int) noexcept nogil
        void (*multiply_bytes)(
            int32_t*, const uint8_t*, const int8_t*, const int32_t*, int, int, int
        ) noexcept nogil
        void (*scan)(uint8_t*, const int16_t*, int, int) noexcept nogil
        void (*add_scaled)(int16_t*, const int16_t*, const int16_t*, int) noexcept nogil
        void (*spread)(int16_t*, const int16_t*, const int16_t*, const int16_t*, int) noexcept nogil
        void (*widen)(float*, const int16_t*, const float*, int) noexcept nogil
        void (*activate)(float*, int, int) noexcept nogil
        void (*affine)(float*, const float*, const float*, const float*, int, int) noexcept nogil
        void (*narrow)(int16_t*, const int32_t*, const float*, const float*, int) noexcept nogil
        void (*lstm_cell)(
            uint8_t*, float*, const int32_t*, const float*, const float*, const int16_t*, int
        ) noexcept nogil
        void (*multiply_out)(int16_t*, const double*, const double*, int, int, int) noexcept nogil

    enum:
        FD_LISTED
        FD_TILE_ROWS
        FD_TILE_COLUMNS
        FD_SIGMOID
        FD_MAX_CELLS
        FD_SCAN_SLOTS

    const fd_kernels* fd_supported(int rank)
    void fd_prefetch(const void* address)


# These mirror text/words.py.
cdef enum:
    WORD = 0
    SHAPE = 1
    FIRST_AFFIX = 2
    N_FEATURES = 8

cdef enum:
    SPACE_AFTER = 1
    OPENS_PARAGRAPH = 2
    ENDS_LINE = 4

cdef enum:
    MAX_PLACES = 32
    MAX_ROWS = MAX_PLACES * (N_FEATURES + 1) + 1
    UNITS_PER_CACHE_LINE = 32
    # Words that are tagged together: their sums and the output's weights share the L1 cache.
    BLOCK = 32
    # The rows of the commonest words are in the cache anyway.
    HOT_WORDS = 64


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
    const void* weights  # int16 or float
    const void* bias  # int32 or float
    int n_classes
    int n_padded
    double per_logit


cdef struct ByteLayer:
    const int8_t* weights
    const int32_t* zero_sums
    const float* scales
    const float* bias
    int n_in
    int n_out


cdef struct Batch:
    int32_t length
    const int32_t* features
    const uint8_t* flags
    int8_t* starts
    uint16_t* tags
    uint16_t* tag_rows  # two a word, in the parser's table: its tag and any close runner-up
    int32_t* heads
    uint16_t* labels
    float* probabilities  # NULL unless asked for
    uint16_t* entities  # likewise


cdef struct Scratch:
    int16_t* units
    int16_t* buffer_sums
    int32_t* scores
    float* floats
    float* logits


cdef inline uint32_t first_row(Feature feature, uint32_t value) noexcept nogil:
    return feature.offset + value * feature.stride


cdef inline const int32_t* features_of(const Batch* batch, int32_t word) noexcept nogil:
    return batch.features + <size_t>word * N_FEATURES


cdef inline uint32_t spacing_of(const Batch* batch, int32_t word) noexcept nogil:
    return (batch.flags[word] & SPACE_AFTER) + (batch.flags[word] & ENDS_LINE != 0)


cdef inline int spelling_rows(
    const Hidden* layer, const int32_t* features, uint32_t place, uint32_t* rows
) noexcept nogil:
    # Lists a word's rows in one place, and returns their number. A known word's has its affixes.
    cdef int column, n_rows = 2
    rows[0] = first_row(layer.words, features[WORD]) + place
    if not layer.affixes.offset:
        return 1
    rows[1] = first_row(layer.affixes, features[SHAPE]) + place
    if features[WORD] == 0:
        for column in range(FIRST_AFFIX, N_FEATURES):
            rows[n_rows] = first_row(layer.affixes, features[column]) + place
            n_rows += features[column] != 0
    return n_rows


cdef inline void prefetch_units(const int16_t* start, int count) noexcept nogil:
    cdef int line
    for line in range(count // UNITS_PER_CACHE_LINE):
        fd_prefetch(start + line * UNITS_PER_CACHE_LINE)


cdef inline void prefetch_word(
    const Hidden* layer, const Batch* batch, int32_t word, int n_places
) noexcept nogil:
    cdef uint32_t row = features_of(batch, min(word, batch.length - 1))[WORD]
    if row >= HOT_WORDS:
        prefetch_units(layer.table + first_row(layer.words, row), n_places * layer.width)


cdef inline int32_t next_start(const Batch* batch, int32_t word, int32_t limit) noexcept nogil:
    if word >= limit:
        return word
    cdef const int8_t* found = <const int8_t*>memchr(batch.starts + word, 1, limit - word)
    return found - batch.starts if found else limit
