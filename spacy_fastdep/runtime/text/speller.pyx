"""A word's rows in a model's tables, by the rules of spelling.py."""
cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from ...formats.byte_sink cimport Sink, append, size_of
from .characters cimport (
    EMOJI, LOWER, UNCHANGED, Spelling, character, is_ascii, put_cased, read_character, read_code,
    step_back,
)
from .compiler cimport fd_prefetch
from .entries cimport Entries, key_of
from .normalizer cimport put_plain
from .workspace cimport Workspace, borrow

import numpy

from .normalizer import normalized

cdef enum:
    MAX_SHAPE = 6
    FIRST_SYLLABLE = 0xAC00
    LAST_SYLLABLE = 0xD7A3


@cython.final
cdef class Speller:
    """Gives a word its row of `Words.features`. Threads may share it.

    A quote's own shape, or a key `by_script`, that the model lacks gives way to the plain one,
    which is all that some saved models have.
    """

    def __cinit__(self, dict word_rows not None, dict affix_rows not None):
        self.memory = []
        self.words, self.affixes = self._index(word_rows, False), self._index(affix_rows, True)

    cdef Rows _index(self, dict rows, bint is_marked) except *:
        # An affix's first character says what kind it is.
        bits = (len(rows) * 3 // 2 + 1).bit_length()
        cdef uint64_t[:, ::1] memory = numpy.zeros((1 << bits, 2), "uint64")
        cdef Rows index = Rows(<Slot*>&memory[0, 0], 64 - bits)
        cdef const uint8_t* text
        cdef uint64_t hashed
        cdef bytes data
        self.memory.append(memory)
        for key, row in rows.items():
            text = data = (<str?>key).encode("utf-8", "surrogatepass")
            if data and row:
                hashed = _hash(text[0] if is_marked else 0, text + is_marked, text + len(data))
                _slot(&index, hashed)[0] = Slot(hashed, row)
        return index

    def features(self, str text not None):
        cdef int32_t[N_FEATURES] features
        cdef bytes data = (normalized(text) or text).encode("utf-8", "surrogatepass")
        cdef Workspace space = borrow()
        with space:
            self.spell(features, data, len(data), NULL, space)
        return features

    def affix_table(self, tuple keys not None):
        """The rows of each key's affixes, or 0."""
        table = numpy.empty((len(keys), N_FEATURES - FIRST_AFFIX), "int32")
        cdef int32_t[:, ::1] rows = table
        cdef Py_ssize_t word
        cdef bytes data
        for word in range(len(keys)):
            data = (<str?>keys[word]).encode("utf-8", "surrogatepass")
            _set_affixes(&self.affixes, &rows[word, 0], data, <const uint8_t*>data + len(data))
        return table

    cdef int spell(
        self, int32_t* features, const uint8_t* text, int32_t size, Entries* entries,
        Workspace space,
    ) except -1 nogil:
        # The text is normalised.
        cdef int n_taken = space.n_taken
        cdef const uint8_t* at
        cdef Sink* sink
        cdef int32_t quote = 0
        if not is_ascii(text, size):
            at = text
            if read_code(&at, text + size) in (0xAB, 0xBB, 0x201C, 0x201D) and at == text + size:
                quote = _row(&self.affixes, c"#", text, at)
            sink = space.sink()
            put_plain(sink, text, text + size, entries, space)
            if size_of(sink):
                text, size = sink.start, size_of(sink)
            at = text
            if read_character(&at, text + size).flags & EMOJI:
                text, size = b":)", 2
        if size == 2 and text[0] == text[1] and text[0] in b"`'":
            text, size = b'"', 1
        elif size == 1 and text[0] == c"`":
            text = b"'"
        sink = space.sink()
        _put_key(sink, text, size)
        cdef uint64_t hashed = _hash(0, sink.start, sink.at)
        fd_prefetch(self.words.slots + (hashed >> self.words.shift))
        features[SHAPE] = quote or _shape_row(&self.affixes, text, text + size, True)
        if not features[SHAPE]:
            features[SHAPE] = _shape_row(&self.affixes, text, text + size, False)
        _set_affixes(&self.affixes, features + <int>FIRST_AFFIX, sink.start, sink.at)
        features[WORD] = _slot(&self.words, hashed).row
        space.n_taken = n_taken
        return 0


cdef inline uint64_t _hash(int mark, const uint8_t* text, const uint8_t* end) noexcept nogil:
    # Affixes are so short that a call to memcpy would take longer than this.
    cdef uint64_t packed = 0
    cdef Py_ssize_t i
    if end - text > 8:
        return key_of(text, end - text, mark, end).hashed
    for i in range(end - text):
        packed = packed << 8 | text[i]
    return key_of(<uint8_t*>&packed, 8, mark, <uint8_t*>(&packed + 1)).hashed + (end - text)


cdef inline Slot* _slot(const Rows* rows, uint64_t hashed) noexcept nogil:
    # That of the key, or else an empty one, whose row is 0.
    cdef uint64_t at = hashed >> rows.shift
    while rows.slots[at].row and rows.slots[at].hashed != hashed:
        at = (at + 1) & (~0ULL >> rows.shift)
    return rows.slots + at


cdef inline int32_t _row(
    const Rows* rows, int mark, const uint8_t* text, const uint8_t* end
) noexcept nogil:
    return _slot(rows, _hash(mark, text, end)).row


cdef inline bint _starts_with(const Sink* sink, const char* prefix, size_t size) noexcept nogil:
    return size_of(sink) >= size and not memcmp(sink.start, prefix, size)


cdef int _put_key(Sink* sink, const uint8_t* text, int32_t size) except -1 nogil:
    cdef size_t i
    if is_ascii(text, size):
        append(sink, text, size)
    else:
        put_cased(sink, text, text + size, LOWER)
    cdef uint8_t* key = sink.start
    for i in range(size_of(sink)):
        key[i] += 32 * (c"A" <= key[i] <= c"Z")
        key[i] = c"0" if c"0" <= key[i] <= c"9" else key[i]
    if (
        _starts_with(sink, b"http://", 7)
        or _starts_with(sink, b"https://", 8)
        or _starts_with(sink, b"www.", 4)
    ):
        sink.at = sink.start
        append(sink, b"http://", 7)
    return 0


cdef int32_t _shape_row(
    const Rows* rows, const uint8_t* at, const uint8_t* end, bint by_script
) except -1 nogil:
    cdef uint8_t[4 * MAX_SHAPE] shape
    cdef const Spelling* spelled
    cdef uint32_t kind, last = -1, before_last = -1
    cdef int size = 0, length = 0
    while at < end and length < MAX_SHAPE:
        kind = read_character(&at, end).shape
        if kind in (c"h", c"k", c"c") and not by_script:
            kind = c"a"
        if kind != last or kind != before_last:
            spelled = &character(kind).cased[<int>UNCHANGED]
            memcpy(shape + size, spelled.text, 4)
            size, length = size + spelled.size, length + 1
        before_last, last = last, kind
    return _row(rows, c"#", shape, shape + size)


cdef int _set_affixes(
    const Rows* rows, int32_t* found, const uint8_t* key, const uint8_t* end
) except -1 nogil:
    # Where the key's first characters end, and where its last ones start.
    cdef const uint8_t* heads[5]
    cdef const uint8_t* tails[5]
    cdef int i, length = 0
    heads[0], heads[1], tails[0] = key, key, end
    while length < 4 and heads[length] < end and tails[length] > key:
        heads[length + 1], tails[length + 1] = heads[length], step_back(tails[length], key)
        length += 1
        read_code(&heads[length], end)
    memset(found, 0, (N_FEATURES - FIRST_AFFIX) * sizeof(int32_t))
    found[0] = _row(rows, c"<", key, heads[1])
    if length >= 3:
        found[1] = _row(rows, c"<", key, heads[3])
    for i in range(1, length + 1):
        found[1 + i] = _row(rows, c">", tails[i], end)
    cdef uint32_t syllable = read_code(&tails[1], end) if length else 0
    if not FIRST_SYLLABLE <= syllable <= LAST_SYLLABLE:
        return 0
    found[1] = (_row(rows, c"{", key, heads[2]) or found[1]) if length >= 2 else 0
    # Its final consonant, or else its vowel.
    syllable -= FIRST_SYLLABLE
    syllable = 0x11A7 + syllable % 28 if syllable % 28 else 0x1161 + syllable // 28 % 21
    cdef const Spelling* letter = &character(syllable).cased[<int>UNCHANGED]
    found[5] = _row(rows, c"}", letter.text, &letter.text[letter.size]) or found[5]
    return 0
