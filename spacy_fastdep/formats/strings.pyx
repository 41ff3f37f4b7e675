"""A column of strings as the writers read it, and as Arrow's buffers."""
cimport cython
from libc.stdint cimport INT32_MAX, int64_t, uint32_t
from libc.string cimport memcpy, memset

from functools import lru_cache

from ..annotations import PackedStrings


@lru_cache(maxsize=64)
def _packed(tuple values):
    # A model's tags and features are the same in every batch.
    packed = PackedStrings.of(values)
    return PackedStrings(packed.data + bytes(SHORT_COPY), packed.offsets)


@cython.final
cdef class Strings:
    """The strings of a `Column`, or the `spans` of some UTF-8, from item `first` to before `end`.

    Given both, a span gives way to the column wherever the code is not 0.
    """

    def __init__(
        self, column, const uint8_t[::1] data, const int32_t[:, ::1] spans, Py_ssize_t first,
        Py_ssize_t end,
    ):
        cdef const int32_t[::1] codes, offsets
        cdef const uint8_t[::1] text
        cdef Source* source = &self.source
        cdef Py_ssize_t item, count = end - first
        cdef uint32_t n_values = 0, size = 0
        cdef bint is_bad = first < 0 or count < 0
        self.count, self.kept = count, [column, data, spans]
        if column is not None:
            values = column.values
            if not isinstance(values, PackedStrings):
                values = _packed(values) if type(values) is tuple else PackedStrings.of(values)
            codes, offsets, text, n_values = column.codes, values.offsets, values.data, len(values)
            self.kept.append(values)
            source.codes, source.offsets = &codes[first], &offsets[0]
            source.values, source.values_end = &text[0], &text[text.shape[0]]
            is_bad |= codes.shape[0] < end
        if spans is not None:
            source.spans, source.text, size = &spans[first, 0], &data[0], data.shape[0]
            source.text_end = source.text + size
            is_bad |= spans.shape[0] < end
        with nogil:
            for item in range(count if source.codes and not is_bad else 0):
                is_bad |= <uint32_t>source.codes[item] >= n_values
            for item in range(count if source.spans and not is_bad else 0):
                is_bad |= <uint32_t>source.spans[2 * item] > <uint32_t>source.spans[2 * item + 1]
                is_bad |= <uint32_t>source.spans[2 * item + 1] > size
        if is_bad or (column is None and spans is None):
            raise ValueError("a column does not fit the words")

    def buffers(self, allocate, const int32_t[::1] order=None):
        """Arrow's offsets and data, of every string or of those in `order`.

        `allocate` gives a writable buffer of so many bytes.
        """
        cdef Py_ssize_t item, count = self.count if order is None else order.shape[0]
        cdef const int32_t* items = NULL if order is None else &order[0]
        cdef Source source = self.source
        cdef String string
        cdef int64_t size = 0
        all_offsets = allocate(4 * (count + 1))
        cdef int32_t[::1] offsets = memoryview(all_offsets).cast("B").cast("i")
        cdef int32_t* ends = &offsets[1]
        with nogil:
            offsets[0] = 0
            for item in range(count):
                if items and not 0 <= items[item] < self.count:
                    raise ValueError("a string is outside the column")
                size += string_at(&source, items[item] if items else item).size
                ends[item] = size
        if size > INT32_MAX:
            raise MemoryError("a column's strings may take at most 2 GB")
        all_text = allocate(size + SHORT_COPY)
        cdef uint8_t[::1] text = memoryview(all_text).cast("B")
        cdef uint8_t* out = &text[0]
        with nogil:
            for item in range(count):
                string = string_at(&source, items[item] if items else item)
                if string.size <= SHORT_COPY <= string.readable_end - string.text:
                    memcpy(out, string.text, SHORT_COPY)
                else:
                    memcpy(out, string.text, string.size)
                out += string.size
            # Or the padding would hold whatever the memory held before.
            memset(out, 0, SHORT_COPY)
        return all_offsets, all_text
