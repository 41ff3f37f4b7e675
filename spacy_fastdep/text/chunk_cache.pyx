"""A map of bounded size from stretches of text to their tokens. When full, it starts afresh."""
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcmp, memcpy, memset

from ..formats.whitespace cimport find_space, skip_space
from .spelling cimport fd_prefetch

cdef enum:
    CHUNKS_AHEAD = 32
    # A chunk of English takes about twice this in the arena.
    BYTES_A_SLOT = 48


cdef inline uint64_t _hash(const uint8_t* key, int32_t size) noexcept:
    cdef uint64_t value = 0xCBF29CE484222325ULL
    cdef int32_t i
    for i in range(size):
        value = (value ^ key[i]) * 0x100000001B3ULL
    return (value ^ value >> 29) * 0x9E3779B97F4A7C15ULL


cdef inline size_t _first_slot(uint64_t hashed, size_t n_slots) noexcept:
    return hashed >> 32 & (n_slots - 1)


cdef class ChunkCache:
    """An entry is good until the next `add`."""

    def __cinit__(self, size_t capacity):
        self.capacity, self.used, self.n_slots = capacity + 8, 8, 4
        while self.n_slots * BYTES_A_SLOT < capacity:
            self.n_slots *= 2
        self.slots = <Slot*>calloc(self.n_slots, sizeof(Slot))
        self.arena = <uint8_t*>malloc(self.capacity)
        if self.slots == NULL or self.arena == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.slots)
        free(self.arena)

    cdef const Entry* find(self, const uint8_t* key, int32_t size) noexcept:
        cdef uint64_t hashed = _hash(key, size)
        cdef size_t at = _first_slot(hashed, self.n_slots)
        cdef const Entry* entry
        while self.slots[at].place:
            if self.slots[at].check == <uint32_t>hashed:
                entry = <const Entry*>(self.arena + 8 * <size_t>self.slots[at].place)
                if entry.size == size and not memcmp(tokens_of(entry) + entry.n_tokens, key, size):
                    return entry
            at = (at + 1) & (self.n_slots - 1)
        return NULL

    cdef const uint8_t* send_for(self, const uint8_t* at, const uint8_t* end) noexcept:
        # Prefetches for the next few chunks, so that their waits overlap. Gives where they end.
        cdef const Slot* slots[CHUNKS_AHEAD]
        cdef const uint8_t* stop
        cdef size_t place
        cdef int i, count = 0
        while at < end and count < CHUNKS_AHEAD:
            stop = find_space(at, end)
            slots[count] = self.slots + _first_slot(_hash(at, stop - at), self.n_slots)
            fd_prefetch(slots[count])
            at, count = skip_space(stop, end), count + 1
        for i in range(count):
            place = 8 * <size_t>slots[i].place
            fd_prefetch(self.arena + place)
            fd_prefetch(self.arena + min(place + 64, self.capacity))
        return at

    cdef Entry* add(self, const uint8_t* key, int32_t size, int32_t n_tokens) except NULL:
        # The caller fills in the tokens.
        cdef size_t room = (sizeof(Entry) + n_tokens * sizeof(Token) + size + 7) // 8 * 8
        cdef uint8_t* larger
        if self.used + room > self.capacity or 2 * self.n_entries >= self.n_slots:
            memset(self.slots, 0, self.n_slots * sizeof(Slot))
            self.used, self.n_entries = 8, 0
            self.n_resets += 1
        if self.used + room > self.capacity:
            larger = <uint8_t*>realloc(self.arena, self.used + room)
            if larger == NULL:
                raise MemoryError
            self.arena, self.capacity = larger, self.used + room
        cdef uint64_t hashed = _hash(key, size)
        cdef size_t at = _first_slot(hashed, self.n_slots)
        while self.slots[at].place:
            at = (at + 1) & (self.n_slots - 1)
        self.slots[at] = Slot(<uint32_t>hashed, self.used // 8)
        cdef Entry* entry = <Entry*>(self.arena + self.used)
        entry[0] = Entry(0, size, n_tokens)
        memcpy(tokens_of(entry) + n_tokens, key, size)
        self.used += room
        self.n_entries += 1
        return entry
