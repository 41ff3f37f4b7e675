from libc.stdint cimport int32_t, uint8_t

cdef enum:
    # Strings up to this size are copied with one instruction, so this much more must be reserved.
    SHORT_COPY = 16


cdef struct Source:
    const uint8_t* text
    const uint8_t* text_end
    const int32_t* spans  # NULL if every string is a value
    const uint8_t* values
    const uint8_t* values_end
    const int32_t* offsets
    const int32_t* codes  # NULL if every string is a span


cdef struct String:
    const uint8_t* text
    int32_t size
    const uint8_t* readable_end


cdef class Strings:
    cdef Source source
    cdef readonly Py_ssize_t count
    cdef list kept


cdef inline String string_at(const Source* source, size_t item) noexcept nogil:
    cdef const int32_t* edges
    if source.spans and not (source.codes and source.codes[item]):
        edges = source.spans + 2 * item
        return String(source.text + edges[0], edges[1] - edges[0], source.text_end)
    edges = source.offsets + source.codes[item]
    return String(source.values + edges[0], edges[1] - edges[0], source.values_end)
