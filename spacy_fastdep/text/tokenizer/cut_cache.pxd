# Remembers how short chunks were cut. Each chunk has one slot, and the latest comer takes it.
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from *:
    """
    static const unsigned char FD_KEY_MASK[48] = {
        255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
        255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    """
    const uint8_t* FD_KEY_MASK


cdef enum:
    MAX_CACHED = 24  # in bytes
    SLOT_BITS = 18


cdef struct CachedCuts:
    uint64_t[3] text  # padded with zeros
    # Bit i of the low MAX_CACHED is for byte i. Above them lie the rest of the key.
    uint32_t word_ends  # and the chunk's size
    uint32_t token_starts  # and its context


cdef inline CachedCuts chunk_key(
    const uint8_t* chunk, uint32_t size, uint32_t context, const uint8_t* data_end
) noexcept nogil:
    cdef CachedCuts key
    cdef uint64_t[3] mask
    cdef int i
    if data_end - chunk >= MAX_CACHED:
        memcpy(key.text, chunk, MAX_CACHED)
    else:
        key.text[0] = key.text[1] = key.text[2] = 0
        memcpy(key.text, chunk, size)
    memcpy(mask, FD_KEY_MASK + <int>MAX_CACHED - size, MAX_CACHED)
    for i in range(3):
        key.text[i] &= mask[i]
    key.word_ends, key.token_starts = size << MAX_CACHED, context << MAX_CACHED
    return key


cdef inline CachedCuts* slot_for(CachedCuts* slots, const CachedCuts* key) noexcept nogil:
    cdef uint64_t hashed = (key.text[0] + key.token_starts) * 0x9E3779B97F4A7C15ULL
    hashed ^= key.text[1] * 0xD6E8FEB86659FD93ULL + key.text[2] * 0xA0761D6478BD642FULL
    return slots + ((hashed ^ hashed >> 32) * 0x9E3779B97F4A7C15ULL >> (64 - SLOT_BITS))


cdef inline bint holds(const CachedCuts* slot, const CachedCuts* key) noexcept nogil:
    return not (
        (slot.text[0] ^ key.text[0]) | (slot.text[1] ^ key.text[1]) | (slot.text[2] ^ key.text[2])
        | ((slot.word_ends ^ key.word_ends) | (slot.token_starts ^ key.token_starts)) >> MAX_CACHED
    )
