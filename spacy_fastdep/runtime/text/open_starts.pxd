# Settles the places where no sentence can start, so that the segmenter is not asked about them.
from libc.stdint cimport int8_t, int32_t, uint8_t

from .lexicon cimport CONTINUES, IS_LOWER, IS_STOP, NEEDS_MORE, Type
from .spacing cimport ENDS_LINE, OPENS_PARAGRAPH

cdef enum:
    # In words. A longer stretch with no full stop may be speech.
    MAX_STRETCH = 60


cdef inline void rule_out_starts(
    int8_t* starts, const uint8_t* flags, const Type** types, int32_t length
) noexcept nogil:
    # Only in a stretch that is written as a sentence, from a capital to a full stop.
    cdef int32_t word, first = 0, last
    while first < length:
        last = first
        while not (
            types[last].traits & IS_STOP or last + 1 == length or flags[last + 1] & OPENS_PARAGRAPH
        ):
            last += 1
        if types[last].traits & IS_STOP and last - first < MAX_STRETCH:
            for word in range(first + 1, first if types[first].traits & IS_LOWER else last + 1):
                starts[word] -= (
                    (starts[word] == 0)
                    & (types[word - 1].traits & NEEDS_MORE != 0)
                    & (types[word].traits & CONTINUES != 0)
                    & (flags[word - 1] & ENDS_LINE == 0)
                )
        first = last + 1
