"""JSON lines, straight from the arrays."""
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport calloc, free

from .byte_sink cimport MAX_DIGITS, Sink, drain, put, put_byte, put_number, reserve
from .strings cimport Source, String, Strings, string_at

cdef enum:
    # The longest escape of one byte.
    ESCAPE_ROOM = 6


cdef struct Field:
    const char* key  # with the punctuation before and after it
    size_t key_size
    const int32_t* bounds
    const int32_t* numbers  # NULL in a list of strings
    const Source* strings
    bint is_quoted


def json_rows(
    Strings openings not None, Strings texts not None, dict lists, Strings closings, unquoted=()
):
    """Each row is its opening, its text as a string, its `ListField`s and its closing.

    The strings of the lists that `unquoted` names are numbers.
    """
    cdef Py_ssize_t row, number, n_fields = len(lists), count = texts.count
    cdef const int32_t[::1] bounds, numbers
    cdef Sink sink = Sink(NULL, NULL, NULL)
    if closings is None or not openings.count == closings.count == count:
        raise ValueError("the rows' parts differ in number")
    keys = [f',"{name}":['.encode() for name in lists]
    cdef Field* fields = <Field*>calloc(n_fields + 1, sizeof(Field))
    if fields == NULL:
        raise MemoryError
    try:
        for number, (name, (items, bounds)) in enumerate(lists.items()):
            fields[number] = Field(
                <bytes>keys[number], len(keys[number]), &bounds[0], NULL, NULL, name not in unquoted
            )
            if isinstance(items, Strings):
                fields[number].strings, n_items = &(<Strings>items).source, items.count
            else:
                numbers, n_items = items, len(items)
                fields[number].numbers = &numbers[0]
            if bounds.shape[0] != count + 1 or bounds[count] != n_items:
                raise ValueError("a list does not fit the rows")
        with nogil:
            for row in range(count):
                _put_raw(&sink, string_at(&openings.source, row))
                _put_string(&sink, string_at(&texts.source, row))
                for number in range(n_fields):
                    _put_list(&sink, &fields[number], row)
                _put_raw(&sink, string_at(&closings.source, row))
        return drain(&sink)
    finally:
        free(fields)
        free(sink.start)


cdef int _put_raw(Sink* sink, String string) except -1 nogil:
    # It leaves room for one more byte.
    reserve(sink, string.size + 1)
    put(sink, string.text, string.size)
    return 0


cdef int _put_list(Sink* sink, const Field* field, Py_ssize_t row) except -1 nogil:
    cdef int32_t item, first = field.bounds[row], end = field.bounds[row + 1]
    reserve(sink, field.key_size + 1 + (0 if field.strings else <size_t>(end - first) * MAX_DIGITS))
    put(sink, field.key, field.key_size)
    for item in range(first, end):
        if field.strings and field.is_quoted:
            _put_string(sink, string_at(field.strings, item))
        elif field.strings:
            _put_raw(sink, string_at(field.strings, item))
        else:
            put_number(sink, field.numbers[item])
        put_byte(sink, b",")
    sink.at -= first < end
    put_byte(sink, b"]")
    return 0


cdef inline int _put_string(Sink* sink, String string) except -1 nogil:
    # It leaves room for one more byte.
    cdef const uint8_t* at = string.text
    cdef const uint8_t* end = at + string.size
    cdef uint8_t byte
    reserve(sink, ESCAPE_ROOM * <size_t>string.size + 3)
    cdef uint8_t* out = sink.at + 1
    sink.at[0] = c'"'
    while at < end:
        out[0] = byte = at[0]
        at, out = at + 1, out + 1
        if MAY_NEED_ESCAPE[byte]:
            out = _escape(out - 1, byte, at - string.text, at)
    out[0] = c'"'
    sink.at = out + 1
    return 0


# JSON allows U+0085, U+2028 and U+2029 raw, but many readers take them for the end of a line. They
# are found by their last bytes.
cdef uint8_t[256] MAY_NEED_ESCAPE = [
    byte < 32 or byte in b'"\\\x85\xa8\xa9' for byte in range(256)
]


cdef uint8_t* _escape(
    uint8_t* out, unsigned code, Py_ssize_t n_read, const uint8_t* after
) noexcept nogil:
    # The byte has been copied to `out`. Gives the end of what takes its character's place.
    cdef const char* digits = b"0123456789abcdef"
    cdef int i
    if code == 0x85 and n_read >= 2 and (after - 2)[0] == 0xC2:
        out -= 1
    elif code >= 0xA8 and n_read >= 3 and (after - 3)[0] == 0xE2 and (after - 2)[0] == 0x80:
        out, code = out - 2, code - 0xA8 + 0x2028
    elif code >= 128:
        return out + 1
    out[0] = c"\\"
    if code in (8, 9, 10, 12, 13, 34, 92):
        out[1] = (<const char*>b"btn.fr")[code - 8] if code < 32 else code
        return out + 2
    out[1] = c"u"
    for i in range(4):
        out[2 + i] = digits[code >> 4 * (3 - i) & 15]
    return out + ESCAPE_ROOM
