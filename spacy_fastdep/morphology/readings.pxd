from libc.stdint cimport int32_t, uint32_t


# What a word's type and tag say of its features, as a row of three int32.
cdef struct Reading:
    uint32_t candidates  # in the table of features, as `find` gives them
    int32_t likeliest  # the first candidate's class, or 0
    uint32_t identity  # the lemma's hash, with the word's shape in its two lowest bits
