# A growing run of bytes. Call `reserve`, and then write up to that many without checks.
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport realloc
from libc.string cimport memcpy

cdef enum:
    MAX_DIGITS = 20


cdef struct Sink:
    uint8_t* start
    uint8_t* at
    uint8_t* end


cdef inline int out_of_memory() except -1 with gil:
    raise MemoryError


cdef inline int reserve(Sink* sink, size_t size) except -1 nogil:
    cdef size_t used = sink.at - sink.start
    cdef uint8_t* larger
    if <size_t>(sink.end - sink.at) <= size:
        size += used + used // 2 + 1
        larger = <uint8_t*>realloc(sink.start, size)
        if larger == NULL:
            out_of_memory()
        sink[0] = Sink(larger, larger + used, larger + size)
    return 0


cdef inline int append(Sink* sink, const void* data, size_t size) except -1 nogil:
    reserve(sink, size)
    put(sink, data, size)
    return 0


cdef inline size_t size_of(const Sink* sink) noexcept nogil:
    return sink.at - sink.start


cdef inline void put(Sink* sink, const void* data, size_t size) noexcept nogil:
    memcpy(sink.at, data, size)
    sink.at += size


cdef inline void put_byte(Sink* sink, uint8_t byte) noexcept nogil:
    sink.at[0] = byte
    sink.at += 1


cdef inline void put_number(Sink* sink, uint64_t number) noexcept nogil:
    cdef uint8_t[MAX_DIGITS] digits
    cdef int count = 0
    if number < 100:
        sink.at[0] = 48 + number // 10
        sink.at += number >= 10
        put_byte(sink, 48 + number % 10)
        return
    while number:
        count += 1
        digits[MAX_DIGITS - count] = 48 + number % 10
        number //= 10
    put(sink, &digits[MAX_DIGITS - count], count)


cdef inline bytes drain(Sink* sink):
    cdef size_t size = sink.at - sink.start
    sink.at = sink.start
    return PyBytes_FromStringAndSize(<char*>sink.start, size)
