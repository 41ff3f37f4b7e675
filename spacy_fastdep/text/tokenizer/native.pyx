"""The tokenizer's tables, and the loops that ask them about text. Training reads the same keys."""
cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from ...formats.whitespace cimport find_space, skip_space
from ..spacing cimport BLANK_LINE, count_line_breaks
from .cut_cache cimport MAX_CACHED, SLOT_BITS, CachedCuts, chunk_key, holds, slot_for
from .declarations cimport (
    ASK, CUT_TOKEN, EDGE, HASH_BASE, KEEP, MAX_HASHED, MAX_KEYS, N_KINDS, OPENS, PADDING, Cluster,
    Table, TableSlot, TokenizerModel, fd_character, fd_decide_gaps, fd_expansion_key,
    fd_expansion_keys, fd_find_open_gaps, fd_gap_keys, fd_hash, fd_join_keys, fd_key,
    fd_lowest_bit, fd_read_clusters, fd_score, fd_slot,
)

import numpy


cdef enum:
    # In bytes: the longest chunk, such as "12.", for which it matters what came before.
    MAX_MARKER = 4
    # In bytes: a workspace that has held a longer chunk gives its memory back.
    MAX_KEPT = 1 << 16


cdef struct Output:
    int32_t* spans
    uint8_t* token_starts
    Py_ssize_t n_words


@cython.final
cdef class Workspace:
    """Room for one chunk's clusters, and the cache of one thread at a time."""

    cdef Cluster* memory
    cdef Cluster* clusters
    cdef int32_t capacity
    cdef CachedCuts* cache
    cdef uint8_t[::1] cache_memory

    def __dealloc__(self):
        free(self.memory)

    cdef int reserve(self, int32_t size) except -1 nogil:
        if size <= self.capacity:
            return 0
        free(self.memory)
        self.memory, self.capacity = <Cluster*>malloc(
            (<size_t>size + 2 * PADDING) * sizeof(Cluster)
        ), 0
        if self.memory == NULL:
            with gil:
                raise MemoryError
        self.clusters, self.capacity = self.memory + <int>PADDING, size
        return 0


cdef int check_texts(bytes data, list ends) except -1:
    cdef Py_ssize_t start = 0, end, size = len(data)
    cdef const uint8_t* text = data
    if size >= 2**31 - 1:
        raise ValueError("the texts are too long for one call")
    for end in ends:
        if not start <= end <= size:
            raise ValueError("the texts' ends do not fit the data")
        # The readers of whitespace trust a character's first byte for its length.
        if (end > start and text[end - 1] >= 0xC0) or (end > start + 1 and text[end - 2] >= 0xE0):
            raise ValueError("a text ends within a character")
        start = end
    return 0


def split_at_spaces(bytes data not None, list ends not None):
    """As `NativeTokenizer.split`, for text whose words are already parted by whitespace."""
    check_texts(data, ends)
    all_spans = numpy.empty((len(data) // 2 + len(ends) + 1, 2), "int32")
    cdef int32_t[:, ::1] spans = all_spans
    cdef const uint8_t* text = data
    cdef const uint8_t* at = text
    cdef Py_ssize_t end, n_words = 0
    bounds = [0]
    for end in ends:
        at = skip_space(at, text + end)
        while at < text + end:
            spans[n_words, 0], at = at - text, find_space(at, text + end)
            spans[n_words, 1], at = at - text, skip_space(at, text + end)
            n_words += 1
        bounds.append(n_words)
    return all_spans[:n_words], numpy.ones(n_words, bool), bounds


cdef inline void add_word(Output* out, int32_t start, int32_t end, bint is_first) noexcept nogil:
    out.spans[2 * out.n_words], out.spans[2 * out.n_words + 1] = start, end
    out.token_starts[out.n_words] = is_first
    out.n_words += 1


@cython.final
cdef class NativeTokenizer:
    """Threads may share it. `Tokenizer` checks its arguments."""

    cdef TokenizerModel model
    cdef list arrays, idle_workspaces

    def __cinit__(self, arrays, list rule_keys not None, bint matches_words):
        characters = numpy.repeat(arrays["character_values"], arrays["character_runs"])
        cdef const int32_t[::1] entries = characters
        cdef const uint8_t[::1] pairs = arrays["pairs"].ravel()
        self.arrays, self.idle_workspaces = [entries, pairs], []
        self.model.characters, self.model.pairs = &entries[0], &pairs[0]
        self.model.matches_words = matches_words
        self.model.powers[0] = 1
        for length in range(MAX_HASHED):
            self.model.powers[length + 1] = self.model.powers[length] * HASH_BASE
        self.model.weights = self._table(arrays["weight_keys"], arrays["weights"])
        self.model.lexicon = self._table(arrays["lexicon_keys"], arrays["lexicon"][:, None])
        keys = [
            fd_expansion_key(&self.model, text, len(text), is_ending)
            for text, is_ending in rule_keys
        ]
        numbers = numpy.arange(1, len(keys) + 1)[:, None]
        self.model.expansions = self._table(numpy.array(keys, "uint32"), numbers)

    cdef Table _table(self, keys, values) except *:
        cdef const uint32_t[::1] all_keys = numpy.ascontiguousarray(keys)
        cdef const int16_t[:, ::1] all_values = numpy.ascontiguousarray(values, "int16")
        cdef Py_ssize_t i, column, n_slots = 64
        while n_slots < 3 * all_keys.shape[0]:
            n_slots *= 2
        cdef uint64_t[::1] memory = numpy.zeros(n_slots, "uint64")
        self.arrays.append(memory)
        cdef Table table = Table(<TableSlot*>&memory[0], n_slots - 1)
        cdef TableSlot* slot
        for i in range(all_keys.shape[0]):
            slot = fd_slot(&table, all_keys[i])
            slot.key = all_keys[i]
            for column in range(all_values.shape[1]):
                slot.values[column] = all_values[i, column]
        return table

    cdef inline int context(
        self, const uint8_t* previous_end, const uint8_t* start, const uint8_t* stop,
        const uint8_t* end,
    ) noexcept nogil:
        # All that a chunk's cuts depend on besides itself. `previous_end` is NULL for the first.
        if (stop - 1)[0] != c".":
            return 0
        cdef const uint8_t* following = skip_space(stop, end)
        cdef int kind = EDGE
        if following < end and count_line_breaks(stop, following) < BLANK_LINE:
            kind = fd_character(&self.model, following, end).kind
        cdef bint opens = stop - start <= MAX_MARKER and (
            previous_end == NULL
            or (previous_end - 1)[0] in b".!?:"
            or count_line_breaks(previous_end, start) >= BLANK_LINE
        )
        return 1 + kind + OPENS * opens

    cdef int32_t cut(
        self, Workspace space, const uint8_t* chunk, int32_t size, int context
    ) except -1 nogil:
        # Gives the number of words. Word i runs from clusters[i] to clusters[i + 1].
        space.reserve(size)
        cdef Cluster* clusters = space.clusters
        cdef int32_t i, n_words = 0, n = fd_read_clusters(&self.model, chunk, size, clusters)
        fd_find_open_gaps(&self.model, chunk, clusters, n)
        fd_decide_gaps(&self.model, clusters, n, context)
        for i in range(1, n + 1):
            if clusters[i].verdict != KEEP:
                n_words += 1
                clusters[n_words] = clusters[i]
        return n_words

    cdef inline int add_chunk(
        self, Output* out, Workspace space, const uint8_t* text, const uint8_t* text_end,
        int32_t offset, int32_t size, int context,
    ) except -1 nogil:
        cdef int32_t i, start = 0, end
        cdef const Cluster* word
        if size > MAX_CACHED:
            for i in range(self.cut(space, text + offset, size, context)):
                word = space.clusters + i
                add_word(
                    out, offset + word.offset, offset + word[1].offset, word.verdict == CUT_TOKEN
                )
            return 0
        cdef CachedCuts key = chunk_key(text + offset, size, context, text_end)
        cdef CachedCuts* slot = slot_for(space.cache, &key)
        if not holds(slot, &key):
            for i in range(self.cut(space, text + offset, size, context)):
                word = space.clusters + i
                key.word_ends |= 1u << (word[1].offset - 1)
                key.token_starts |= <uint32_t>(word.verdict == CUT_TOKEN) << word.offset
            slot[0] = key
        cdef uint32_t word_ends = slot.word_ends
        while start < size:
            end, word_ends = fd_lowest_bit(word_ends) + 1, word_ends & (word_ends - 1)
            add_word(out, offset + start, offset + end, slot.token_starts >> start & 1)
            start = end
        return 0

    cdef Workspace take_workspace(self):
        cdef Workspace space
        try:
            return self.idle_workspaces.pop()
        except IndexError:
            space = Workspace()
        # NumPy asks for huge pages. No slot should straddle two cache lines.
        space.cache_memory = numpy.zeros((sizeof(CachedCuts) << SLOT_BITS) + 64, "uint8")
        space.cache = <CachedCuts*>&space.cache_memory[64 - <size_t>&space.cache_memory[0] % 64]
        return space

    def split(self, bytes data not None, list ends not None):
        """The words' spans, whether each starts a token, and each text's bounds among them."""
        check_texts(data, ends)
        # No word is shorter than a byte, and the pages that stay unused cost nothing.
        all_spans = numpy.empty((len(data) + 1, 2), "int32")
        all_firsts = numpy.empty(len(data) + 1, "uint8")
        all_bounds = numpy.array([0, *ends], "int32")
        cdef int32_t[:, ::1] spans = all_spans
        cdef uint8_t[::1] firsts = all_firsts
        cdef int32_t[::1] bounds = all_bounds
        cdef Output out = Output(&spans[0, 0], &firsts[0], 0)
        cdef Workspace space = self.take_workspace()
        cdef const uint8_t* text = data
        cdef const uint8_t* text_end = text + len(data)
        cdef const uint8_t* at = text
        cdef const uint8_t* end
        cdef const uint8_t* stop
        cdef const uint8_t* previous_end
        cdef Py_ssize_t number
        with nogil:
            for number in range(1, bounds.shape[0]):
                end, stop = text + bounds[number], NULL
                at = skip_space(at, end)
                while at < end:
                    previous_end, stop = stop, find_space(at, end)
                    self.add_chunk(
                        &out, space, text, text_end, at - text, stop - at,
                        self.context(previous_end, at, stop, end),
                    )
                    at = skip_space(stop, end)
                bounds[number] = out.n_words
        if space.capacity > MAX_KEPT:
            free(space.memory)
            space.memory, space.capacity = NULL, 0
        self.idle_workspaces.append(space)
        return all_spans[:out.n_words], all_firsts[:out.n_words].view(bool), all_bounds.tolist()

    def ask_neighbours(
        self, bytes data not None, const int32_t[:, ::1] spans not None, list bounds not None,
        bint joins, list examples=None,
    ):
        """For each token, 1 if it `joins` the one before or else 1 + its expansion rule, or 0.

        `examples` collects the number and the keys of each token that is asked about.
        """
        all_answers = numpy.zeros(spans.shape[0], "int32")
        cdef int32_t[::1] answers = all_answers
        cdef const uint8_t* text = data
        cdef uint32_t[MAX_KEYS] keys
        cdef int32_t[2] scores
        cdef const int32_t[::1] firsts = numpy.array(bounds, "int32")
        cdef int32_t first, n, token, n_keys, rule = 1
        cdef Py_ssize_t number, size = len(data)
        cdef bint collects = examples is not None
        with nogil:
            for token in range(spans.shape[0]):
                if not 0 <= spans[token, 0] < spans[token, 1] <= size:
                    raise ValueError("a token lies outside the data")
            for number in range(1, firsts.shape[0]):
                if not 0 <= firsts[number - 1] <= firsts[number] <= spans.shape[0]:
                    raise ValueError("the texts' bounds do not fit the tokens")
                first, n = firsts[number - 1], firsts[number] - firsts[number - 1]
                for token in range(first, first + n):
                    if not joins:
                        n_keys = fd_expansion_keys(
                            &self.model, text, &spans[first, 0], n, token - first, keys, &rule
                        )
                    elif token == first or count_line_breaks(
                        text + spans[token - 1, 1], text + spans[token, 0]
                    ) >= BLANK_LINE:
                        continue
                    else:
                        n_keys = fd_join_keys(
                            &self.model, text, &spans[first, 0], n, token - first, keys
                        )
                    if n_keys:
                        fd_score(&self.model, keys, n_keys, scores)
                        answers[token] = rule * (scores[0] >= joins)
                        if collects:
                            with gil:
                                examples.append((token, (<char*>keys)[:4 * n_keys]))
        return all_answers

    def gaps(self, bytes data not None, list ends not None, bytes verdicts=None):
        """Each gap's offset, pair of kinds, key of the rest of its run, and length of that.

        Given the right verdict before each byte, it keeps only the gaps that are asked about, and
        also lists their features' keys.
        """
        check_texts(data, ends)
        cdef bint with_keys = verdicts is not None
        if with_keys and len(verdicts) < len(data):
            raise ValueError("the verdicts do not cover the data")
        all_rows = numpy.empty((len(data) + 1, 4), "uint32")
        cdef uint32_t[:, ::1] rows = all_rows
        cdef uint32_t[MAX_KEYS] keys
        cdef Workspace space = Workspace()
        cdef const uint8_t* text = data
        cdef const uint8_t* at = text
        cdef const uint8_t* end
        cdef const uint8_t* stop
        cdef Cluster* right
        cdef Py_ssize_t offset
        cdef int32_t n_rows = 0, n, gap, n_keys, context
        cdef list all_keys = []
        for offset in ends:
            end, stop = text + offset, NULL
            at = skip_space(at, end)
            while at < end:
                context = self.context(stop, at, find_space(at, end), end)
                stop = find_space(at, end)
                space.reserve(stop - at)
                n = fd_read_clusters(&self.model, at, stop - at, space.clusters)
                fd_find_open_gaps(&self.model, at, space.clusters, n)
                for gap in range(1, n):
                    right = space.clusters + gap
                    if with_keys and right.verdict != ASK:
                        continue
                    rows[n_rows, 0] = at - text + right.offset
                    rows[n_rows, 1] = (right - 1).kind * N_KINDS + right.kind
                    rows[n_rows, 2] = fd_key(
                        fd_hash(&self.model, space.clusters, gap, right.run_end)
                    )
                    rows[n_rows, 3] = right.run_end - gap
                    n_rows += 1
                    if with_keys:
                        n_keys = fd_gap_keys(&self.model, space.clusters, n, gap, context, keys)
                        all_keys.append((<char*>keys)[:4 * n_keys])
                        right.verdict = verdicts[at - text + right.offset]
                at = skip_space(stop, end)
        return all_rows[:n_rows].copy(), all_keys

    def prefix_keys(self, str word not None):
        """The lexicon's key for the word's first cluster, its first two, and so on."""
        cdef bytes data = word.encode()
        cdef Workspace space = Workspace()
        space.reserve(len(data) + 1)
        cdef int32_t end, n = fd_read_clusters(&self.model, data, len(data), space.clusters)
        return [fd_key(fd_hash(&self.model, space.clusters, 0, end)) for end in range(1, n + 1)]
