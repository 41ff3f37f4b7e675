"""CoNLL-U to arrays, and the same CoNLL-U with new trees.

Only faultless, tidy input is read here. `reader.py` knows how to mend or report
the rest.
"""
from libc.stdint cimport int8_t, int32_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr

from ..byte_sink cimport MAX_DIGITS, Sink, drain, put, put_byte, put_number, reserve
from ..whitespace cimport find_space, skip_space
from ..strings cimport SHORT_COPY
from .cells cimport Cells, packed, put_cell

from collections import namedtuple

import numpy

from ...annotations import COLUMNS
from .sentence import COLUMNS as COLUMN_NAMES

# `columns` holds where each word's ten columns start, and one past the end of its line.
Rows = namedtuple("Rows", "columns spans starts")

# As in sentence.py.
cdef enum:
    FORM = 1
    UPOS = 3
    XPOS = 4
    HEAD = 6
    DEPREL = 7
    DEPS = 8
    MISC = 9
    N_COLUMNS = 10

cdef enum:
    NO_NUMBER = -1
    UNKNOWN_HEAD = -2
    SHORTEST_ROW = 2 * N_COLUMNS
    BYTES_A_WRITE = 1 << 20


def read_rows(bytes data not None, bint is_mended=False):
    """The words of valid UTF-8, or None if anything is amiss.

    With `is_mended` the other reader has passed the data, and what it allows is taken as it is.
    """
    cdef Py_ssize_t size = len(data), room = size // SHORTEST_ROW + 2
    if size >= 2**31 or not (data.endswith(b"\n\n") or not size):
        return None
    all_columns, all_starts = numpy.empty((room, N_COLUMNS + 1), "int32"), numpy.empty(room, "int8")
    cdef int32_t[:, ::1] columns = all_columns
    cdef int8_t[::1] starts = all_starts
    cdef int32_t[:, ::1] tree = numpy.empty((2, room), "int32")
    cdef const uint8_t* text = data
    cdef int32_t at = 0, end, n_words = 0, length = 0, range_end = 0
    cdef int32_t* row
    cdef bint has_rows = False
    while at < size:
        end = <const uint8_t*>memchr(text + at, b"\n", size - at) - text
        if end == at:
            if not is_mended and not (range_end <= length and _is_tree(tree, length)):
                return None
            length = range_end = has_rows = 0
        elif text[at] == b"#":
            if has_rows or text[end - 1] in b" \t":
                return None
        else:
            row, has_rows = &columns[n_words, 0], True
            if not _split(text, at, end, row) or not (is_mended or _is_tidy(text, row)):
                return None
            if _number(text + at, text + row[FORM] - 1) == length + 1:
                starts[n_words] = -1 if length else 1
                length += 1
                n_words += 1
                tree[0, length] = _head(text + row[HEAD], text + row[DEPREL] - 1)
            elif not is_mended and not _is_other_id(
                text + at, text + row[FORM] - 1, length, &range_end
            ):
                return None
        at = end + 1
    spans = all_columns[:n_words, FORM:FORM + 2] - numpy.array([0, 1], "int32")
    return Rows(all_columns[:n_words], spans, all_starts[:n_words])


cdef inline bint _split(const uint8_t* text, int32_t at, int32_t end, int32_t* row) noexcept:
    # Into ten columns, none of them empty.
    cdef int column = 1
    row[0] = at
    for at in range(at, end):
        row[min(column, <int>N_COLUMNS)] = at + 1
        column += text[at] == b"\t"
    row[N_COLUMNS] = end + 1
    if column != N_COLUMNS:
        return False
    for column in range(N_COLUMNS):
        if row[column + 1] - row[column] < 2:
            return False
    return True


cdef inline bint _is_tidy(const uint8_t* text, const int32_t* row) noexcept:
    cdef int column
    for column in (UPOS, XPOS, DEPREL):
        if find_space(text + row[column], text + row[column + 1] - 1) != text + row[column + 1] - 1:
            return False
    cdef const uint8_t* form_end = text + row[FORM + 1] - 1
    return skip_space(text + row[FORM], form_end) < form_end and text[row[N_COLUMNS] - 2] != 32


cdef inline int32_t _number(const uint8_t* at, const uint8_t* end) noexcept:
    cdef int32_t value = 0
    if not 0 < end - at < 10 or (at[0] == b"0" and end - at > 1):
        return NO_NUMBER
    while at < end:
        if not b"0" <= at[0] <= b"9":
            return NO_NUMBER
        value = 10 * value + at[0] - 48
        at += 1
    return value


cdef inline int32_t _head(const uint8_t* at, const uint8_t* end) noexcept:
    return UNKNOWN_HEAD if end - at == 1 and at[0] == b"_" else _number(at, end)


cdef bint _is_other_id(
    const uint8_t* at, const uint8_t* end, int32_t length, int32_t* range_end
) noexcept:
    # A range that starts at the next word, or an empty node after the last.
    cdef const uint8_t* mark = at
    while mark < end and mark[0] not in b"-.":
        mark += 1
    if mark == end:
        return False
    cdef int32_t first = _number(at, mark), second = _number(mark + 1, end)
    if mark[0] == b".":
        return first == length and second > 0
    if first != length + 1 or first <= range_end[0] or second <= first:
        return False
    range_end[0] = second
    return True


cdef bint _is_tree(int32_t[:, ::1] tree, int32_t length) noexcept:
    # Row 0 holds the heads, counted from 1. Row 1 gets the word that each was first reached from.
    cdef int32_t start, word, n_roots = 0
    for word in range(1, length + 1):
        if tree[0, word] == NO_NUMBER or tree[0, word] > length:
            return False
        n_roots += tree[0, word] == 0
        tree[1, word] = 0
    for start in range(1, length + 1):
        word = start
        while word > 0 and not tree[1, word]:
            tree[1, word], word = start, tree[0, word]
        if word > 0 and tree[1, word] == start:
            return False
    return length > 0 and n_roots < 2


def write_rows(bytes data not None, rows, parsed, filled, write):
    """`data` with the trees of `parsed`, and with its `filled` columns wherever they are blank.

    The enhanced graph, which is DEPS and the empty nodes, goes with the old tree.
    """
    cdef const uint8_t* text = data
    cdef const int32_t[:, ::1] columns = rows.columns
    cdef const int8_t[::1] starts = rows.starts
    cdef const int32_t[::1] heads = parsed.heads
    cdef Cells[DEPS] cells
    cdef list kept = []
    cdef Sink sink = Sink(NULL, NULL, NULL)
    cdef const int32_t* row
    cdef int32_t word, first = 0, copied = 0
    cdef int column
    cdef size_t room = MAX_DIGITS + SHORT_COPY
    if heads.shape[0] != columns.shape[0]:
        raise ValueError("these parses are of other words")
    found = {COLUMNS[name].conllu: parsed.columns.get(name) for name in [*filled, "deprels"]}
    for column in range(DEPS):
        cells[column] = packed(found.get(COLUMN_NAMES[column]), heads.shape[0], kept)
        room += cells[column].longest
    try:
        for word in range(columns.shape[0]):
            row, first = &columns[word, 0], word if starts[word] == 1 else first
            reserve(&sink, row[DEPS] - copied + room)
            copied = _skip_empty_nodes(&sink, text, copied, row[0])
            for column in range(FORM + 1, HEAD):
                if row[column + 1] - row[column] == 2 and text[row[column]] == b"_":
                    put(&sink, text + copied, row[column] - copied)
                    put_cell(&sink, &cells[column], word)
                    copied = row[column] + 1
            put(&sink, text + copied, row[HEAD] - copied)
            put_number(&sink, 0 if heads[word] == word else heads[word] - first + 1)
            put_byte(&sink, b"\t")
            put_cell(&sink, &cells[DEPREL], word)
            put(&sink, b"\t_", 2)
            copied = row[MISC] - 1
            if sink.at - sink.start > BYTES_A_WRITE:
                write(drain(&sink))
        reserve(&sink, len(data) - copied + room)
        copied = _skip_empty_nodes(&sink, text, copied, len(data))
        write(drain(&sink) + data[copied:])
    finally:
        free(sink.start)


cdef inline int32_t _skip_empty_nodes(
    Sink* sink, const uint8_t* text, int32_t copied, int32_t end
) noexcept:
    # Among the lines between two words. Returns where the text that is yet to be copied starts.
    cdef int32_t line = copied, next_line, at
    while line < end:
        next_line = <const uint8_t*>memchr(text + line, b"\n", end - line) - text + 1
        at = line
        while b"0" <= text[at] <= b"9":
            at += 1
        if at > line and text[at] == b".":
            put(sink, text + copied, line - copied)
            copied = next_line
        line = next_line
    return copied
