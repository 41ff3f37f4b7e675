# What the whitespace between two words tells the engine. Docs and plain text share these rules.
from libc.stdint cimport int8_t, uint8_t

from ...formats.whitespace cimport code_point, space_size


# Bits of a word's flags, as in words.py.
cdef enum:
    SPACE_AFTER = 1
    OPENS_PARAGRAPH = 2
    ENDS_LINE = 4

cdef enum:
    # The line breaks that make a blank line.
    BLANK_LINE = 2


cdef inline int count_line_breaks(const uint8_t* at, const uint8_t* end) noexcept nogil:
    # In a run of whitespace, up to BLANK_LINE.
    cdef int size, count = 0
    cdef unsigned code
    while count < BLANK_LINE and (end - at > 1 or (at < end and at[0] != 32)):
        size = max(space_size(at), 1)
        code = code_point(at, size)
        count += code in (10, 0x85, 0x2028) or (code == 13 and (at + 1 == end or at[1] != 10))
        count += BLANK_LINE * (code == 0x2029)
        at += size
    return min(count, <int>BLANK_LINE)


cdef inline void open_text(uint8_t* flags, int8_t* start) noexcept nogil:
    # For a text's first word. Each word counts as spaced until the next one says otherwise.
    flags[0], start[0] = SPACE_AFTER | OPENS_PARAGRAPH, 1


cdef inline void follow_word(
    uint8_t* flags, int8_t* start, bint is_spaced, int line_breaks, int8_t preset
) noexcept nogil:
    # For any later word. `preset` is 1 if it starts a sentence, -1 if it doesn't, and else 0.
    # Every single line break is flagged here, and wrapping.pxd then clears those that only wrap.
    cdef bint opens = line_breaks >= BLANK_LINE
    cdef uint8_t* before = flags - 1
    before[0] &= ~(SPACE_AFTER * (not is_spaced))
    before[0] |= ENDS_LINE * (line_breaks == 1)
    flags[0], start[0] = SPACE_AFTER | OPENS_PARAGRAPH * opens, preset or opens
