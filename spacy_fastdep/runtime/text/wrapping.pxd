# Tells the line breaks that a writer meant from those that only wrap prose. The second kind are
# read as spaces, so wrapped prose parses exactly as if it were not. See docs/annotations.md.
from libc.stdint cimport int32_t, uint8_t

from .spacing cimport ENDS_LINE, OPENS_PARAGRAPH, SPACE_AFTER


# These only read tables, and need no GIL.
cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISALPHA(Py_UCS4 character)
    bint Py_UNICODE_ISDIGIT(Py_UCS4 character)
    bint Py_UNICODE_ISLOWER(Py_UCS4 character)


# In characters.
cdef enum:
    # Prose is usually wrapped between these columns.
    NARROW = 50
    WIDE = 132
    # Text without spaces is all one lead, but it could have been wrapped anywhere.
    MAX_LEAD = 25
    MAX_MARKER = 4

cdef enum:
    NO_RUN = -1


# A line's lead is its text up to the first space.
cdef struct Line:
    int32_t first_word
    int32_t width  # without the whitespace at its ends
    int32_t lead_width
    Py_UCS4 first
    Py_UCS4 last_of_lead
    Py_UCS4 last


# What is known of the paragraph so far.
cdef struct Wrapping:
    Line above
    int32_t earlier_width  # of the line before `above`
    bint is_list
    bint is_wrapped  # whether `above` carries on from the line before it
    int32_t run_start  # the first word of the latest full lines whose breaks are still flagged


cdef inline Wrapping no_lines() noexcept nogil:
    return Wrapping(Line(0, 0, 0, 0, 0, 0), 0, False, False, NO_RUN)


cdef inline bint has_line_break(const uint8_t* flags, int32_t first, int32_t end) noexcept nogil:
    cdef uint8_t seen = 0
    cdef int32_t word
    for word in range(first, end):
        seen |= flags[word]
    return seen & ENDS_LINE != 0


cdef inline int32_t line_end(const uint8_t* flags, int32_t first, int32_t end) noexcept nogil:
    first += 1
    while first < end and not (flags[first - 1] & ENDS_LINE or flags[first] & OPENS_PARAGRAPH):
        first += 1
    return first


cdef inline int32_t last_of_lead(const uint8_t* flags, int32_t first, int32_t end) noexcept nogil:
    while first + 1 < end and not flags[first] & SPACE_AFTER:
        first += 1
    return first


cdef inline bint opens_item(Line line) noexcept nogil:
    # With a bullet, or with a label such as 2. or b) or (iv).
    if line.lead_width == 1:
        return line.first in "-*+#>•◦‣⁃▪■□●○·–—"
    if line.lead_width > MAX_MARKER or line.last_of_lead not in ".)":
        return False
    if line.first == "(" or Py_UNICODE_ISDIGIT(line.first):
        return True
    return line.lead_width == 2 and Py_UNICODE_ISALPHA(line.first)


cdef inline void add_line(Wrapping* state, Line line, uint8_t* flags) noexcept nogil:
    # Settles the break before this line, and perhaps the ones before that.
    cdef bint is_item = opens_item(line), is_full, is_wrapped
    cdef int32_t reach, word
    if flags[line.first_word] & OPENS_PARAGRAPH:
        state[0] = Wrapping(line, 0, is_item, False, NO_RUN)
        return
    reach = state.above.width + 1 + min(line.lead_width, <int>MAX_LEAD)
    cdef bint above_is_spaced = state.above.width > state.above.lead_width
    # In wrapped prose, a long word may push itself onto a line of its own, and overrun the column.
    if state.is_wrapped and above_is_spaced and line.width == line.lead_width <= WIDE:
        reach = state.above.width + 1 + line.width
    # An eighth of slack allows for indents, and for wrapping that is not greedy.
    is_full = state.above.width <= WIDE and reach >= max(state.earlier_width, line.width) // 8 * 7
    if is_item and (state.is_list or state.above.last == ":"):
        is_full = False
    is_wrapped = is_full and (reach >= NARROW or state.is_wrapped and not is_item)
    is_wrapped |= Py_UNICODE_ISLOWER(line.first) and not is_item
    if not is_full:
        state.run_start = NO_RUN
    elif state.run_start == NO_RUN:
        state.run_start = state.above.first_word
    if is_wrapped:
        for word in range(state.run_start if is_full else line.first_word - 1, line.first_word):
            flags[word] &= ~ENDS_LINE
        state.run_start = NO_RUN
    state.earlier_width = state.above.width * above_is_spaced
    state.above, state.is_wrapped = line, is_wrapped
    state.is_list |= is_item and not is_wrapped


cdef inline void unwrap_text(
    const uint8_t* text, const int32_t* spans, uint8_t* flags, int32_t first, int32_t end
) noexcept nogil:
    # For the words of whole texts in UTF-8. `spans` holds each word's first byte and its end.
    cdef Wrapping state = no_lines()
    cdef int32_t stop
    cdef const uint8_t* start
    cdef const uint8_t* lead_end
    cdef const uint8_t* text_end
    if not has_line_break(flags, first, end):
        return
    while first < end:
        stop = line_end(flags, first, end)
        start, text_end = text + spans[2 * <size_t>first], text + spans[2 * <size_t>stop - 1]
        lead_end = text + spans[2 * <size_t>last_of_lead(flags, first, stop) + 1]
        add_line(
            &state,
            Line(
                first, count_characters(start, text_end), count_characters(start, lead_end),
                first_character(start), (lead_end - 1)[0], (text_end - 1)[0],  # only ASCII matters
            ),
            flags,
        )
        first = stop


cdef inline int32_t count_characters(const uint8_t* at, const uint8_t* end) noexcept nogil:
    cdef int32_t count = 0
    cdef Py_ssize_t i
    for i in range(end - at):
        count += at[i] & 0xC0 != 0x80
    return count


cdef inline Py_UCS4 first_character(const uint8_t* at) noexcept nogil:
    cdef int i, size = 1 + (at[0] >= 0xC0) + (at[0] >= 0xE0) + (at[0] >= 0xF0)
    cdef unsigned code = at[0] if size == 1 else at[0] & 0x7F >> size
    for i in range(1, size):
        code = code << 6 | at[i] & 0x3F
    return code
