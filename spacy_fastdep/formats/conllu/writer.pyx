"""Parsed text as CoNLL-U, straight from its arrays. `docs/bulk.md` describes the output."""
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport free

from ..byte_sink cimport MAX_DIGITS, Sink, drain, put, put_byte, put_bytes, put_number, reserve
from ..whitespace cimport code_point, skip_space, space_size

cdef enum:
    # Beyond a row's own texts: its numbers, tabs and the keys in MISC.
    ROW_ROOM = 2 * MAX_DIGITS + 64
    # The longest escape of one byte of whitespace.
    ESCAPE_ROOM = 6
    BYTES_A_WRITE = 1 << 20


def write_conllu(parsed, write, list headers not None, bytes id_prefix not None, uint64_t number):
    """Calls `write` with one run of bytes after another.

    `headers` holds the comments that open each document. Sentences count on from `number`.
    """
    cdef bytes data = parsed.data, header, tag, relation
    cdef const uint8_t* text = data
    cdef const int32_t[:, ::1] spans = parsed.spans
    cdef const int8_t[::1] starts = parsed.parses.starts
    cdef const int32_t[::1] heads = parsed.parses.heads
    cdef const uint16_t[::1] classes = parsed.parses.tags, labels = parsed.parses.labels
    cdef list tags = [f"\t_\t{u or '_'}\t{x or '_'}\t_\t".encode() for u, x in parsed.tags]
    cdef list relations = [f"\t{name}\t_\t".encode() for name in parsed.relations]
    cdef Sink sink = Sink(NULL, NULL, NULL)
    cdef int32_t first = 0, end, word, start = 0, stop = 0, text_start = 0, text_end, before, after
    cdef bint ends_text
    cdef size_t size
    try:
        for document, header, text_end, end in zip(
            parsed.documents, headers, parsed.ends, parsed.bounds[1:]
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
                before = text_start if word == first else spans[word, 0]
                after = text_end if word == end - 1 else spans[word + 1, 0]
                if classes[word] >= len(tags) or labels[word] >= len(relations):
                    raise ValueError("a tag or a label has no name")
                tag, relation = tags[classes[word]], relations[labels[word]]
                reserve(&sink, ROW_ROOM + len(tag) + len(relation) + ESCAPE_ROOM * (after - before))
                put_number(&sink, word - start + 1)
                put_byte(&sink, b"\t")
                _put_words(&sink, text + spans[word, 0], text + spans[word, 1])
                put_bytes(&sink, tag)
                put_number(&sink, 0 if heads[word] == word else heads[word] - start + 1)
                put_bytes(&sink, relation)
                _put_spacing(
                    &sink, text + before, text + spans[word, 0], text + spans[word, 1],
                    text + after, ends_text and word == end - 1,
                )
                put(&sink, b"\n\n", 1 + (word == stop - 1))
                if sink.at - sink.start > BYTES_A_WRITE:
                    write(drain(&sink))
            first, text_start = end, text_end
        write(drain(&sink))
    finally:
        free(sink.start)


cdef inline void _put_words(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept:
    # With one space for each run of whitespace, which could otherwise end a column or a line.
    cdef uint8_t* out = sink.at
    cdef uint8_t byte
    while at < end:
        byte = at[0]
        if 32 < byte < 0xC2 or not space_size(at):
            at += 1
        else:
            byte, at = 32, skip_space(at, end)
        out[0] = byte
        out += 1
    sink.at = out


cdef inline void _put_spacing(
    Sink* sink,
    const uint8_t* before,
    const uint8_t* start,
    const uint8_t* end,
    const uint8_t* after,
    bint ends_text,
) noexcept:
    # The MISC column. One space follows a word unless it says otherwise, and none follows a text.
    cdef bint is_usual = after == end if ends_text else after == end + 1 and end[0] == 32
    if not is_usual and after == end:
        put(sink, b"SpaceAfter=No", 13)
    elif not is_usual:
        put(sink, b"SpacesAfter=", 12)
        _put_escaped(sink, end, after)
    if before < start:
        put(sink, <const char*>b"|SpacesBefore=" + is_usual, 14 - is_usual)
        _put_escaped(sink, before, start)
    elif is_usual:
        put_byte(sink, b"_")


cdef void _put_escaped(Sink* sink, const uint8_t* at, const uint8_t* end) noexcept:
    cdef int size
    cdef unsigned code
    while at < end:
        size = space_size(at)
        at += 1 if size == 0 else size
        if size == 0:
            # Text that a tokenizer has dropped.
            continue
        code = code_point(at - size, size)
        if code in (32, 9, 10, 13):
            put_byte(sink, b"\\")
            put_byte(sink, (<const char*>b"tn..r")[code - 9] if code < 32 else c"s")
        else:
            sink.at += snprintf(<char*>sink.at, ESCAPE_ROOM + 1, "\\u%04X", code)
