from libc.stdint cimport uint8_t, uint32_t, uint64_t, uintptr_t

from ...formats.byte_sink cimport Sink
from .compiler cimport fd_load

cdef enum:
    HAS_NORMAL_FORM = 1  # other than itself
    HAS_PLAIN_FORM = 2
    MARK = 4
    INVISIBLE = 8
    UNSPACED = 16
    WIDE = 32
    EMOJI = 64
    CASED = 128
    CASE_IGNORABLE = 256

# As in morphology/model.py.
cdef enum:
    LOWER, UNCHANGED, TITLE, UPPER, N_CASINGS


cdef struct Spelling:
    uint8_t size
    uint8_t[15] text


cdef struct Character:
    uint32_t flags
    uint32_t shape  # as in `shape_key`
    Spelling[N_CASINGS] cased


cdef uint64_t* described
cdef const Character* describe(uint32_t code) except NULL with gil
cdef int put_cased(Sink* sink, const uint8_t* text, const uint8_t* end, int casing) except -1 nogil


cdef inline const Character* character(uint32_t code) except NULL nogil:
    cdef uint64_t found = fd_load(described + code)
    return <const Character*><uintptr_t>found if found else describe(code)


cdef inline uint32_t read_code(const uint8_t** at, const uint8_t* end) noexcept nogil:
    # Moves past one character. Bytes that are not UTF-8 give some character, and no fault.
    cdef uint32_t code = at[0][0]
    cdef int left = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0)
    at[0] += 1
    if left:
        code &= 0x3F >> left
    while left and at[0] < end:
        code, left = code << 6 | at[0][0] & 0x3F, left - 1
        at[0] += 1
    return code if code < 0x110000 else 0xFFFD


cdef inline const Character* read_character(
    const uint8_t** at, const uint8_t* end
) except NULL nogil:
    return character(read_code(at, end))


cdef inline const uint8_t* step_back(const uint8_t* at, const uint8_t* start) noexcept nogil:
    # To the start of the character before.
    at -= 1
    while at > start and at[0] & 0xC0 == 0x80:
        at -= 1
    return at


cdef inline bint is_ascii(const uint8_t* text, size_t size) noexcept nogil:
    cdef uint8_t bits = 0
    cdef size_t i
    for i in range(size):
        bits |= text[i]
    return bits < 128
