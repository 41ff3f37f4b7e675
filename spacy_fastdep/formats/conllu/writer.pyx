"""Annotations as CoNLL-U, straight from their arrays. `docs/bulk.md` describes the output."""
from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport free

from ..byte_sink cimport MAX_DIGITS, Sink, drain, put, put_byte, put_bytes, put_number, reserve
from ..whitespace cimport code_point, skip_space, space_size
from .cells cimport SHORT_COPY, Cells, cell_size, packed, put_cell

from ...annotations import COLUMNS

# The columns between FORM and HEAD, and then DEPREL. The attributes of MISC follow them.
FIXED = ("LEMMA", "UPOS", "XPOS", "FEATS", "DEPREL")

cdef enum:
    DEPREL = 4
    MAX_CELLS = 32
    # Beyond a row's own texts: its numbers, tabs and the keys in MISC.
    ROW_ROOM = 2 * MAX_DIGITS + 64 + MAX_CELLS + SHORT_COPY
    # The longest escape of one byte.
    ESCAPE_ROOM = 6
    BYTES_A_WRITE = 1 << 20


# A token, and the whitespace on each side that its row accounts for.
cdef struct Token:
    const uint8_t* before
    const uint8_t* start
    const uint8_t* end
    const uint8_t* after
    bint ends_text
    bint is_respaced  # whether its FORM has other whitespace than it has


def write_words(parsed, write, list headers not None, bytes id_prefix not None, uint64_t number):
    """Calls `write` with one run of bytes after another.

    `headers` holds the comments that open each document. Sentences count on from `number`.
    """
    cdef bytes data = parsed.surface.data, header
    cdef const uint8_t* text = data
    cdef const int32_t[:, ::1] spans = parsed.surface.spans
    cdef const int8_t[::1] starts = parsed.starts
    cdef const int32_t[::1] heads = parsed.heads
    cdef const uint8_t[::1] token_starts = parsed.surface.token_starts.view("uint8")
    cdef Cells[MAX_CELLS] cells
    cdef list kept = []
    cdef Cells forms = packed(parsed.surface.forms, heads.shape[0], kept)
    cdef Sink sink = Sink(NULL, NULL, NULL)
    cdef int32_t first = 0, end, word, start = 0, stop = 0, text_start = 0, text_end, before, after
    cdef int32_t last = -1  # of the current token
    cdef bint ends_text, is_alone
    cdef size_t size, room = 2 * ROW_ROOM + forms.longest
    cdef int i
    cdef uint8_t* misc
    cdef Token token = Token(text, text, text, text, False, False)
    columns = {COLUMNS[name].conllu: column for name, column in parsed.columns.items()}
    names = [*FIXED, *[name for name in columns if name not in FIXED]]
    cdef int n_cells = min(len(names), <int>MAX_CELLS)
    for i in range(n_cells):
        cells[i] = packed(columns.get(names[i]), heads.shape[0], kept, names[i].partition(":")[2])
        room += cells[i].longest
    try:
        for document, header, text_end, end in zip(
            parsed.surface.documents, headers, parsed.surface.ends, parsed.bounds[1:]
        ):
            ends_text = document.is_last_part
            for word in range(first, end):
                if word == first or starts[word] == 1:
                    start, stop = word, word + 1
                    while stop < end and starts[stop] != 1:
                        stop += 1
                    size = spans[stop - 1, 1] - spans[word, 0]
                    reserve(&sink, len(header) + len(id_prefix) + ROW_ROOM + size)
                    put_bytes(&sink, header if word == first else b"")
                    put(&sink, b"# sent_id = ", 12)
                    put_bytes(&sink, id_prefix)
                    put_number(&sink, number)
                    put(&sink, b"\n# text = ", 10)
                    _put_words(&sink, text + spans[word, 0], text + spans[stop - 1, 1])
                    put_byte(&sink, b"\n")
                    number += 1
                is_alone = False
                if word > last:
                    last = word
                    while last + 1 < stop and not token_starts[last + 1]:
                        last += 1
                    before = text_start if word == first else spans[word, 0]
                    after = text_end if last == end - 1 else max(spans[last + 1, 0], spans[last, 1])
                    reserve(&sink, room + (1 + ESCAPE_ROOM) * <size_t>(after - before))
                    token = Token(
                        text + before, text + spans[word, 0], text + spans[last, 1], text + after,
                        ends_text and last == end - 1, False,
                    )
                    is_alone = last == word
                    if not is_alone:
                        _put_range(&sink, word - start + 1, last - start + 1, &token)
                if not is_alone:
                    reserve(&sink, room + spans[word, 1] - spans[word, 0])
                put_number(&sink, word - start + 1)
                put_byte(&sink, b"\t")
                if forms.codes and forms.codes[word]:
                    put_cell(&sink, &forms, word)
                else:
                    token.is_respaced = _put_words(
                        &sink, text + spans[word, 0], text + spans[word, 1]
                    )
                for i in range(DEPREL):
                    put_byte(&sink, b"\t")
                    put_cell(&sink, &cells[i], word)
                put_byte(&sink, b"\t")
                put_number(&sink, 0 if heads[word] == word else heads[word] - start + 1)
                put_byte(&sink, b"\t")
                put_cell(&sink, &cells[DEPREL], word)
                put(&sink, b"\t_\t", 3)
                misc = sink.at
                for i in range(DEPREL + 1, n_cells):
                    if cell_size(&cells[i], word):
                        put_cell(&sink, &cells[i], word)
                        put_byte(&sink, b"|")
                if is_alone:
                    _put_spacing(&sink, &token)
                _close_misc(&sink, misc)
                put(&sink, b"\n\n", 2)
                sink.at -= word != stop - 1
                if sink.at - sink.start > BYTES_A_WRITE:
                    write(drain(&sink))
            first, text_start = end, text_end
        write(drain(&sink))
    finally:
        free(sink.start)


cdef inline bint _put_words(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept:
    # With one space for each run of whitespace that CoNLL-U can't hold. Returns if there was one.
    cdef uint8_t* out = sink.at
    cdef uint8_t byte
    cdef bint is_respaced = False
    while at < end:
        byte = at[0]
        if 32 < byte < 0xC2 or not space_size(at) or _is_lone_space(at, end):
            at += 1
        else:
            byte, at, is_respaced = 32, skip_space(at, end), True
        out[0] = byte
        out += 1
    sink.at = out
    return is_respaced


cdef inline bint _is_lone_space(const uint8_t* at, const uint8_t* end) noexcept:
    # Whether this whitespace is one character, such as a no-break space, that ends no line.
    cdef int size = space_size(at)
    cdef unsigned code = code_point(at, size)
    if code < 32 or code in (0x85, 0x2028, 0x2029):
        return False
    return at + size == end or not space_size(at + size)


cdef void _put_range(Sink* sink, int32_t first, int32_t last, Token* token) noexcept:
    put_number(sink, first)
    put_byte(sink, b"-")
    put_number(sink, last)
    put_byte(sink, b"\t")
    token.is_respaced = _put_words(sink, token.start, token.end)
    put(sink, b"\t_\t_\t_\t_\t_\t_\t_\t", 15)
    cdef const uint8_t* misc = sink.at
    _put_spacing(sink, token)
    _close_misc(sink, misc)
    put_byte(sink, b"\n")


cdef inline void _close_misc(Sink* sink, const uint8_t* misc) noexcept:
    # Each attribute ends with a bar, and the last bar is taken back.
    if sink.at == misc:
        put(sink, b"_|", 2)
    sink.at -= 1


cdef inline void _put_spacing(Sink* sink, const Token* token) noexcept:
    # One space follows a token unless MISC says otherwise, and none follows a text.
    cdef Py_ssize_t size = token.after - token.end
    cdef bint is_usual = size == 0 if token.ends_text else size == 1 and token.end[0] == 32
    if not is_usual and size == 0:
        put(sink, b"SpaceAfter=No|", 14)
    elif not is_usual:
        put(sink, b"SpacesAfter=", 12)
        _put_escaped(sink, token.end, token.after)
    if token.before < token.start:
        put(sink, b"SpacesBefore=", 13)
        _put_escaped(sink, token.before, token.start)
    if token.is_respaced:
        put(sink, b"SpacesInToken=", 14)
        _put_spelling(sink, token.start, token.end)


cdef void _put_spelling(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept:
    cdef int size
    while at < end:
        size = space_size(at)
        if size or at[0] in b"|\\":
            _put_escape(sink, code_point(at, max(size, 1)))
        else:
            put_byte(sink, at[0])
        at += max(size, 1)
    put_byte(sink, b"|")


cdef void _put_escaped(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept:
    cdef int size
    while at < end:
        size = space_size(at)
        # Anything else is text that a tokenizer has dropped.
        if size:
            _put_escape(sink, code_point(at, size))
        at += max(size, 1)
    put_byte(sink, b"|")


cdef inline void _put_escape(Sink* sink, unsigned code) noexcept:
    if code in (32, 9, 10, 13):
        put_byte(sink, b"\\")
        put_byte(sink, (<const char*>b"tn..r")[code - 9] if code < 32 else c"s")
    else:
        sink.at += snprintf(<char*>sink.at, ESCAPE_ROOM + 1, "\\u%04X", code)
