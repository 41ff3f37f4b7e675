"""Where words, tokens and sentences lie in their own documents."""
cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t

import numpy


@cython.final
cdef class Places:
    """For the documents of some `Annotations` from `first` to before `end`.

    `bounds` and the arrays count from the first of their words, which is `first_word`.
    """

    cdef readonly object bounds, text_bounds
    cdef readonly Py_ssize_t first, end, first_word, end_word
    cdef const int32_t[::1] word_edges, text_edges, heads
    cdef const int8_t[::1] starts
    cdef const uint8_t[::1] data, token_starts
    cdef const int32_t[:, ::1] spans

    def __init__(self, parsed, Py_ssize_t first, Py_ssize_t end):
        surface, self.first, self.end = parsed.surface, first, end
        self.first_word, self.end_word = parsed.bounds[first], parsed.bounds[end]
        words = slice(self.first_word, self.end_word)
        self.bounds = numpy.array(parsed.bounds[first:end + 1], "int32") - self.first_word
        start = surface.ends[first - 1] if first else 0
        self.text_bounds = numpy.array([start, *surface.ends[first:end]], "int32")
        self.word_edges, self.text_edges, self.data = self.bounds, self.text_bounds, surface.data
        self.heads, self.starts = parsed.heads[words], parsed.starts[words]
        self.spans = surface.spans[words]
        self.token_starts = surface.token_starts[words].view("uint8")
        lengths = {len(self.heads), len(self.starts), len(self.spans), len(self.token_starts)}
        if lengths != {self.end_word - self.first_word} or len(self.text_edges) != end - first + 1:
            raise ValueError("the annotations' arrays do not fit their documents")

    def of_words(self):
        """Five rows: each word's document, sentence, position, offset in characters and head. The
        sixth has its head among all these words."""
        all_rows = numpy.empty((6, self.heads.shape[0]), "int32")
        cdef int32_t[:, ::1] rows = all_rows
        cdef const uint8_t* text = &self.data[0]
        cdef int32_t number, word, first, end, sentence, at, start, offset, limit
        cdef uint8_t bits
        with nogil:
            for number in range(self.end - self.first):
                first, end = self.word_edges[number], self.word_edges[number + 1]
                sentence, bits, start = -1, 0, self.text_edges[number]
                limit = min(self.text_edges[number + 1], self.data.shape[0])
                for word in range(first, end):
                    sentence += self.starts[word] == 1 or word == first
                    rows[0, word], rows[1, word], rows[2, word] = number, sentence, word - first
                    rows[3, word] = self.spans[word, 0] - start
                    rows[5, word] = self.heads[word] - self.first_word
                    rows[4, word] = rows[5, word] - first
                for at in range(start, limit):
                    bits |= text[at]
                at, offset = start, 0
                for word in range(first, end if bits >= 128 else first):
                    while at < min(self.spans[word, 0], limit):
                        offset, at = offset + (text[at] & 0xC0 != 0x80), at + 1
                    rows[3, word] = offset
        return all_rows

    def word_ends(self, const int32_t[::1] offsets not None):
        """The offset after each word, given the offsets that `of_words` gave."""
        if offsets.shape[0] != self.spans.shape[0]:
            raise ValueError("the offsets do not fit the words")
        all_ends = numpy.empty(offsets.shape[0], "int32")
        cdef int32_t[::1] ends = all_ends
        cdef const uint8_t* text = &self.data[0]
        cdef Py_ssize_t word, at, limit = self.data.shape[0]
        cdef int32_t end
        with nogil:
            for word in range(offsets.shape[0]):
                end = offsets[word]
                for at in range(self.spans[word, 0], min(<Py_ssize_t>self.spans[word, 1], limit)):
                    end += text[at] & 0xC0 != 0x80
                ends[word] = end
        return all_ends

    def subtree_edges(self):
        """Two rows: the positions of the first and the last word of each word's subtree."""
        cdef Py_ssize_t n_words = self.heads.shape[0]
        all_rows = numpy.zeros((3, n_words), "int32")
        cdef int32_t[:, ::1] rows = all_rows
        cdef int32_t* left = &rows[0, 0]
        cdef int32_t* right = &rows[1, 0]
        cdef int32_t* waiting = &rows[2, 0]
        cdef int32_t number, word, first, child, head
        cdef bint fits = True
        with nogil:
            for number in range(self.end - self.first):
                first = self.word_edges[number]
                for word in range(first, self.word_edges[number + 1]):
                    left[word] = right[word] = word - first
                    head = self.heads[word] - self.first_word
                    fits &= 0 <= head < n_words
                    if fits and head != word:
                        waiting[head] += 1
            # Arcs may cross, so a word passes its edges up once all of its own children have.
            for word in range(n_words if fits else 0):
                child, head = word, self.heads[word] - self.first_word
                while waiting[child] == 0 and head != child:
                    left[head] = min(left[head], left[child])
                    right[head] = max(right[head], right[child])
                    waiting[child] = -1
                    waiting[head] -= 1
                    child, head = head, self.heads[head] - self.first_word
        if not fits:
            raise ValueError("a head is outside the documents")
        return all_rows[:2]

    def of_sentences(self):
        """The position of each sentence's first word, and each document's bounds among those."""
        return self._marked(<const uint8_t*>&self.starts[0])

    def of_tokens(self):
        """The same for tokens, and then their spans."""
        positions, bounds = self._marked(&self.token_starts[0])
        all_spans = numpy.empty((len(positions), 2), "int32")
        cdef int32_t[:, ::1] spans = all_spans
        cdef Py_ssize_t word, token = -1
        with nogil:
            for word in range(self.spans.shape[0]):
                if self.token_starts[word] == 1:
                    token += 1
                    spans[token, 0] = self.spans[word, 0]
                if token >= 0:
                    spans[token, 1] = self.spans[word, 1]
        return positions, bounds, all_spans

    cdef tuple _marked(self, const uint8_t* marks):
        all_positions = numpy.empty(self.heads.shape[0] + 1, "int32")
        all_bounds = numpy.zeros(self.end - self.first + 1, "int32")
        cdef int32_t[::1] positions = all_positions, bounds = all_bounds
        cdef int32_t number, word, first, count = 0
        with nogil:
            for number in range(self.end - self.first):
                first = self.word_edges[number]
                for word in range(first, self.word_edges[number + 1]):
                    positions[count] = word - first
                    count += marks[word] == 1
                bounds[number + 1] = count
        return all_positions[:count], all_bounds
