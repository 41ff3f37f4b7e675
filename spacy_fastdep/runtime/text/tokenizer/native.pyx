"""The tokenizer's tables, and the keys that training reads for each of its questions."""
cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ....formats.whitespace cimport find_space
from .declarations cimport (
    ASK, BUCKET_SIZE, HASH_BASE, MAX_HASHED, MAX_KEYS, N_KINDS, Bucket, fd_expansion_key,
    fd_expansion_keys, fd_find_open_gaps, fd_gap_keys, fd_hash, fd_join_keys, fd_key, fd_put,
    fd_read_clusters,
)

import numpy


cdef int check_texts(const uint8_t[::1] data, const int32_t[::1] ends) except -1:
    cdef Py_ssize_t start = 0, end, number
    if data.shape[0] >= 2**31 - 1:
        raise ValueError("the texts are too long for one call")
    for number in range(ends.shape[0]):
        end = ends[number]
        if not start <= end <= data.shape[0]:
            raise ValueError("the texts' ends do not fit the data")
        # The readers of whitespace trust a character's first byte for its length.
        if (end > start and data[end - 1] >= 0xC0) or (end > start + 1 and data[end - 2] >= 0xE0):
            raise ValueError("a text ends within a character")
        start = end
    return 0


@cython.final
cdef class NativeTokenizer:
    """Threads may share it. `Tokenizer` checks its arguments."""

    def __cinit__(self, arrays, list rule_keys not None, bint matches_words):
        characters = numpy.repeat(arrays["character_values"], arrays["character_runs"])
        cdef const int32_t[::1] entries = characters
        cdef const uint8_t[::1] pairs = arrays["pairs"].ravel()
        self.arrays = [entries, pairs]
        self.model.characters, self.model.pairs = &entries[0], &pairs[0]
        self.model.matches_words = matches_words
        self.model.powers[0] = 1
        for length in range(MAX_HASHED):
            self.model.powers[length + 1] = self.model.powers[length] * HASH_BASE
        self.model.weights = self._table(arrays["weight_keys"], arrays["weights"])
        self.model.lexicon = self._table(arrays["lexicon_keys"], arrays["lexicon"][:, None])
        keys = []
        for text, is_ending in rule_keys:
            data = text.encode()
            keys.append(fd_expansion_key(&self.model, data, len(data), is_ending))
            for spelling in (text.encode(), text.upper().encode()) if is_ending and text else ():
                self.model.starts_ending[spelling[0]] = True
                self.model.longest_ending = max(self.model.longest_ending, len(spelling))
        numbers = numpy.arange(1, len(keys) + 1)[:, None]
        self.model.expansions = self._table(numpy.array(keys, "uint32"), numbers)

    cdef Table _table(self, keys, values) except *:
        cdef const uint32_t[::1] all_keys = numpy.ascontiguousarray(keys)
        halves = values.astype("uint16").astype("uint32")
        cdef const uint32_t[::1] packed = (halves << numpy.uint32([0, 16][:halves.shape[1]])).sum(
            axis=1, dtype="uint32"
        )
        cdef Py_ssize_t i, n_buckets = 16
        while n_buckets * BUCKET_SIZE < 3 * all_keys.shape[0]:
            n_buckets *= 2
        cdef uint8_t[::1] memory = numpy.zeros((n_buckets + 1) * sizeof(Bucket), "uint8")
        self.arrays.append(memory)
        # No bucket should straddle two cache lines.
        cdef Table table = Table(
            <Bucket*>&memory[-<size_t>&memory[0] % sizeof(Bucket)], n_buckets - 1
        )
        for i in range(all_keys.shape[0]):
            fd_put(&table, all_keys[i], packed[i])
        return table

    def neighbour_keys(
        self, bytes data not None, const int32_t[:, ::1] spans not None, list bounds not None,
        bint joins,
    ):
        """The number and the keys of each token that may join the one before, or else expand."""
        cdef const uint8_t* text = data
        cdef uint32_t[MAX_KEYS] keys
        cdef int32_t first, end, token, n_keys, rule
        cdef list examples = []
        for token in range(spans.shape[0]):
            if not 0 <= spans[token, 0] < spans[token, 1] <= len(data):
                raise ValueError("a token lies outside the data")
        for first, end in zip(bounds, bounds[1:]):
            if not 0 <= first <= end <= spans.shape[0]:
                raise ValueError("the texts' bounds do not fit the tokens")
            for token in range(first, end):
                n_keys = 0
                if not joins:
                    n_keys = fd_expansion_keys(
                        &self.model, text, &spans[first, 0], end - first, token - first, keys, &rule
                    )
                elif token > first and BLANK_LINE > count_line_breaks(
                    text + spans[token - 1, 1], text + spans[token, 0]
                ):
                    n_keys = fd_join_keys(
                        &self.model, text, &spans[first, 0], end - first, token - first, keys
                    )
                if n_keys:
                    examples.append((token, (<char*>keys)[:4 * n_keys]))
        return examples

    def gaps(self, bytes data not None, list ends not None, bytes verdicts=None):
        """Each gap's offset, pair of kinds, key of the rest of its run, and length of that.

        Given the right verdict before each byte, it keeps only the gaps that are asked about, and
        also lists their features' keys.
        """
        check_texts(data, numpy.array(ends, "int32"))
        cdef bint with_keys = verdicts is not None
        if with_keys and len(verdicts) < len(data):
            raise ValueError("the verdicts do not cover the data")
        all_rows = numpy.empty((len(data) + 1, 4), "uint32")
        cdef uint32_t[:, ::1] rows = all_rows
        cdef uint32_t[MAX_KEYS] keys
        cdef Workspace space = Workspace()
        cdef Cluster* clusters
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
                context = context_of(&self.model, stop, at, find_space(at, end), end)
                stop = find_space(at, end)
                space.n_taken = 0
                clusters = room_for_clusters(space, stop - at)
                n = fd_read_clusters(&self.model, at, stop - at, clusters)
                fd_find_open_gaps(&self.model, at, clusters, n)
                for gap in range(1, n):
                    right = clusters + gap
                    if with_keys and right.verdict != ASK:
                        continue
                    rows[n_rows, 0] = at - text + right.offset
                    rows[n_rows, 1] = (right - 1).kind * N_KINDS + right.kind
                    rows[n_rows, 2] = fd_key(
                        fd_hash(&self.model, clusters, gap, right.run_end)
                    )
                    rows[n_rows, 3] = right.run_end - gap
                    n_rows += 1
                    if with_keys:
                        n_keys = fd_gap_keys(&self.model, clusters, n, gap, context, keys)
                        all_keys.append((<char*>keys)[:4 * n_keys])
                        right.verdict = verdicts[at - text + right.offset]
                at = skip_space(stop, end)
        return all_rows[:n_rows].copy(), all_keys

    def prefix_keys(self, str word not None):
        """The lexicon's key for the word's first cluster, its first two, and so on."""
        cdef bytes data = word.encode()
        cdef Workspace space = Workspace()
        cdef Cluster* clusters = room_for_clusters(space, len(data) + 1)
        cdef int32_t end, n = fd_read_clusters(&self.model, data, len(data), clusters)
        return [fd_key(fd_hash(&self.model, clusters, 0, end)) for end in range(1, n + 1)]
