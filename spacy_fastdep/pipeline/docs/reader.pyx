"""Docs to the engine's arrays. Whitespace tokens are left out, so they can change no arc."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy
from spacy.structs cimport TokenC
from spacy.tokens.doc cimport Doc

from ...text.spacing cimport BLANK_LINE, count_line_breaks, follow_word, open_text
from ...text.spelling cimport N_FEATURES, Speller, fd_prefetch
from ...text.wrapping cimport (
    Line, Wrapping, add_line, has_line_break, last_of_lead, line_end, no_lines
)

from collections import namedtuple

import numpy

from ...text.words import Words
from ...errors import UserError

# `positions` gives each word's token index, and Doc i has the words bounds[i]:bounds[i + 1].
# `orths` holds each word's key in spaCy, and `forms` the strings of those that no Doc spells.
DocWords = namedtuple("DocWords", "words positions bounds orths forms")

cdef enum:
    CACHE_SIZE = 1 << 17
    NOT_SPACE = -1
    AHEAD = 128
    POLL_INTERVAL = 1 << 14


cdef struct WordType:
    uint64_t orth
    int32_t line_breaks  # or NOT_SPACE
    int32_t features[N_FEATURES]


cdef class DocReader:
    """Looks each spelling up once, in a cache of fixed size.

    The cache is keyed by string hash and points into no Vocab, so it outlives memory zones
    and serves any Vocab. The GIL guards it.
    """

    cdef Speller speller
    cdef WordType* cache

    def __cinit__(self, dict word_rows not None, dict affix_rows not None):
        self.speller = Speller(word_rows, affix_rows)
        self.cache = <WordType*>calloc(CACHE_SIZE, sizeof(WordType))
        if self.cache == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.cache)

    def read(self, list docs not None):
        cdef Doc doc
        cdef Py_ssize_t n_tokens = 0
        for doc in docs:
            if doc is None:
                raise TypeError("expected a Doc, not None")
            n_tokens += doc.length
        if n_tokens >= 2**31 - 2**16:
            raise ValueError("a batch may hold at most 2 billion tokens")
        all_features = numpy.empty((n_tokens, N_FEATURES), numpy.int32)
        all_flags = numpy.empty(n_tokens, numpy.uint8)
        all_starts = numpy.empty(n_tokens, numpy.int8)
        all_positions = numpy.empty(n_tokens, numpy.int32)
        all_orths = numpy.empty(n_tokens, numpy.uint64)
        cdef uint64_t[::1] orths = all_orths
        cdef int32_t[:, ::1] features = all_features
        cdef uint8_t[::1] flags = all_flags
        cdef int8_t[::1] starts = all_starts
        cdef int32_t[::1] positions = all_positions
        cdef list bounds = [0]

        cdef const TokenC* token
        cdef const WordType* entry
        cdef int32_t n_words = 0, first_word, i, line_breaks
        cdef bint start_is_due, is_spaced
        for doc in docs:
            first_word, line_breaks, start_is_due, is_spaced = n_words, 0, False, False
            for i in range(doc.length):
                if i % POLL_INTERVAL == POLL_INTERVAL - 1:
                    PyErr_CheckSignals()
                if i % AHEAD == 0:
                    self._prefetch(&doc.c[i], min(doc.length - i, <int>AHEAD))
                token = &doc.c[i]
                entry = &self.cache[token.lex.orth % CACHE_SIZE]
                if entry.orth != token.lex.orth:
                    self._remember(token.lex.orth, doc.vocab.strings[token.lex.orth])
                start_is_due |= token.sent_start == 1
                if entry.line_breaks != NOT_SPACE:
                    line_breaks = min(line_breaks + entry.line_breaks, <int>BLANK_LINE)
                    is_spaced = True
                    continue
                memcpy(&features[n_words, 0], entry.features, sizeof(entry.features))
                if n_words == first_word:
                    open_text(&flags[n_words], &starts[n_words])
                else:
                    follow_word(
                        &flags[n_words], &starts[n_words], is_spaced, line_breaks,
                        1 if start_is_due else -(token.sent_start < 0),
                    )
                positions[n_words], orths[n_words] = i, entry.orth
                n_words += 1
                line_breaks, start_is_due, is_spaced = 0, False, token.spacy
            if first_word < n_words and has_line_break(&flags[0], first_word, n_words):
                _unwrap(doc, &positions[0], &flags[0], first_word, n_words)
            bounds.append(n_words)
        words = Words(all_features[:n_words], all_flags[:n_words], all_starts[:n_words])
        return DocWords(words, all_positions[:n_words], bounds, all_orths[:n_words], {})

    def spellings(self, list forms not None):
        """The features of words that are in no Doc."""
        all_features = numpy.empty((len(forms), N_FEATURES), numpy.int32)
        cdef int32_t[:, ::1] features = all_features
        for row, form in enumerate(forms):
            self.speller.spell(&features[row, 0], form)
        return all_features

    cdef inline void _prefetch(self, const TokenC* tokens, int count) noexcept:
        # A token, its lexeme and its entry are three misses in a row. Here many overlap.
        cdef int i
        for i in range(count):
            fd_prefetch(&tokens[i].sent_start)
            fd_prefetch(&self.cache[tokens[i].lex.orth % CACHE_SIZE])

    cdef int _remember(self, uint64_t orth, str text) except -1:
        cdef WordType entry
        cdef int column
        cdef bytes data
        entry.orth = orth
        entry.line_breaks = NOT_SPACE
        for column in range(N_FEATURES):
            entry.features[column] = 0
        if text.isspace():
            data = text.encode()
            entry.line_breaks = count_line_breaks(data, <const uint8_t*>data + len(data))
        else:
            self.speller.spell(entry.features, text)
        # Written whole and last, because another thread may have run during the calls above.
        self.cache[orth % CACHE_SIZE] = entry
        return 0


cdef int _unwrap(
    Doc doc, const int32_t* positions, uint8_t* flags, int32_t first, int32_t end
) except -1:
    cdef Wrapping state = no_lines()
    cdef int32_t stop
    cdef const TokenC* start
    cdef const TokenC* lead
    cdef const TokenC* last
    strings = doc.vocab.strings
    while first < end:
        stop = line_end(flags, first, end)
        start, last = &doc.c[positions[first]], &doc.c[positions[stop - 1]]
        lead = &doc.c[positions[last_of_lead(flags, first, stop)]]
        add_line(
            &state,
            Line(
                first,
                last.idx + last.lex.length - start.idx,
                lead.idx + lead.lex.length - start.idx,
                (<str>strings[start.lex.orth])[0],
                (<str>strings[lead.lex.orth])[lead.lex.length - 1],
                (<str>strings[last.lex.orth])[last.lex.length - 1],
            ),
            flags,
        )
        first = stop
    return 0


def read_tags(list docs not None, read, str source, dict rows not None):
    """The row of each word's "upos" or "xpos", or 0. `read` must be of these Docs."""
    cdef const int32_t[::1] positions = read.positions
    tags = numpy.zeros(positions.shape[0], numpy.uint16)
    cdef uint16_t[::1] view = tags
    cdef bint is_upos = source == "upos", has_tags
    cdef const TokenC* token
    cdef uint64_t tag
    cdef int32_t word, first, end
    cdef Doc doc
    for doc, first, end in zip(docs, read.bounds, read.bounds[1:]):
        has_tags = first == end
        for word in range(first, end):
            token = &doc.c[positions[word]]
            tag = <uint64_t>token.pos if is_upos else token.tag
            has_tags |= tag != 0
            view[word] = rows.get(tag, 0)
        if not has_tags:
            raise UserError(
                f"this fast_dep model reads {source.upper()} tags, and {doc[:8].text!r} has none: "
                "put a component that sets them before it, or give it tagged input"
            )
    return tags
