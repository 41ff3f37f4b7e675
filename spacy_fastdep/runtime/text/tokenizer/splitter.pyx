"""The tokenizer's steps in order, from the user's text to its words and their types."""
cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ....formats.whitespace cimport find_space, skip_space
from ..compiler cimport fd_lowest_bit
from ..entries cimport (
    EXPANSION, Entry, Key, find, key_of, new_entry, prefetch_entry, prefetch_slot, publish
)
from ..lexicon cimport type_of
from ..normalizer cimport Edit, normalize, restore, text_start
from ..spacing cimport BLANK_LINE, count_line_breaks
from ..workspace cimport borrow
from .declarations cimport (
    CUT_TOKEN, JOINABLE, KEEP, MAX_KEYS, Cluster, fd_decide_gaps, fd_expansion_keys,
    fd_find_open_gaps, fd_join_keys, fd_read_clusters, fd_score,
)
from .native cimport NativeTokenizer, check_texts, context_of, room_for_clusters

import numpy

from ....annotations import Column
from .tokens import Tokens

cdef enum:
    # In bytes. The cuts of a longer chunk are not kept.
    MAX_KEPT = 32
    # So many chunks are looked up together, so that their waits for memory overlap.
    RUN = 32


# Text between spaces. Bit i of each mask is for its byte i, and its words' types follow it.
cdef struct Chunk:
    Entry entry
    uint32_t word_ends, token_starts


# A token that has a rule. The types of its words follow it, if the rule fits it.
cdef struct Expanded:
    Entry entry
    uint64_t n_words


@cython.final
cdef class Splitter:
    """Threads may share it. With no arguments, it only splits at whitespace.

    `special_cases(data, ends, lexicon)` takes the place of `cut`, and also gives which words are
    from a special case.
    """

    def __cinit__(self, NativeTokenizer native=None, rules=(), special_cases=None):
        self.native, self.rules, self.special_cases = native, rules, special_cases
        if native is not None:
            self.model = &native.model
            self.joins = any([self.model.pairs[pair] & JOINABLE for pair in range(256)])
            self.expands, self.unwraps = bool(rules), self.model.matches_words

    def split(self, const uint8_t[::1] data not None, ends, Lexicon lexicon not None):
        """The `Tokens` of texts that lie end to end in UTF-8."""
        cdef const int32_t[::1] own_ends = numpy.array(ends, "int32")
        check_texts(data, own_ends)
        cdef Texts texts = Texts(&data[0], &own_ends[0], own_ends.shape[0])
        cdef Workspace space = borrow()
        cdef Normal normal
        cdef Cuts cuts
        with space:
            with nogil:
                self.read(&cuts, &normal, texts, lexicon, space)
                restore(&normal, cuts.spans, cuts.bounds)
            return _tokens(&cuts, texts.count)

    def cut(self, const uint8_t[::1] data not None, ends, Lexicon lexicon not None):
        """As `split`, for normalised text, and without special cases or expansions."""
        cdef const int32_t[::1] own_ends = numpy.array(ends, "int32")
        check_texts(data, own_ends)
        cdef Texts texts = Texts(&data[0], &own_ends[0], own_ends.shape[0])
        cdef Workspace space = borrow()
        cdef Cuts cuts
        with space:
            with nogil:
                _cut(self, &cuts, &texts, lexicon, space)
            return _tokens(&cuts, texts.count)

    cdef int read(
        self, Cuts* cuts, Normal* normal, Texts source, Lexicon lexicon, Workspace space
    ) except -1 nogil:
        # The spans are in the normal text.
        normalize(normal, source, self.unwraps, &lexicon.entries, space)
        if self.special_cases is None:
            _cut(self, cuts, &normal.texts, lexicon, space)
        else:
            _cut_with_cases(self, cuts, &normal.texts, lexicon, space)
        if normal.edits and _mark_cuts_in_edits(cuts, normal):
            _join(cuts, &normal.texts, lexicon, space)
        if self.expands:
            _expand(self, cuts, &normal.texts, lexicon, space)
        return 0


cdef object _tokens(const Cuts* cuts, int32_t n_texts):
    cdef int32_t word, count = cuts.count
    all_spans, all_starts = numpy.empty((count, 2), "int32"), numpy.empty(count, "uint8")
    cdef int32_t[:, ::1] spans = all_spans
    cdef uint8_t[::1] starts = all_starts
    cdef const Type* own
    memcpy(&spans[0, 0], cuts.spans, 2 * <size_t>count * sizeof(int32_t))
    forms, values = None, {"": 0}
    for word in range(count):
        starts[word], own = cuts.marks[word] & STARTS_TOKEN, cuts.types[word]
        if cuts.marks[word] & IS_UNSPELLED:
            forms = numpy.zeros(count, "int32") if forms is None else forms
            forms[word] = values.setdefault(own.text[:own.size].decode(), len(values))
    forms = None if forms is None else Column(forms, list(values))
    bounds = [cuts.bounds[word] for word in range(n_texts + 1)]
    return Tokens(all_spans, all_starts.view(bool), bounds, forms)


cdef int _make_room(Cuts* cuts, size_t n_words, int32_t n_texts, Workspace space) except -1 nogil:
    cuts.spans = <int32_t*>space.take(2 * n_words * sizeof(int32_t))
    cuts.marks = <uint8_t*>space.take(n_words)
    cuts.types = <const Type**>space.take(n_words * sizeof(Type*))
    cuts.bounds = <int32_t*>space.take((<size_t>n_texts + 1) * sizeof(int32_t))
    cuts.count = cuts.bounds[0] = 0
    return 0


cdef inline void _add(
    Cuts* cuts, int32_t start, int32_t end, uint8_t marks, const Type* own
) noexcept nogil:
    cdef size_t word = cuts.count
    cuts.spans[2 * word], cuts.spans[2 * word + 1] = start, end
    cuts.types[word], cuts.count = own, word + 1
    cuts.marks[word] = marks


cdef inline const uint8_t* _chunk_end(const uint8_t* at, const uint8_t* end) noexcept nogil:
    # Most chunks are ASCII and end at a space, which eight bytes at a time finds with one branch.
    cdef uint64_t eight, ones = 0x0101010101010101ULL
    while end - at >= 8:
        memcpy(&eight, at, 8)
        eight = ((eight - 33 * ones) | eight) & 128 * ones
        if eight:
            at += fd_lowest_bit(eight) // 8
            if at[0] == 32:
                return at
            break
        at += 8
    return find_space(at, end)


cdef int _cut(
    Splitter splitter, Cuts* cuts, const Texts* texts, Lexicon lexicon, Workspace space
) except -1 nogil:
    cdef const uint8_t* data_end = texts.data + text_start(texts, texts.count)
    cdef const uint8_t* at = texts.data
    cdef const uint8_t* end
    cdef const uint8_t* stop
    cdef const uint8_t* previous_end
    cdef Key[RUN] keys
    cdef int32_t number, count, context = 0
    # No word is shorter than a byte, and the pages that stay unused cost nothing.
    _make_room(cuts, data_end - texts.data, texts.count, space)
    for number in range(texts.count):
        end, stop = texts.data + texts.ends[number], NULL
        at = skip_space(at, end)
        while at < end:
            count = 0
            while at < end and count < RUN:
                previous_end, stop = stop, _chunk_end(at, end)
                if splitter.model:
                    context = context_of(splitter.model, previous_end, at, stop, end)
                keys[count] = key_of(at, stop - at, context, data_end)
                prefetch_slot(&lexicon.entries, &keys[count])
                at, count = skip_space(stop, end), count + 1
            _add_chunks(splitter.model, cuts, texts.data, keys, count, lexicon, space)
        cuts.bounds[number + 1] = cuts.count
    if splitter.joins and _mark_joins(splitter.model, cuts, texts):
        _join(cuts, texts, lexicon, space)
    return 0


cdef inline int _add_chunks(
    const TokenizerModel* model, Cuts* cuts, const uint8_t* data, const Key* keys, int count,
    Lexicon lexicon, Workspace space,
) except -1 nogil:
    cdef const Chunk* chunk
    cdef const Type** types
    cdef uint32_t word_ends
    cdef int32_t i, offset, start, end
    cdef Cuts own = cuts[0]  # a copy, which can stay in registers
    for i in range(count):
        prefetch_entry(&lexicon.entries, &keys[i])
    for i in range(count):
        chunk = <const Chunk*>find(&lexicon.entries, &keys[i]) if model else NULL
        offset = keys[i].text - data
        if chunk == NULL:
            cuts.count = own.count
            _add_new_chunk(model, cuts, offset, &keys[i], lexicon, space)
            own.count = cuts.count
            continue
        word_ends, types, start = chunk.word_ends, <const Type**>(chunk + 1), 0
        while word_ends:
            end, word_ends = fd_lowest_bit(word_ends) + 1, word_ends & (word_ends - 1)
            _add(&own, offset + start, offset + end, chunk.token_starts >> start & 1, types[0])
            start, types = end, types + 1
    cuts.count = own.count
    return 0


cdef int _add_new_chunk(
    const TokenizerModel* model, Cuts* cuts, int32_t offset, const Key* key, Lexicon lexicon,
    Workspace space,
) except -1 nogil:
    cdef const uint8_t* end = key.text + key.size
    cdef int32_t i, start = 0, stop, first = cuts.count
    cdef uint8_t marks = STARTS_TOKEN
    cdef const Type* own
    if model == NULL:
        own = type_of(lexicon, key.text, key.size, end, space)
        _add(cuts, offset, offset + key.size, marks, own)
        return 0
    cdef Cluster* clusters = room_for_clusters(space, key.size)
    cdef int32_t n_clusters = fd_read_clusters(model, key.text, key.size, clusters)
    fd_find_open_gaps(model, key.text, clusters, n_clusters)
    fd_decide_gaps(model, clusters, n_clusters, key.kind)
    for i in range(1, n_clusters + 1):
        if clusters[i].verdict != KEEP:
            stop = clusters[i].offset
            own = type_of(lexicon, key.text + start, stop - start, end, space)
            _add(cuts, offset + start, offset + stop, marks, own)
            start, marks = stop, clusters[i].verdict == CUT_TOKEN
    space.n_taken -= 1
    if key.size > MAX_KEPT:
        return 0
    cdef size_t size = (cuts.count - first) * sizeof(Type*)
    cdef Chunk* chunk = <Chunk*>new_entry(&lexicon.entries, &space.slab, key, sizeof(Chunk) + size)
    chunk.word_ends = chunk.token_starts = 0
    for i in range(first, cuts.count):
        chunk.token_starts |= <uint32_t>cuts.marks[i] << (cuts.spans[2 * <size_t>i] - offset)
        chunk.word_ends |= 1u << (cuts.spans[2 * <size_t>i + 1] - offset - 1)
    memcpy(chunk + 1, cuts.types + first, size)
    publish(&lexicon.entries, &chunk.entry)
    return 0


cdef int _cut_with_cases(
    Splitter splitter, Cuts* cuts, const Texts* texts, Lexicon lexicon, Workspace space
) except -1 with gil:
    cdef int32_t word, start, end, size = text_start(texts, texts.count)
    ends = [texts.ends[word] for word in range(texts.count)]
    tokens, is_special = splitter.special_cases(texts.data[:size], ends, lexicon)
    cdef const int32_t[:, ::1] spans = tokens.spans
    cdef const uint8_t[::1] marks = (
        tokens.token_starts * numpy.uint8(STARTS_TOKEN) | is_special * numpy.uint8(IS_SPECIAL)
    )
    _make_room(cuts, spans.shape[0], texts.count, space)
    for word in range(texts.count):
        cuts.bounds[word + 1] = tokens.bounds[word + 1]
    with nogil:
        for word in range(spans.shape[0]):
            start, end = spans[word, 0], spans[word, 1]
            _add(
                cuts, start, end, marks[word],
                type_of(lexicon, texts.data + start, end - start, texts.data + size, space),
            )
    return 0


cdef bint _mark_joins(const TokenizerModel* model, Cuts* cuts, const Texts* texts) noexcept nogil:
    # As in French "20 000".
    cdef uint32_t[MAX_KEYS] keys
    cdef int32_t[2] scores
    cdef const int32_t* spans
    cdef int32_t number, first, count, n_keys
    cdef Py_ssize_t word
    cdef bint has_any = False
    for number in range(texts.count):
        first, count = cuts.bounds[number], cuts.bounds[number + 1] - cuts.bounds[number]
        spans = cuts.spans + 2 * <size_t>first
        for word in range(1, count):
            n_keys = fd_join_keys(model, texts.data, spans, count, word, keys)
            if n_keys and BLANK_LINE > count_line_breaks(
                texts.data + spans[2 * word - 1], texts.data + spans[2 * word]
            ):
                fd_score(model, keys, n_keys, scores)
                cuts.marks[first + word] |= JOINS_PREVIOUS * (scores[0] > 0)
                has_any |= scores[0] > 0
    return has_any


cdef bint _mark_cuts_in_edits(Cuts* cuts, const Normal* normal) noexcept nogil:
    # The user's text has no place for a cut between the letters of a ligature.
    cdef const Edit* edit = normal.edits
    cdef int32_t word, start
    cdef bint has_any = False
    for word in range(cuts.count):
        start = cuts.spans[2 * <size_t>word]
        while edit < normal.edits_end and edit.end <= start:
            edit += 1
        if edit < normal.edits_end and edit.start < start:
            cuts.marks[word] |= JOINS_PREVIOUS
            has_any = True
    return has_any


cdef int _join(Cuts* cuts, const Texts* texts, Lexicon lexicon, Workspace space) except -1 nogil:
    cdef int32_t number, start, end, stop, word = 0, last
    cdef const Type* own
    cuts.count = 0
    for number in range(1, texts.count + 1):
        stop = cuts.bounds[number]
        while word < stop:
            last, own = word, cuts.types[word]
            while last + 1 < stop and cuts.marks[last + 1] & JOINS_PREVIOUS:
                last += 1
            start, end = cuts.spans[2 * <size_t>word], cuts.spans[2 * <size_t>last + 1]
            if last > word:
                own = type_of(lexicon, texts.data + start, end - start, texts.data + end, space)
            _add(cuts, start, end, cuts.marks[word], own)
            word = last + 1
        cuts.bounds[number] = cuts.count
    return 0


cdef int _expand(
    Splitter splitter, Cuts* cuts, const Texts* texts, Lexicon lexicon, Workspace space
) except -1 nogil:
    cdef const Expanded** found = <const Expanded**>space.take(cuts.count * sizeof(Expanded*))
    cdef size_t i, n_words = cuts.count
    cdef int32_t number, word, start, end
    for number in range(texts.count):
        for word in range(cuts.bounds[number], cuts.bounds[number + 1]):
            found[word] = NULL
            _find_expansion(&found[word], splitter, cuts, texts.data, number, word, lexicon, space)
            n_words += found[word].n_words - 1 if found[word] else 0
    cdef Cuts old = cuts[0]
    _make_room(cuts, n_words, texts.count, space)
    for number in range(texts.count):
        for word in range(old.bounds[number], old.bounds[number + 1]):
            start, end = old.spans[2 * <size_t>word], old.spans[2 * <size_t>word + 1]
            if found[word] == NULL:
                _add(cuts, start, end, old.marks[word], old.types[word])
            for i in range(found[word].n_words if found[word] else 0):
                _add(cuts, start, end, IS_UNSPELLED | (i == 0), (<Type**>(found[word] + 1))[i])
        cuts.bounds[number + 1] = cuts.count
    return 0


cdef inline int _find_expansion(
    const Expanded** found, Splitter splitter, const Cuts* cuts, const uint8_t* data,
    int32_t number, int32_t word, Lexicon lexicon, Workspace space,
) except -1 nogil:
    cdef int32_t first = cuts.bounds[number], end = cuts.bounds[number + 1], rule
    cdef uint32_t[MAX_KEYS] keys
    cdef int32_t[2] scores
    if cuts.marks[word] != STARTS_TOKEN:
        return 0
    if word + 1 < end and not cuts.marks[word + 1] & STARTS_TOKEN:
        return 0
    cdef int n_keys = fd_expansion_keys(
        splitter.model, data, cuts.spans + 2 * <size_t>first, end - first, word - first, keys, &rule
    )
    if not n_keys:
        return 0
    fd_score(splitter.model, keys, n_keys, scores)
    if scores[0] < 0:
        return 0
    cdef const int32_t* span = cuts.spans + 2 * <size_t>word
    cdef Key key = key_of(data + span[0], span[1] - span[0], EXPANSION, data + span[1])
    cdef const Expanded* words = <const Expanded*>find(&lexicon.entries, &key)
    if words == NULL:
        words = _apply_rule(splitter, rule, &key, lexicon, space)
    found[0] = words if words.n_words else NULL
    return 0


cdef const Expanded* _apply_rule(
    Splitter splitter, int rule, const Key* key, Lexicon lexicon, Workspace space
) except NULL with gil:
    words = splitter.rules[rule - 1].apply(key.text[:key.size].decode("utf-8", "replace"))
    cdef Expanded* new = <Expanded*>new_entry(
        &lexicon.entries, &space.slab, key, sizeof(Expanded) + len(words) * sizeof(Type*)
    )
    new.n_words = len(words)
    for i, word in enumerate(words):
        (<const Type**>(new + 1))[i] = lexicon.type_of_string(word, space)
    publish(&lexicon.entries, &new.entry)
    return new
