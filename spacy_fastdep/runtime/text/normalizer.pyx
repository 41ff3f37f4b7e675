"""Text in the one spelling that every stage reads, and the way back to the user's own.

A segment is a character and its marks. Python normalises each distinct segment once, and the
lexicon's `entries` remember the result. They may be NULL.
"""
from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ...formats.byte_sink cimport Sink, append, out_of_memory, reserve, size_of
from ...formats.whitespace cimport space_size
from .characters cimport (
    HAS_NORMAL_FORM, HAS_PLAIN_FORM, INVISIBLE, MARK, is_ascii, read_character, step_back
)
from .entries cimport SEGMENT, SLACK, Entries, Entry, Key, find, key_of, new_entry, publish
from .unspaced_lines cimport Wrap, find_wraps
from .workspace cimport Workspace, borrow

from .unicode_rules import normal_form, plain_form

cdef enum:
    # A longer run of marks is normalised in parts, as in Unicode's stream-safe format.
    MAX_MARKS = 30


# The bytes of its normal form follow it, and then those of its plain form.
cdef struct Segment:
    Entry entry
    int32_t normal_size, plain_size


cdef struct Editor:
    const uint8_t* data
    int32_t done  # the source before this is in `text`
    Sink* text
    Sink* edits


def normalized(str text not None):
    """The text in NFC, without ligatures, half-width forms or invisible characters."""
    if text.isascii():
        return text
    cdef bytes data = text.encode("utf-8", "surrogatepass")
    cdef int32_t size = len(data)
    cdef Workspace space = borrow()
    cdef Normal normal
    with space:
        normalize(&normal, Texts(data, &size, 1), False, NULL, space)
        return normal.texts.data[:normal.texts.ends[0]].decode("utf-8", "surrogatepass")


def plain_text(str text not None):
    """The plain forms of a normalised text's segments."""
    cdef bytes data = text.encode("utf-8", "surrogatepass")
    cdef Workspace space = borrow()
    cdef Sink* sink
    with space:
        sink = space.sink()
        put_plain(sink, data, <const uint8_t*>data + len(data), NULL, space)
        return sink.start[:size_of(sink)].decode("utf-8", "surrogatepass")


def wraps(bytes data not None):
    """The first byte and the end of each line break that only wraps a script with no spaces."""
    cdef Workspace space = borrow()
    cdef Sink* sink
    with space:
        sink = space.sink()
        find_wraps(sink, data, 0, len(data))
        found = <const Wrap*>sink.start
        return [(found[i].start, found[i].end) for i in range(size_of(sink) // sizeof(Wrap))]


def without_wraps(str text not None):
    if "\n" not in text:
        return text
    data = text.encode()
    edges = [0, *[edge for wrap in wraps(data) for edge in wrap], len(data)]
    return b"".join([data[start:end] for start, end in zip(edges[::2], edges[1::2])]).decode()


cdef int normalize(
    Normal* normal, Texts source, bint unwraps, Entries* entries, Workspace space
) except -1 nogil:
    # Text that needs no edit is not copied.
    cdef int32_t number, start, size = text_start(&source, source.count)
    normal[0] = Normal(source, source, NULL, NULL)
    if is_ascii(source.data, size):
        return 0
    cdef Editor editor = Editor(source.data, 0, space.sink(), space.sink())
    cdef int32_t* ends = <int32_t*>space.take(source.count * sizeof(int32_t))
    cdef Sink* found = space.sink()
    cdef const Wrap* wrap
    for number in range(source.count):
        start, found.at = text_start(&source, number), found.start
        if unwraps:
            find_wraps(found, source.data, start, source.ends[number])
        wrap = <const Wrap*>found.start
        while wrap < <const Wrap*>found.at:
            _edit_segments(&editor, start, wrap.start, entries, space)
            _edit(&editor, wrap.start, wrap.end, b"", 0, True)
            start, wrap = wrap.end, wrap + 1
        _edit_segments(&editor, start, source.ends[number], entries, space)
        ends[number] = size_of(editor.text) + source.ends[number] - editor.done
    if size_of(editor.edits):
        append(editor.text, source.data + editor.done, size - editor.done)
        reserve(editor.text, SLACK)
        memset(editor.text.at, 0, SLACK)
        normal.texts = Texts(editor.text.start, ends, source.count)
        normal.edits, normal.edits_end = <Edit*>editor.edits.start, <Edit*>editor.edits.at
    return 0


cdef int _edit_segments(
    Editor* editor, int32_t first, int32_t stop, Entries* entries, Workspace space
) except -1 nogil:
    cdef const uint8_t* data = editor.data
    cdef const uint8_t* at = data + first
    cdef const uint8_t* end = data + stop
    cdef const uint8_t* unused = at  # nothing from here on is in a segment yet
    cdef const uint8_t* start
    cdef const Segment* segment
    cdef uint32_t flags
    cdef uint64_t eight
    cdef int n_taken = space.n_taken
    while at < end:
        while end - at >= 8:
            memcpy(&eight, at, 8)
            if eight & 0x8080808080808080ULL:
                break
            at += 8
        while at < end and at[0] < 128:
            at += 1
        if at == end:
            break
        start, flags = at, read_character(&at, end).flags
        if flags & INVISIBLE:
            _edit(editor, start - data, at - data, b"", 0, False)
            unused = at
        elif flags & (MARK | HAS_NORMAL_FORM):
            if flags & MARK and start > unused and not space_size(step_back(start, unused)):
                start = step_back(start, unused)
            at = unused = _end_of_marks(at, end)
            segment = _segment(start, at, entries, space)
            if segment.normal_size:
                _edit(editor, start - data, at - data, segment + 1, segment.normal_size, False)
            space.n_taken = n_taken
    return 0


cdef int _edit(
    Editor* editor, int32_t start, int32_t end, const void* text, size_t size, bint is_wrap
) except -1 nogil:
    append(editor.text, editor.data + editor.done, start - editor.done)
    cdef size_t at = size_of(editor.text)
    if at + size > INT32_MAX // 2:
        out_of_memory()
    cdef Edit edit = Edit(start, end, at, at + size, is_wrap)
    append(editor.text, text, size)
    append(editor.edits, &edit, sizeof(Edit))
    editor.done = end
    return 0


cdef const uint8_t* _end_of_marks(const uint8_t* at, const uint8_t* end) except NULL nogil:
    cdef const uint8_t* after = at
    cdef int _
    for _ in range(MAX_MARKS):
        if at == end or read_character(&after, end).flags & (MARK | INVISIBLE) != MARK:
            break
        at = after
    return at


cdef const Segment* _segment(
    const uint8_t* start, const uint8_t* end, Entries* entries, Workspace space
) except NULL nogil:
    cdef Key key = key_of(start, end - start, SEGMENT, end)
    cdef const Entry* known = find(entries, &key) if entries else NULL
    return <const Segment*>known if known else _new_segment(&key, entries, space)


cdef const Segment* _new_segment(
    const Key* key, Entries* entries, Workspace space
) except NULL with gil:
    # One that is normal already has a `normal_size` of 0.
    text = key.text[:key.size].decode("utf-8", "replace")
    cdef bytes normal = b"" if normal_form(text) == text else normal_form(text).encode()
    cdef bytes both = normal + plain_form(text).encode()
    cdef size_t size = sizeof(Segment) + len(both)
    cdef Segment* segment = <Segment*>(
        new_entry(entries, &space.slab, key, size) if entries else space.take(size)
    )
    segment.normal_size, segment.plain_size = len(normal), len(both) - len(normal)
    memcpy(segment + 1, <const char*>both, len(both))
    if entries:
        publish(entries, &segment.entry)
    return segment


cdef int put_plain(
    Sink* sink, const uint8_t* at, const uint8_t* end, Entries* entries, Workspace space
) except -1 nogil:
    cdef const uint8_t* start
    cdef const uint8_t* marks
    cdef const Segment* segment
    cdef uint32_t flags
    cdef int n_taken = space.n_taken
    while at < end:
        start, flags = at, read_character(&at, end).flags
        marks, at = at, _end_of_marks(at, end)
        if at == marks and not flags & HAS_PLAIN_FORM:
            append(sink, start, at - start)
            continue
        segment = _segment(start, at, entries, space)
        append(sink, <const uint8_t*>(segment + 1) + segment.normal_size, segment.plain_size)
        space.n_taken = n_taken
    return 0


cdef void restore(const Normal* normal, int32_t* spans, const int32_t* bounds) noexcept nogil:
    # Moves spans from the normal text to the user's. None may start or end inside an edit. A word
    # takes in the invisible characters that it touches, and the earlier word has the first claim.
    cdef const Edit* edit = normal.edits
    cdef const Edit* last = normal.edits_end
    cdef int32_t number, start, end, limit, shift, previous_start
    cdef int32_t* span
    for number in range(normal.source.count if edit else 0):
        limit, previous_start = normal.source.ends[number], -1
        shift = text_start(&normal.source, number) - text_start(&normal.texts, number)
        span = spans + 2 * <size_t>bounds[number]
        while span < spans + 2 * <size_t>bounds[number + 1]:
            start, end = span[0], span[1]
            if start == previous_start:
                # The words of French "du" share a span.
                span[0], span[1] = (span - 2)[0], (span - 2)[1]
                span += 2
                continue
            while edit < last and edit.end <= start and (edit.start < start or edit.is_wrap):
                shift, edit = edit.source_end - edit.end, edit + 1
            span[0] = start + shift
            while edit < last and edit.source_start < limit and edit.end <= end:
                if edit.is_wrap and edit.end == end:
                    break
                shift, edit = edit.source_end - edit.end, edit + 1
            span[1] = end + shift
            span, previous_start = span + 2, start
        while edit < last and edit.source_start < limit:
            edit += 1
