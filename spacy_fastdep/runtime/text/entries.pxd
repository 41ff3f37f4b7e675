# The lexicon's hash table. Threads read and add to it without locks: an entry is written whole
# before it is published, and is never moved or freed while the table lives.
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memcpy

from ...formats.byte_sink cimport Sink, out_of_memory
from .compiler cimport fd_add, fd_load, fd_prefetch, fd_swap


cdef extern from *:
    """
    static const unsigned char FD_WORD_MASK[16] = {255, 255, 255, 255, 255, 255, 255, 255};
    """
    const uint8_t* FD_WORD_MASK


cdef enum:
    SLOT_BITS = 19
    # So that no choice of words can make a search slow.
    MAX_PROBES = 64
    MAX_SLAB = 4096
    # So many bytes may be read past the end of anything that is allocated here.
    SLACK = 16

# What an entry describes. The kinds below these are chunks, in each context of the tokenizer.
cdef enum:
    WORD_TYPE = 64
    HASHED_TYPE = 65
    SEGMENT = 66
    EXPANSION = 67


cdef struct Key:
    const uint8_t* text
    uint64_t hashed
    int32_t size, kind


# The first field of every entry. The key's text lies just before it.
cdef struct Entry:
    uint64_t hashed
    int32_t size, kind


cdef struct Entries:
    uint64_t* slots  # an entry's place in eights of bytes, above the low half of its hash
    uint8_t* arena
    uint64_t capacity
    uint8_t[64] gap  # between what is only read and what is written
    uint64_t used
    uint64_t spilled  # a list of what did not fit in the arena, which is never published


cdef inline uint64_t mixed(uint64_t value) noexcept nogil:
    value *= 0x9E3779B97F4A7C15ULL
    return (value ^ value >> 32) * 0xD6E8FEB86659FD93ULL


cdef inline Key key_of(
    const uint8_t* text, int32_t size, int kind, const uint8_t* readable_end
) noexcept nogil:
    # Each step can be undone, so keys of one kind and one size up to 8 never share a hash.
    cdef uint64_t value = (<uint64_t>size << 8 | kind) * 0xA0761D6478BD642FULL, part = 0, mask
    cdef const uint8_t* at = text
    cdef size_t left = size
    while left > 8:
        memcpy(&part, at, 8)
        value, at, left = mixed(value ^ part), at + 8, left - 8
    if readable_end - at >= 8:
        memcpy(&part, at, 8)
    else:
        memcpy(&part, at, left)
    memcpy(&mask, FD_WORD_MASK + 8 - left, 8)
    return Key(text, mixed(value ^ part & mask), size, kind)


cdef inline uint64_t* _slot(const Entries* entries, uint64_t hashed, int probe) noexcept nogil:
    return entries.slots + ((hashed >> (64 - SLOT_BITS)) + probe & ((1 << SLOT_BITS) - 1))


cdef inline size_t _rounded(size_t size) noexcept nogil:
    return (size + 7) // 8 * 8


cdef inline const uint8_t* text_of(const Entry* entry) noexcept nogil:
    return <const uint8_t*>entry - _rounded(entry.size)


cdef inline void prefetch_slot(const Entries* entries, const Key* key) noexcept nogil:
    fd_prefetch(_slot(entries, key.hashed, 0))


cdef inline void prefetch_entry(const Entries* entries, const Key* key) noexcept nogil:
    cdef const uint8_t* entry = entries.arena + 8 * (fd_load(_slot(entries, key.hashed, 0)) >> 32)
    fd_prefetch(entry)
    fd_prefetch(entry + sizeof(Entry) + 8)


cdef inline Entry* find(const Entries* entries, const Key* key) noexcept nogil:
    cdef uint64_t slot
    cdef Entry* entry
    cdef int probe
    for probe in range(MAX_PROBES):
        slot = fd_load(_slot(entries, key.hashed, probe))
        if not slot:
            break
        if <uint32_t>slot == <uint32_t>key.hashed:
            entry = <Entry*>(entries.arena + 8 * (slot >> 32))
            if entry.hashed == key.hashed and entry.size == key.size and entry.kind == key.kind:
                if key.size <= 8 or not memcmp(text_of(entry), key.text, key.size):
                    return entry
    return NULL


cdef inline void* allocate(Entries* entries, Sink* slab, size_t size) except NULL nogil:
    # A thread's slabs double, so that a short call wastes little and a long one seldom asks.
    cdef size_t room
    size = _rounded(size)
    if <size_t>(slab.end - slab.at) < size:
        room = max(size, min(2 * <size_t>(slab.end - slab.start), <size_t>MAX_SLAB))
        slab.start = slab.at = _new_slab(entries, room)
        slab.end = slab.start + room
    slab.at += size
    return slab.at - size


cdef inline uint8_t* _new_slab(Entries* entries, size_t size) except NULL nogil:
    cdef uint64_t place = fd_add(&entries.used, size)
    if place + size + SLACK <= entries.capacity:
        return entries.arena + place
    cdef uint64_t* link = <uint64_t*>malloc(8 + size + SLACK)
    if link == NULL:
        out_of_memory()
    link[0] = fd_load(&entries.spilled)
    while not fd_swap(&entries.spilled, link[0], <uintptr_t>link):
        link[0] = fd_load(&entries.spilled)
    return <uint8_t*>(link + 1)


cdef inline Entry* new_entry(
    Entries* entries, Sink* slab, const Key* key, size_t size
) except NULL nogil:
    # `size` counts the Entry and what follows it. Fill that in, and then publish it.
    cdef uint8_t* text = <uint8_t*>allocate(entries, slab, _rounded(key.size) + size)
    cdef Entry* entry = <Entry*>(text + _rounded(key.size))
    memcpy(text, key.text, key.size)
    entry[0] = Entry(key.hashed, key.size, key.kind)
    return entry


cdef inline void publish(Entries* entries, const Entry* entry) noexcept nogil:
    # Two threads may publish equal entries, and either will do.
    cdef uint64_t place = <uintptr_t>entry - <uintptr_t>entries.arena
    cdef uint64_t* slot
    cdef int probe
    if place >= entries.capacity:
        return
    for probe in range(MAX_PROBES):
        slot = _slot(entries, entry.hashed, probe)
        if not fd_load(slot) and fd_swap(slot, 0, place // 8 << 32 | <uint32_t>entry.hashed):
            return


cdef inline void free_spilled(Entries* entries) noexcept nogil:
    cdef uint64_t* link
    while entries.spilled:
        link = <uint64_t*><uintptr_t>entries.spilled
        entries.spilled = link[0]
        free(link)
