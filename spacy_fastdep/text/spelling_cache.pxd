# A map of bounded size from words to their features. When full, it starts afresh.
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, malloc
from libc.string cimport memcmp, memcpy, memset

from .spelling cimport N_FEATURES, fd_prefetch


cdef extern from *:
    """
    static const unsigned char FD_WORD_MASK[16] = {255, 255, 255, 255, 255, 255, 255, 255};
    """
    const uint8_t* FD_WORD_MASK


cdef enum:
    MAX_CACHED = 256  # in bytes
    # A word of English takes a little more than this in the arena.
    BYTES_A_SLOT = 48


cdef struct Spelling:
    # The bytes of a word of more than 8 follow it in memory.
    int32_t[N_FEATURES] features
    uint64_t hashed
    int32_t size


cdef struct Slot:
    uint32_t check  # bits of the hash
    uint32_t place  # in the arena, in eights of bytes; 0 if the slot is free


cdef struct SpellingCache:
    Slot* slots
    uint8_t* arena
    size_t n_slots, capacity, used, n_entries


cdef inline int open_cache(SpellingCache* cache, size_t n_bytes) except -1:
    cache.capacity, cache.used, cache.n_slots = n_bytes + sizeof(Spelling) + MAX_CACHED + 16, 8, 4
    while cache.n_slots * BYTES_A_SLOT < n_bytes:
        cache.n_slots *= 2
    cache.slots = <Slot*>calloc(cache.n_slots, sizeof(Slot))
    cache.arena = <uint8_t*>malloc(cache.capacity)
    if cache.slots == NULL or cache.arena == NULL:
        raise MemoryError
    return 0


cdef inline uint64_t mixed(uint64_t value) noexcept:
    value *= 0x9E3779B97F4A7C15ULL
    return (value ^ value >> 32) * 0xD6E8FEB86659FD93ULL


cdef inline uint64_t hash_word(const uint8_t* word, size_t size, size_t readable) noexcept:
    # Each step can be undone, so words of one size up to 8 bytes never share a hash.
    cdef uint64_t value = size << 56, part = 0, mask
    while size > 8:
        memcpy(&part, word, 8)
        value, word, size, readable = mixed(value ^ part), word + 8, size - 8, readable - 8
    if readable >= 8:
        memcpy(&part, word, 8)
    else:
        memcpy(&part, word, size)
    memcpy(&mask, FD_WORD_MASK + 8 - size, 8)
    return mixed(value ^ part & mask)


cdef inline size_t first_slot(const SpellingCache* cache, uint64_t hashed) noexcept:
    return hashed >> 36 & (cache.n_slots - 1)


cdef inline void prefetch_slot(const SpellingCache* cache, uint64_t hashed) noexcept:
    fd_prefetch(cache.slots + first_slot(cache, hashed))


cdef inline void prefetch_spelling(const SpellingCache* cache, uint64_t hashed) noexcept:
    cdef const uint8_t* at = cache.arena + 8 * <size_t>cache.slots[first_slot(cache, hashed)].place
    fd_prefetch(at)
    fd_prefetch(at + sizeof(Spelling))


cdef inline const Spelling* find_spelling(
    const SpellingCache* cache, const uint8_t* word, int32_t size, uint64_t hashed
) noexcept:
    cdef size_t at = first_slot(cache, hashed)
    cdef const Spelling* entry
    while cache.slots[at].place:
        entry = <const Spelling*>(cache.arena + 8 * <size_t>cache.slots[at].place)
        if cache.slots[at].check == <uint32_t>hashed and entry.hashed == hashed:
            if entry.size == size and (size <= 8 or not memcmp(entry + 1, word, size)):
                return entry
        at = (at + 1) & (cache.n_slots - 1)
    return NULL


cdef inline void add_spelling(
    SpellingCache* cache, const uint8_t* word, int32_t size, uint64_t hashed,
    const int32_t* features,
) noexcept:
    cdef size_t room = sizeof(Spelling) + (size + 7) // 8 * 8 * (size > 8)
    if cache.used + room > cache.capacity or 2 * cache.n_entries >= cache.n_slots:
        memset(cache.slots, 0, cache.n_slots * sizeof(Slot))
        cache.used, cache.n_entries = 8, 0
    cdef size_t at = first_slot(cache, hashed)
    while cache.slots[at].place:
        at = (at + 1) & (cache.n_slots - 1)
    cache.slots[at] = Slot(<uint32_t>hashed, cache.used // 8)
    cdef Spelling* entry = <Spelling*>(cache.arena + cache.used)
    entry.hashed, entry.size = hashed, size
    memcpy(entry.features, features, sizeof(entry.features))
    memcpy(entry + 1, word, size * (size > 8))
    cache.used += room
    cache.n_entries += 1
