# Finds the line breaks that only wrap a script with no spaces. They are nothing, not even a space,
# so they are found before the text is cut into words. See docs/annotations.md.
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memchr

from ...formats.byte_sink cimport Sink, append
from ...formats.whitespace cimport space_size
from .characters cimport INVISIBLE, MARK, UNSPACED, WIDE, Character, character, read_code

cdef enum:
    # In columns: the narrowest wrapped line, and the same where its neighbour is as wide.
    NARROW = 40
    NARROW_IN_RUN = 20
    # In characters.
    WIDEST = 132
    # A mark that may not start a line moves a break by this much.
    LEEWAY = 2


cdef struct Line:
    const uint8_t* start
    const uint8_t* end  # before its break
    int32_t indent, n_characters, n_columns
    uint32_t first, last  # characters, or 0 in a blank line
    uint32_t marker  # the bullet that it starts with, "0" for a number such as "2.", or else 0
    bint has_unspaced


cdef struct Wrap:
    int32_t start, end


cdef inline int _read_line(Line* line, const uint8_t* at, const uint8_t* end) except -1 nogil:
    cdef const uint8_t* stop = <const uint8_t*>memchr(at, 10, end - at)
    cdef const Character* own
    cdef uint32_t code
    cdef bint is_space, is_number = True
    stop = stop if stop else end
    stop -= stop > at and (stop - 1)[0] == 13
    line[0] = Line(at, stop, 0, 0, 0, 0, 0, 0, False)
    while at + line.indent < stop and at[line.indent] in b" \t":
        line.indent += 1
    while at < stop:
        is_space, code = space_size(at), read_code(&at, stop)
        own = character(code)
        if own.flags & (MARK | INVISIBLE):
            continue
        line.n_characters += 1
        line.n_columns += 2 if own.flags & WIDE else 1
        # An ideographic space indents a new paragraph.
        if is_space and (line.first or code != 0x3000):
            continue
        if not line.first:
            line.first = code
            line.marker = code if <Py_UCS4>code in "-*+#>•・●○■□◆◇※–—" else 0
        elif is_number and <Py_UCS4>code in ".)．）、":
            line.marker = c"0"
        is_number &= own.shape == c"d"
        line.has_unspaced |= own.flags & UNSPACED != 0
        line.last = code
    return 0


cdef inline bint _are_level(const Line* line, const Line* other, int leeway) noexcept nogil:
    return other.first and (
        -leeway <= line.n_characters - other.n_characters <= leeway
        or -2 * leeway <= line.n_columns - other.n_columns <= 2 * leeway
    )


cdef inline bint _reaches(const Line* line, const Line* other) noexcept nogil:
    # An eighth of slack allows for wrapping between words.
    return (
        line.n_characters + max(<int>LEEWAY, other.n_characters // 8) >= other.n_characters
        or line.n_columns + other.n_columns // 8 >= other.n_columns
    )


cdef inline int _is_wrapped(
    const Line* earlier, const Line* line, const Line* following
) except -1 nogil:
    if not (line.first and following.first) or following.first == 0x3000:
        return False
    if following.marker and (following.marker == line.marker or <Py_UCS4>line.last in ":："):
        return False
    if line.n_characters > WIDEST or not _reaches(line, following):
        return False
    cdef bint is_level = _are_level(line, earlier, LEEWAY) or _are_level(line, following, LEEWAY)
    if not is_level and (<Py_UCS4>line.last in ".!?。！？｡" or not _reaches(line, earlier)):
        return False
    if line.n_columns < (<int>NARROW_IN_RUN if is_level else <int>NARROW):
        return False
    if (character(line.last).flags | character(following.first).flags) & UNSPACED:
        return True
    # Between Latin letters or digits, a break stands for a space unless the line is exactly full.
    is_level = _are_level(line, earlier, 0) or _are_level(line, following, 0)
    return is_level and line.has_unspaced


cdef inline int find_wraps(
    Sink* wraps, const uint8_t* data, int32_t start, int32_t end
) except -1 nogil:
    # Adds a `Wrap` for each in data[start:end].
    cdef const uint8_t* stop = data + end
    cdef const uint8_t* at = <const uint8_t*>memchr(data + start, 10, end - start)
    cdef Line earlier = Line(NULL, NULL, 0, 0, 0, 0, 0, 0, False), line, following
    cdef Wrap wrap
    if at:
        _read_line(&line, data + start, stop)
    while at:
        _read_line(&following, at + 1, stop)
        if _is_wrapped(&earlier, &line, &following):
            wrap = Wrap(line.end - data, following.start - data)
            if following.indent <= line.indent:
                wrap.end += following.indent
            append(wraps, &wrap, sizeof(Wrap))
        earlier, line = line, following
        at = <const uint8_t*>memchr(line.end, 10, stop - line.end)
    return 0
