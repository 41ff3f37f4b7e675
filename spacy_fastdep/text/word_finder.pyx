"""Tokenised UTF-8 to the engine's arrays, with no Doc: what `DocReader` gives for Docs."""
cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from .spacing cimport SPACE_AFTER, count_line_breaks, follow_word, open_text
from .spelling cimport N_FEATURES, Speller
from .spelling_cache cimport (
    MAX_CACHED, Spelling, SpellingCache, add_spelling, find_spelling, hash_word, open_cache,
    prefetch_slot, prefetch_spelling,
)
from .wrapping cimport unwrap_text

import numpy

from .words import Words

CACHE_BYTES = 24 << 20

cdef enum:
    # So many words are looked up together, so that their waits for memory overlap.
    BLOCK = 32


@cython.final
cdef class WordFinder:
    """Not for several threads at once."""

    cdef Speller speller
    cdef SpellingCache cache

    def __cinit__(self, dict word_rows not None, dict affix_rows not None):
        self.speller = Speller(word_rows, affix_rows)
        open_cache(&self.cache, CACHE_BYTES)

    def __dealloc__(self):
        free(self.cache.slots)
        free(self.cache.arena)

    def words(self, bytes data not None, tokens, bint finds_sentences):
        """`tokens` are the `Tokens` of `data`. Without `finds_sentences`, each text is one."""
        spans, token_starts, bounds, forms = tokens
        if [0, *bounds, len(spans)] != sorted([0, *bounds, len(spans)]):
            raise ValueError("the texts' bounds do not fit the words")
        features = self.spellings(data, spans)
        if forms is not None:
            unspelled = numpy.flatnonzero(forms.codes)
            features[unspelled] = self._spelled(forms.values)[forms.codes[unspelled]]
        flags, starts = _spacing(data, spans, bounds, finds_sentences)
        # A sentence can't start inside a token.
        starts[~token_starts] = -1
        return Words(features, flags, starts)

    def spellings(self, bytes data not None, const int32_t[:, ::1] spans not None):
        """The features of words whose places in `data` are known."""
        all_features = numpy.empty((spans.shape[0], N_FEATURES), "int32")
        cdef int32_t[:, ::1] features = all_features
        cdef const uint8_t* text = data
        cdef Py_ssize_t block, first, i, count, size = len(data)
        cdef int32_t start, end
        cdef uint64_t[BLOCK] hashes
        for block in range((spans.shape[0] + BLOCK - 1) // BLOCK):
            first = block * BLOCK
            count = min(spans.shape[0] - first, <Py_ssize_t>BLOCK)
            for i in range(count):
                start, end = spans[first + i, 0], spans[first + i, 1]
                if not 0 <= start < end <= size:
                    raise ValueError("a word lies outside the data")
                hashes[i] = hash_word(text + start, end - start, size - start)
                prefetch_slot(&self.cache, hashes[i])
            for i in range(count):
                prefetch_spelling(&self.cache, hashes[i])
            for i in range(count):
                start, end = spans[first + i, 0], spans[first + i, 1]
                self._spell(&features[first + i, 0], text + start, end - start, hashes[i])
        return all_features

    cdef inline int _spell(
        self, int32_t* features, const uint8_t* word, int32_t size, uint64_t hashed
    ) except -1:
        cdef const Spelling* known = find_spelling(&self.cache, word, size, hashed)
        if known:
            memcpy(features, known.features, sizeof(known.features))
            return 0
        self.speller.spell_utf8(features, word, size)
        if size <= MAX_CACHED:
            add_spelling(&self.cache, word, size, hashed, features)
        return 0

    cdef _spelled(self, forms):
        all_features = numpy.empty((len(forms), N_FEATURES), "int32")
        cdef int32_t[:, ::1] features = all_features
        for row, form in enumerate(forms):
            self.speller.spell(&features[row, 0], form)
        return all_features


cdef tuple _spacing(
    const uint8_t* text, const int32_t[:, ::1] spans, list bounds, bint finds_sentences
):
    all_flags, all_starts = (numpy.zeros(spans.shape[0], kind) for kind in ("uint8", "int8"))
    cdef uint8_t[::1] flags = all_flags
    cdef int8_t[::1] starts = all_starts
    cdef int32_t first, end, word
    for first, end in zip(bounds, bounds[1:]):
        if first < end:
            open_text(&flags[first], &starts[first])
        for word in range(first + 1, end):
            follow_word(
                &flags[word], &starts[word], spans[word, 0] > spans[word - 1, 1],
                count_line_breaks(text + spans[word - 1, 1], text + spans[word, 0]),
                0 if finds_sentences else -1,
            )
        if first < end:
            unwrap_text(text, &spans[0, 0], &flags[0], first, end)
        # The words of French "du" share a span. They count as spaced, as they do in training, but
        # not until the lines have been measured.
        for word in range(first + 1, end):
            flags[word - 1] |= SPACE_AFTER * (spans[word, 0] < spans[word - 1, 1])
    return all_flags, all_starts
