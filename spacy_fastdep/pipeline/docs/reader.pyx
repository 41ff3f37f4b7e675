"""Docs to the engine's arrays. Whitespace tokens are left out, so they can change no arc."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint64_t, uintptr_t
from libc.string cimport memchr, memcpy
from spacy.structs cimport TokenC
from spacy.tokens.doc cimport Doc

from ...runtime.text.compiler cimport fd_prefetch
from ...runtime.text.entries cimport HASHED_TYPE, Key, find, key_of, prefetch_entry, prefetch_slot
from ...runtime.text.lexicon cimport NOT_SPACE, Lexicon, Type
from ...runtime.text.spacing cimport BLANK_LINE, follow_word, open_text
from ...runtime.text.speller cimport N_FEATURES
from ...runtime.text.workspace cimport Workspace, borrow
from ...runtime.text.wrapping cimport (
    Line,
    Wrapping,
    add_line,
    count_characters,
    first_character,
    has_line_break,
    last_of_lead,
    line_end,
    no_lines,
)

from collections import namedtuple

import numpy

from ...errors import UserError
from ...runtime.text.lexicon import Types
from ...runtime.text.normalizer import normalized, wraps
from ...runtime.text.words import Words

# `positions` gives each word's token index, and Doc i has the words bounds[i]:bounds[i + 1].
DocWords = namedtuple("DocWords", "words positions bounds types")

cdef enum:
    # So many tokens are looked up together, so that their waits for memory overlap.
    RUN = 64
    POLL_INTERVAL = 1 << 14


def read_docs(list docs not None, Lexicon lexicon not None, bint unwraps=False):
    """Types are found by spaCy's string hashes, so they outlive memory zones and serve any Vocab.

    With `unwraps`, the line breaks that only wrap a script with no spaces are nothing.
    """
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
    all_types = numpy.empty(n_tokens, numpy.uintp)
    cdef uintptr_t[::1] types = all_types
    cdef int32_t[:, ::1] features = all_features
    cdef uint8_t[::1] flags = all_flags
    cdef int8_t[::1] starts = all_starts
    cdef int32_t[::1] positions = all_positions
    cdef list bounds = [0]

    cdef const TokenC* token
    cdef const Type* own
    cdef const Type** of_tokens
    cdef int32_t n_words = 0, first_word, i, line_breaks
    cdef bint start_is_due, is_spaced
    for doc in docs:
        first_word, line_breaks, start_is_due, is_spaced = n_words, 0, False, False
        # The tokens' types go where the words' will, which are never more.
        of_tokens = <const Type**>&types[n_words]
        _look_up(doc, of_tokens, lexicon, unwraps)
        for i in range(doc.length):
            token, own = &doc.c[i], of_tokens[i]
            start_is_due |= token.sent_start == 1
            if own.line_breaks != NOT_SPACE:
                line_breaks = min(line_breaks + own.line_breaks, <int>BLANK_LINE)
                is_spaced |= own.size > 0 or token.spacy
                continue
            memcpy(&features[n_words, 0], own.features, sizeof(own.features))
            if n_words == first_word:
                open_text(&flags[n_words], &starts[n_words])
            else:
                follow_word(
                    &flags[n_words], &starts[n_words], is_spaced, line_breaks,
                    1 if start_is_due else -(token.sent_start < 0),
                )
            positions[n_words], types[n_words] = i, <uintptr_t>own
            n_words += 1
            line_breaks, start_is_due, is_spaced = 0, False, token.spacy
        if first_word < n_words and has_line_break(&flags[0], first_word, n_words):
            _unwrap(doc, &positions[0], <const Type**>&types[0], &flags[0], first_word, n_words)
        bounds.append(n_words)
    words = Words(all_features[:n_words], all_flags[:n_words], all_starts[:n_words])
    return DocWords(words, all_positions[:n_words], bounds, Types(lexicon, all_types[:n_words]))


cdef int _look_up(Doc doc, const Type** types, Lexicon lexicon, bint unwraps) except -1:
    cdef Key[RUN] keys
    cdef const uint8_t* orth
    cdef const Type* own
    cdef int32_t run, first, i, count
    cdef bint has_breaks = False
    cdef bytes data
    cdef Workspace space = borrow()
    with space:
        for run in range((doc.length + RUN - 1) // RUN):
            first, count = run * RUN, min(doc.length - run * RUN, <int>RUN)
            if first % POLL_INTERVAL == POLL_INTERVAL - RUN:
                PyErr_CheckSignals()
            for i in range(count):
                fd_prefetch(&doc.c[first + i].sent_start)
                orth = <const uint8_t*>&doc.c[first + i].lex.orth
                keys[i] = key_of(orth, sizeof(uint64_t), HASHED_TYPE, orth + sizeof(uint64_t))
                prefetch_slot(&lexicon.entries, &keys[i])
            for i in range(count):
                prefetch_entry(&lexicon.entries, &keys[i])
            for i in range(count):
                own = <const Type*>find(&lexicon.entries, &keys[i])
                if own == NULL:
                    text = doc.vocab.strings[doc.c[first + i].lex.orth]
                    data = text.encode("utf-8", "surrogatepass")
                    own = lexicon.add_type(&keys[i], data, len(data), space)
                types[first + i] = own
                has_breaks |= unwraps and memchr(own.text, 10, own.size) != NULL
        if has_breaks:
            for i, text in _unwrapped_tokens(doc).items():
                types[i] = lexicon.type_of_string(text, space)
    return 0


def _unwrapped_tokens(doc):
    """The tokens that hold a wrap, and their text without it."""
    data, done, n_characters, dropped = doc.text.encode("utf-8", "surrogatepass"), 0, 0, set()
    for start, end in wraps(data):
        n_characters += len(data[done:start].decode("utf-8", "surrogatepass"))
        dropped.update(range(n_characters, n_characters + end - start))
        done, n_characters = end, n_characters + end - start
    offsets = doc.to_array("IDX").astype("int64")
    return {
        i: "".join([one for at, one in enumerate(doc[i].text, doc[i].idx) if at not in dropped])
        for i in set((offsets.searchsorted(list(dropped), "right") - 1).tolist())
    }


cdef int _unwrap(
    Doc doc, const int32_t* positions, const Type** types, uint8_t* flags, int32_t first,
    int32_t end,
) except -1:
    # Lines are measured in the normal text, as they are where there is no Doc.
    cdef Wrapping state = no_lines()
    cdef int32_t stop, lead, word, width, lead_width
    while first < end:
        stop = line_end(flags, first, end)
        lead, width, lead_width = last_of_lead(flags, first, stop), 0, 0
        for word in range(first, stop):
            if word > first:
                width += _gap(doc, positions[word - 1], positions[word])
            width += count_characters(types[word].text, types[word].text + types[word].size)
            if word == lead:
                lead_width = width
        add_line(
            &state,
            Line(
                first, width, lead_width, first_character(types[first].text),
                _last_byte(types[lead]), _last_byte(types[stop - 1]),
            ),
            flags,
        )
        first = stop
    return 0


cdef int32_t _gap(Doc doc, int32_t left, int32_t right) except -1:
    cdef int32_t i, width = doc.c[left].spacy
    for i in range(left + 1, right):
        width += len(normalized(doc[i].text)) + doc.c[i].spacy
    return width


cdef inline uint8_t _last_byte(const Type* own) noexcept:
    return own.text[own.size - 1]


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
