"""Annotations as CoNLL-U, straight from their arrays. `docs/bulk.md` describes the output."""
cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport free

from ..byte_sink cimport MAX_DIGITS, Sink, drain, put, put_byte, put_number, reserve
from ..strings cimport SHORT_COPY
from ..whitespace cimport code_point, skip_space, space_size
from .cells cimport Cells, cell_size, packed, put_cell

from bisect import bisect_right

import numpy

from ...annotations import COLUMNS, PROBABILITY_KEY, PackedStrings, as_decimals

# The columns between FORM and HEAD, and then DEPREL. The attributes of MISC follow them.
FIXED = ("LEMMA", "UPOS", "XPOS", "FEATS", "DEPREL")

cdef enum:
    DEPREL = 4
    MAX_CELLS = 32
    # Beyond a row's own texts: its numbers, tabs and the keys in MISC.
    ROW_ROOM = 2 * MAX_DIGITS + 64 + MAX_CELLS + SHORT_COPY
    # The longest escape of one byte.
    ESCAPE_ROOM = 6


# A token, and the whitespace on each side that its row accounts for.
cdef struct Token:
    const uint8_t* before
    const uint8_t* start
    const uint8_t* end
    const uint8_t* after
    bint ends_text
    bint is_respaced  # whether its FORM has other whitespace than it has


@cython.final
cdef class Writer:
    """Threads may share it. Each document has the comments that open it in `headers`, and in
    `ends_text` whether it is the last part of its text."""

    cdef const uint8_t[::1] data, token_starts, ends_text
    cdef const int32_t[:, ::1] spans
    cdef const int8_t[::1] starts
    cdef const int32_t[::1] heads, bounds, text_bounds, header_bounds
    cdef const uint8_t[::1] headers, id_prefix
    cdef Cells[MAX_CELLS] cells
    cdef Cells forms
    cdef int n_cells
    cdef size_t room
    cdef list kept

    def __init__(self, parsed, list headers not None, ends_text, bytes id_prefix not None):
        surface, n_words, self.kept = parsed.surface, len(parsed.heads), []
        self.data, self.spans, self.starts = surface.data, surface.spans, parsed.starts
        self.heads, self.token_starts = parsed.heads, surface.token_starts.view("uint8")
        self.bounds = numpy.array(parsed.bounds, "int32")
        self.text_bounds = numpy.array([0, *surface.ends], "int32")
        self.ends_text, self.id_prefix = numpy.array(ends_text, "uint8"), id_prefix
        all_headers = PackedStrings.of(headers)
        self.headers, self.header_bounds = all_headers.data, all_headers.offsets
        if {len(headers), len(ends_text), len(surface.ends)} != {len(parsed.bounds) - 1}:
            raise ValueError("the headers do not fit the documents")
        self.forms = packed(surface.forms, n_words, self.kept)
        columns = {COLUMNS[name].conllu: column for name, column in parsed.columns.items()}
        if parsed.probabilities is not None:
            columns[f"MISC:{PROBABILITY_KEY}"] = as_decimals(parsed.probabilities)
        names = [*FIXED, *[name for name in columns if name not in FIXED]]
        self.n_cells, self.room = min(len(names), <int>MAX_CELLS), 2 * ROW_ROOM + self.forms.longest
        for i, name in enumerate(names[:self.n_cells]):
            self.cells[i] = packed(columns.get(name), n_words, self.kept, name.partition(":")[2])
            self.room += self.cells[i].longest

    def sentences(self, int32_t start, int32_t end, uint64_t number):
        """The whole sentences from one word to before another, counted from `number`."""
        cdef Sink sink = Sink(NULL, NULL, NULL)
        cdef int32_t stop, document = bisect_right(self.bounds, start) - 1
        if not 0 <= start <= end <= self.heads.shape[0]:
            raise ValueError("these words are not the annotations'")
        try:
            with nogil:
                while start < end:
                    while self.bounds[document + 1] <= start:
                        document += 1
                    stop = start + 1
                    while stop < self.bounds[document + 1] and self.starts[stop] != 1:
                        stop += 1
                    self._put_comments(&sink, document, start, stop, number)
                    self._put_rows(&sink, document, start, stop)
                    start, number = stop, number + 1
            return drain(&sink)
        finally:
            free(sink.start)

    cdef int _put_comments(
        self, Sink* sink, int32_t document, int32_t start, int32_t stop, uint64_t number
    ) except -1 nogil:
        cdef const uint8_t* text = &self.data[0]
        cdef int32_t word, gap, done = self.spans[start, 0], header = self.header_bounds[document]
        cdef size_t size = self.header_bounds[document + 1] - header
        reserve(sink, size + self.id_prefix.shape[0] + ROW_ROOM + self.spans[stop - 1, 1] - done)
        put(sink, &self.headers[header], size if start == self.bounds[document] else 0)
        put(sink, b"# sent_id = ", 12)
        put(sink, &self.id_prefix[0], self.id_prefix.shape[0])
        put_number(sink, number)
        put(sink, b"\n# text = ", 10)
        for word in range(start + 1, stop):
            gap = self.spans[word - 1, 1]
            # The text must be the tokens' own, without the invisible characters between them.
            if self.spans[word, 0] - gap > 1 and (
                skip_space(text + gap, text + self.spans[word, 0]) < text + self.spans[word, 0]
            ):
                _put_words(sink, text + done, text + gap)
                put_byte(sink, b" ")
                done = self.spans[word, 0]
        _put_words(sink, text + done, text + self.spans[stop - 1, 1])
        put_byte(sink, b"\n")
        return 0

    cdef int _put_rows(
        self, Sink* sink, int32_t document, int32_t start, int32_t stop
    ) except -1 nogil:
        cdef const uint8_t* text = &self.data[0]
        cdef int32_t word, head, before, after, last = -1  # of the current token
        cdef int32_t first = self.bounds[document], end = self.bounds[document + 1]
        cdef Token token = Token(text, text, text, text, False, False)
        cdef bint is_alone
        cdef uint8_t* misc
        cdef int i
        for word in range(start, stop):
            is_alone = False
            if word > last:
                last = word
                while last + 1 < stop and not self.token_starts[last + 1]:
                    last += 1
                before = self.text_bounds[document] if word == first else self.spans[word, 0]
                after = self.text_bounds[document + 1]
                if last + 1 < end:
                    after = max(self.spans[last + 1, 0], self.spans[last, 1])
                reserve(sink, self.room + (1 + ESCAPE_ROOM) * <size_t>(after - before))
                token = Token(
                    text + before, text + self.spans[word, 0], text + self.spans[last, 1],
                    text + after, self.ends_text[document] and last + 1 == end, False,
                )
                is_alone = last == word
                if not is_alone:
                    _put_range(sink, word - start + 1, last - start + 1, &token)
            if not is_alone:
                reserve(sink, self.room + self.spans[word, 1] - self.spans[word, 0])
            put_number(sink, word - start + 1)
            put_byte(sink, b"\t")
            if self.forms.codes and self.forms.codes[word]:
                put_cell(sink, &self.forms, word)
            else:
                token.is_respaced = _put_words(
                    sink, text + self.spans[word, 0], text + self.spans[word, 1]
                )
            for i in range(DEPREL):
                put_byte(sink, b"\t")
                put_cell(sink, &self.cells[i], word)
            put_byte(sink, b"\t")
            head = self.heads[word]
            put_number(sink, 0 if head == word else head - start + 1)
            put_byte(sink, b"\t")
            put_cell(sink, &self.cells[DEPREL], word)
            put(sink, b"\t_\t", 3)
            misc = sink.at
            for i in range(DEPREL + 1, self.n_cells):
                if cell_size(&self.cells[i], word):
                    put_cell(sink, &self.cells[i], word)
                    put_byte(sink, b"|")
            if is_alone:
                _put_spacing(sink, &token)
            _close_misc(sink, misc)
            put_byte(sink, b"\n")
        put_byte(sink, b"\n")
        return 0


cdef inline bint _put_words(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept nogil:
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


cdef inline bint _is_lone_space(const uint8_t* at, const uint8_t* end) noexcept nogil:
    # Whether this whitespace is one character, such as a no-break space, that ends no line.
    cdef int size = space_size(at)
    cdef unsigned code = code_point(at, size)
    if code < 32 or code in (0x85, 0x2028, 0x2029):
        return False
    return at + size == end or not space_size(at + size)


cdef void _put_range(Sink* sink, int32_t first, int32_t last, Token* token) noexcept nogil:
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


cdef inline void _close_misc(Sink* sink, const uint8_t* misc) noexcept nogil:
    # Each attribute ends with a bar, and the last bar is taken back.
    if sink.at == misc:
        put(sink, b"_|", 2)
    sink.at -= 1


cdef inline void _put_spacing(Sink* sink, const Token* token) noexcept nogil:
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


cdef void _put_spelling(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept nogil:
    cdef int size
    while at < end:
        size = space_size(at)
        if size or at[0] in b"|\\":
            _put_escape(sink, code_point(at, max(size, 1)))
        else:
            put_byte(sink, at[0])
        at += max(size, 1)
    put_byte(sink, b"|")


cdef void _put_escaped(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept nogil:
    cdef int size
    while at < end:
        # Besides whitespace, there may be invisible characters that stand alone.
        size = min(1 + (at[0] >= 0xC0) + (at[0] >= 0xE0) + (at[0] >= 0xF0), end - at)
        if size == 4:
            put(sink, at, size)
        elif size > 1 or space_size(at):
            _put_escape(sink, code_point(at, size))
        at += size
    put_byte(sink, b"|")


cdef inline void _put_escape(Sink* sink, unsigned code) noexcept nogil:
    if code in (32, 9, 10, 13):
        put_byte(sink, b"\\")
        put_byte(sink, (<const char*>b"tn..r")[code - 9] if code < 32 else c"s")
    else:
        sink.at += snprintf(<char*>sink.at, ESCAPE_ROOM + 1, "\\u%04X", code)
