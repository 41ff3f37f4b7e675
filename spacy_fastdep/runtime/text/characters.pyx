"""What Python knows of each character, for code that runs without the GIL.

A character is described the first time that the process meets it.
"""
from libc.stdint cimport uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy

from ...formats.byte_sink cimport Sink, append
from .compiler cimport fd_load, fd_swap

from unicodedata import category, east_asian_width

from . import unicode_rules as rules

described = <uint64_t*>calloc(0x110000, sizeof(uint64_t))
if described == NULL:
    raise MemoryError


def is_emoji(Py_UCS4 char):
    if 0x1F000 <= char <= 0x1FAFF:
        return True
    return (0x2600 <= char <= 0x27BF or char == 0x2B50) and category(char) == "So"


def shape_of(Py_UCS4 char):
    """Its class in a word's shape. Han characters and the two kinds of kana each have their own."""
    if char.islower():
        return "x"
    if char.isupper():
        return "X"
    if char.isdigit():
        return "d"
    if not char.isalpha() and category(char)[0] != "M":
        return char
    if 0x3041 <= char <= 0x30FF:
        return "h" if char < 0x30A0 else "k"
    return "c" if 0x3400 <= char <= 0x9FFF or char == 0x3005 or 0x20000 <= char <= 0x323AF else "a"


cdef const Character* describe(uint32_t code) except NULL with gil:
    cdef str text = chr(code)
    cdef Character found
    # Python tells of these two properties only through its rule for a final sigma.
    is_cased, is_passed = [f"aΣ{text}{after}".lower()[1] == "σ" for after in ("", "a")]
    properties = {
        HAS_NORMAL_FORM: rules.normal_form(text) != text and not text.isspace(),
        HAS_PLAIN_FORM: rules.plain_form(text) != text,
        MARK: rules.is_mark(text),
        INVISIBLE: rules.INVISIBLE.match(text),
        UNSPACED: rules.UNSPACED.match(text),
        WIDE: east_asian_width(text) in "WF",
        EMOJI: is_emoji(code),
        CASED: is_cased,
        CASE_IGNORABLE: is_passed and not is_cased,
    }
    found.flags = sum([flag for flag in properties if properties[flag]])
    found.shape = ord(shape_of(code))
    for casing, cased in enumerate([text.lower(), text, text.capitalize(), text.upper()]):
        data = cased.encode("utf-8", "surrogatepass")
        found.cased[casing].size = len(data)
        memcpy(found.cased[casing].text, <const char*>data, len(data))
    cdef Character* kept = <Character*>malloc(sizeof(Character))
    if kept == NULL:
        raise MemoryError
    kept[0] = found
    if not fd_swap(described + code, 0, <uintptr_t>kept):
        free(kept)
    return <const Character*><uintptr_t>fd_load(described + code)


cdef int put_cased(Sink* sink, const uint8_t* text, const uint8_t* end, int casing) except -1 nogil:
    # As `str.lower`, `str.capitalize` or `str.upper`.
    cdef const uint8_t* at = text
    cdef const Character* own
    cdef uint32_t code
    cdef bint follows_letter = False
    while at < end:
        code = read_code(&at, end)
        own = character(code)
        if code == 0x3A3 and casing == LOWER and follows_letter and not _letter_follows(at, end):
            append(sink, b"\xcf\x82", 2)
        else:
            append(sink, own.cased[casing].text, own.cased[casing].size)
        if not own.flags & CASE_IGNORABLE:
            follows_letter = own.flags & CASED
        if casing == TITLE:
            casing = LOWER
    return 0


cdef int _letter_follows(const uint8_t* at, const uint8_t* end) except -1 nogil:
    cdef uint32_t flags = CASE_IGNORABLE
    while at < end and flags & CASE_IGNORABLE:
        flags = read_character(&at, end).flags
    return flags & CASED != 0
