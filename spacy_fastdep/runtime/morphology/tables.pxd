# A `Table` of model.py, indexed by its keys.
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t

from ..text.compiler cimport fd_prefetch


cdef struct Slot:
    uint32_t check  # the key's low bits, which are never 0
    uint32_t found  # the first candidate's place, times 16, plus the number of candidates


cdef struct Table:
    const Slot* slots
    uint32_t mask
    int shift  # to the bits of a key that choose its slot
    const int32_t* classes
    const int8_t* scores


cdef inline Table indexed(table, list kept) except *:
    # `kept` keeps the memory alive.
    import numpy

    cdef const uint64_t[::1] keys = table.keys.astype("uint64")
    cdef int shift = 32 if table.keys.itemsize == 8 else 1
    cdef const uint8_t[::1] sizes = table.sizes
    cdef const int32_t[::1] classes = table.classes.astype("int32")
    cdef const int8_t[::1] scores = table.scores
    cdef uint32_t at, first = 0, mask = (4 << len(table.keys).bit_length() >> 1) - 1
    cdef uint64_t[::1] memory = numpy.zeros(<size_t>mask + 1, "uint64")
    cdef Slot* slots = <Slot*>&memory[0]
    cdef Py_ssize_t i
    for i in range(keys.shape[0]):
        at = <uint32_t>(keys[i] >> shift) & mask
        while slots[at].check:
            at = (at + 1) & mask
        slots[at] = Slot(<uint32_t>keys[i], first << 4 | sizes[i])
        first += sizes[i]
    kept += [memory, classes, scores]
    if not first:
        return Table(slots, mask, shift, NULL, NULL)
    return Table(slots, mask, shift, &classes[0], &scores[0])


cdef inline uint32_t find(const Table* table, uint64_t key) noexcept nogil:
    # As in `Slot.found`, or 0.
    cdef uint32_t at = key >> table.shift & table.mask
    while table.slots[at].check:
        if table.slots[at].check == <uint32_t>key:
            return table.slots[at].found
        at = (at + 1) & table.mask
    return 0


cdef inline void prefetch_slots(const Table* table, const uint64_t* keys, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        fd_prefetch(table.slots + (keys[i] >> table.shift & table.mask))


cdef inline uint32_t find_first(const Table* table, const uint64_t* keys, int count) noexcept nogil:
    cdef uint32_t found
    cdef int i
    for i in range(count):
        found = find(table, keys[i]) if keys[i] else 0
        if found:
            return found
    return 0


cdef inline uint32_t first_of(uint32_t found) noexcept nogil:
    return found >> 4


cdef inline int count_of(uint32_t found) noexcept nogil:
    return found & 15
