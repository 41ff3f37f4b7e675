# One column's values as CoNLL-U has them, packed so that writing a word touches no Python object.
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

from ..byte_sink cimport Sink
from ..strings cimport SHORT_COPY


cdef struct Cells:
    const int32_t* codes  # NULL if the column is absent
    const int32_t* offsets
    const uint8_t* data
    int32_t longest


cdef inline Cells packed(column, Py_ssize_t n_words, list kept, str key="") except *:
    # `kept` keeps the memory alive. With a `key`, the values are attributes for MISC.
    from .cell_values import pack

    if column is None or not n_words:
        return Cells(NULL, NULL, NULL, 1)
    cdef const int32_t[::1] codes = column.codes, offsets
    cdef bytes data
    data, offsets, longest = pack(column, n_words, key, SHORT_COPY)
    kept += [codes, offsets, data]
    return Cells(&codes[0], &offsets[0], data, longest)


cdef inline int32_t cell_size(const Cells* cells, Py_ssize_t word) noexcept nogil:
    cdef const int32_t* bounds = cells.offsets + cells.codes[word]
    return bounds[1] - bounds[0]


cdef inline void put_cell(Sink* sink, const Cells* cells, Py_ssize_t word) noexcept nogil:
    if cells.codes == NULL:
        sink.at[0] = b"_"
        sink.at += 1
        return
    cdef int32_t size = cell_size(cells, word)
    cdef const uint8_t* value = cells.data + cells.offsets[cells.codes[word]]
    if size <= SHORT_COPY:
        memcpy(sink.at, value, SHORT_COPY)
    else:
        memcpy(sink.at, value, size)
    sink.at += size
