# Whitespace in valid UTF-8, as `str.isspace` has it.
from libc.stdint cimport uint8_t, uint32_t


cdef inline int space_size(const uint8_t* at) noexcept nogil:
    # The bytes of the whitespace character that starts here, or 0.
    cdef uint32_t code
    if 32 < at[0] < 0xC2:
        return 0
    if at[0] <= 32:
        return at[0] >= 28 or 9 <= at[0] <= 13
    if at[0] == 0xC2:
        return 2 * (at[1] == 0x85 or at[1] == 0xA0)
    if not 0xE1 <= at[0] <= 0xE3:
        return 0
    code = code_point(at, 3)
    return 3 * (
        0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
    )


cdef inline uint32_t code_point(const uint8_t* at, int size) noexcept nogil:
    # Of a character of up to three bytes.
    if size == 1:
        return at[0]
    if size == 2:
        return (at[0] & 0x1F) << 6 | (at[1] & 0x3F)
    return (at[0] & 0x0F) << 12 | (at[1] & 0x3F) << 6 | (at[2] & 0x3F)


cdef inline const uint8_t* skip_space(const uint8_t* at, const uint8_t* end) noexcept nogil:
    cdef int size = 1
    while at < end and size:
        size = space_size(at)
        at += size
    return at


cdef inline const uint8_t* find_space(const uint8_t* at, const uint8_t* end) noexcept nogil:
    while at < end and not space_size(at):
        at += 1
    return at
