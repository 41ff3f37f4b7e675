from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from .spelling cimport N_FEATURES


cdef struct Token:
    int32_t start  # in bytes, within its chunk
    int32_t end
    int32_t[N_FEATURES] features


cdef struct Entry:
    # Its tokens follow it in memory, and then its own bytes.
    uint64_t joins  # a bit for each kind of chunk that a tokenizer's rule might join to this one
    int32_t size
    int32_t n_tokens


cdef struct Slot:
    uint32_t check  # bits of the hash
    uint32_t place  # in the arena, in eights of bytes; 0 if the slot is free


cdef class ChunkCache:
    cdef Slot* slots
    cdef uint8_t* arena
    cdef size_t n_slots, capacity, used, n_entries
    cdef readonly int n_resets

    cdef const Entry* find(self, const uint8_t* key, int32_t size) noexcept
    cdef const uint8_t* send_for(self, const uint8_t* at, const uint8_t* end) noexcept
    cdef Entry* add(self, const uint8_t* key, int32_t size, int32_t n_tokens) except NULL


cdef inline Token* tokens_of(const Entry* entry) noexcept:
    return <Token*>(entry + 1)
