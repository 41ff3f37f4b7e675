"""UTF-8 text to the engine's arrays, with no Doc: what a tokenizer and `DocReader` give."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

from .chunk_cache cimport ChunkCache, Entry, Token, tokens_of
from .spacing cimport count_line_breaks, follow_word, open_text
from .spelling cimport N_FEATURES, spell
from ..formats.whitespace cimport find_space, skip_space

from collections import namedtuple

import numpy

from .words import Words

# `spans` holds each word's first byte and its end. Text i has the words bounds[i]:bounds[i + 1].
FoundWords = namedtuple("FoundWords", "words spans bounds")
CHUNK_BYTES, WORD_BYTES = 64 << 20, 24 << 20


cdef class WordFinder:
    """Not for several threads at once.

    `rules` is a `ChunkRules`, or None to take each whitespace-separated chunk as a word.
    """

    cdef dict word_rows, affix_rows
    cdef object rules
    cdef ChunkCache chunks, words
    cdef uint64_t[256] kinds

    def __init__(self, dict word_rows not None, dict affix_rows not None, rules):
        self.word_rows, self.affix_rows, self.rules = word_rows, affix_rows, rules
        self.chunks, self.words = ChunkCache(CHUNK_BYTES), ChunkCache(WORD_BYTES)
        for byte, bit in rules.kinds.items() if rules else ():
            self.kinds[byte] = bit

    def find(self, bytes data not None, list ends not None, bint finds_sentences):
        """`data` is texts end to end, in valid UTF-8. Without `finds_sentences`, each is one."""
        if len(data) >= 2**31 or [0, *ends, len(data)] != sorted([0, *ends, len(data)]):
            raise ValueError("the texts' ends do not fit the data")
        # No word is shorter than a byte, and the pages that stay unused cost nothing.
        all_features = numpy.empty((len(data) + 1, N_FEATURES), "int32")
        all_spans = numpy.empty((len(data) + 1, 2), "int32")
        cdef int32_t[:, ::1] features = all_features, spans = all_spans
        cdef const uint8_t* text = data
        cdef const uint8_t* at = text
        cdef const uint8_t* end
        cdef const uint8_t* stop
        cdef const uint8_t* sent_for = text
        cdef ChunkCache cache = self.words if self.rules is None else self.chunks
        cdef const Entry* entry
        cdef const Token* token
        cdef int32_t n_words = 0, i
        cdef Py_ssize_t offset
        bounds = [0]
        for offset in ends:
            PyErr_CheckSignals()
            end = text + offset
            at = skip_space(at, end)
            while at < end:
                if at >= sent_for:
                    sent_for = cache.send_for(at, end)
                stop = find_space(at, end)
                entry = self._joined(at, stop, end) if self.rules is not None else self._word(
                    at, stop - at
                )
                for i in range(entry.n_tokens):
                    token = tokens_of(entry) + i
                    memcpy(&features[n_words, 0], token.features, sizeof(token.features))
                    spans[n_words, 0] = at - text + token.start
                    spans[n_words, 1] = at - text + token.end
                    n_words += 1
                at = skip_space(at + entry.size, end)
            bounds.append(n_words)
        flags, starts = _spacing(text, spans[:n_words], bounds, finds_sentences)
        return FoundWords(Words(all_features[:n_words], flags, starts), all_spans[:n_words], bounds)

    def spellings(self, bytes data not None, const int32_t[:, ::1] spans not None):
        """The features of words whose places in `data` are known."""
        all_features = numpy.empty((spans.shape[0], N_FEATURES), "int32")
        cdef int32_t[:, ::1] features = all_features
        cdef const uint8_t* text = data
        cdef const Entry* entry
        cdef Py_ssize_t word, size = len(data)
        for word in range(spans.shape[0]):
            if not 0 <= spans[word, 0] < spans[word, 1] <= size:
                raise ValueError("a word lies outside the data")
            entry = self._word(text + spans[word, 0], spans[word, 1] - spans[word, 0])
            memcpy(&features[word, 0], tokens_of(entry).features, N_FEATURES * sizeof(int32_t))
        return all_features

    cdef const Entry* _joined(
        self, const uint8_t* start, const uint8_t* stop, const uint8_t* end
    ) except NULL:
        # The chunk from `start` to `stop`, with any after it that a rule might reach across to.
        cdef const Entry* entry = self._chunk(start, stop - start)
        cdef const uint8_t* last = start
        cdef const uint8_t* following = skip_space(stop, end)
        while following < end and entry.joins & self.kinds[following[0]]:
            last, stop = following, find_space(following, end)
            entry, following = self._chunk(last, stop - last), skip_space(stop, end)
        return entry if last == start else self._chunk(start, stop - start)

    cdef const Entry* _chunk(self, const uint8_t* key, int32_t size) except NULL:
        cdef const Entry* known = self.chunks.find(key, size)
        if known:
            return known
        cdef str text = key[:size].decode()
        cdef list pieces = self.rules.split(text, find_space(key, key + size) < key + size)
        cdef uint64_t joins = self.rules.joins(text)
        cdef list found = []
        cdef int32_t start = 0, end
        cdef const Entry* word
        for piece in pieces:
            start = skip_space(key + start, key + size) - key
            end = start + len(piece if piece.isascii() else piece.encode())
            if end > size:
                raise ValueError(f"the tokenizer has changed the text {text[:40]!r}")
            word = self._word(key + start, end - start)
            found.append((start, end, (<char*>tokens_of(word).features)[:4 * N_FEATURES]))
            start = end
        cdef int n_resets = self.chunks.n_resets
        cdef Entry* entry = self.chunks.add(key, size, len(found))
        cdef Token* token = tokens_of(entry)
        cdef bytes features
        entry.joins = joins
        for token.start, token.end, features in found:
            memcpy(token.features, <char*>features, sizeof(token.features))
            token += 1
        if self.chunks.n_resets != n_resets:
            self.rules.forget()
        return entry

    cdef const Entry* _word(self, const uint8_t* key, int32_t size) except NULL:
        cdef const Entry* known = self.words.find(key, size)
        if known:
            return known
        cdef Token token
        token.start, token.end = 0, size
        spell(token.features, key[:size].decode(), self.word_rows, self.affix_rows)
        cdef Entry* entry = self.words.add(key, size, 1)
        tokens_of(entry)[0] = token
        return entry


cdef tuple _spacing(const uint8_t* text, int32_t[:, ::1] spans, list bounds, bint finds_sentences):
    all_flags, all_starts = (numpy.zeros(bounds[len(bounds) - 1], t) for t in ("uint8", "int8"))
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
    return all_flags, all_starts
