"""Runs the loops over ranges of a batch, without the GIL."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uintptr_t
from libc.stdlib cimport free, malloc

from ...transitions cimport state as st
from . cimport layers as ly
from . cimport parsing, tagging
from .network cimport Network

import numpy

from ..arrays import Parses

cdef enum:
    # Inside one huge sentence, look for Ctrl-C after this many words or transitions.
    POLL_INTERVAL = 1 << 15


cdef class Job:
    """One non-empty batch on its way through a network.

    Call `segment` over all the words. Then call `tag` and `parse` on runs of whole sentences,
    as `sentences` gives them. Threads may take different ranges.
    """

    def __init__(self, Network network not None, words, bint with_probabilities):
        cdef const int32_t[:, ::1] features = words.features
        cdef const uint8_t[::1] flags = words.flags
        cdef int32_t length = flags.shape[0]
        if not length or (features.shape[0], features.shape[1], len(words.starts)) != (
            length, ly.N_FEATURES, length
        ):
            raise ValueError("the word arrays are empty or differ in shape")
        _check_rows(features, network.n_words, network.n_affixes)
        self.network, self.words = network, words
        self.tag_rows = numpy.zeros((length, 2), numpy.uint16)
        if words.tags is not None:
            self.tag_rows[:, 0] = words.tags
            if self.tag_rows.max() > network.n_tags:
                raise ValueError("a tag is outside the model's tables")
        self.parses = Parses(
            words.starts.copy(),
            numpy.zeros(length, numpy.uint16),
            numpy.empty(length, numpy.int32),
            numpy.empty(length, numpy.uint16),
            numpy.ones(length, numpy.float32) if with_probabilities else None,
        )
        cdef int8_t[::1] starts = self.parses.starts
        cdef uint16_t[::1] tags = self.parses.tags, labels = self.parses.labels
        cdef uint16_t[:, ::1] tag_rows = self.tag_rows
        cdef int32_t[::1] heads = self.parses.heads
        cdef float[::1] probabilities = self.parses.probabilities
        starts[0] = 1
        self.batch = ly.Batch(
            length, &features[0, 0], &flags[0], &starts[0], &tags[0], &tag_rows[0, 0],
            &heads[0], &labels[0], NULL,
        )
        if with_probabilities:
            self.batch.probabilities = &probabilities[0]

    def segment(self, int32_t begin, int32_t stop):
        cdef Network network = self.network
        cdef ly.Scratch scratch
        cdef int32_t word
        cdef void* memory = network.allocate(&scratch)
        with nogil:
            for word in range(max(begin, 0), min(stop, self.batch.length)):
                if self.batch.starts[word] == 0:
                    tagging.decide_start(
                        network.kernels, &network.segmenter, &network.starts,
                        &self.batch, word, &scratch,
                    )
        free(memory)

    def sentences(self, int32_t begin, int32_t stop):
        """The first word, and the end, of the sentences that start in a range."""
        stop = min(stop, self.batch.length)
        cdef int32_t first = self.next_start(max(begin, 0), stop)
        return first, self.next_start(stop, self.batch.length) if first < stop else first

    def tag(self, int32_t first, int32_t stop):
        cdef Network network = self.network
        cdef ly.Scratch scratch
        cdef int32_t end, word
        if not network.tagger.table:
            return
        first, stop = max(first, 0), min(stop, self.batch.length)
        cdef void* memory = network.allocate(&scratch)
        try:
            with nogil:
                while first < stop:
                    end = self.next_start(first + 1, stop)
                    for word in range(first, end):
                        if (word - first + 1) % POLL_INTERVAL == 0:
                            self.poll()
                        tagging.decide_tags(
                            network.kernels, &network.tagger, &network.tags,
                            network.runner_up_margin, &self.batch, word, first, end, &scratch,
                        )
                    first = end
        finally:
            free(memory)

    def parse(self, int32_t first, int32_t stop, const int16_t[:, ::1] encoded=None):
        cdef const parsing.Parser* parser = &self.network.parser
        cdef const int16_t* rows = NULL
        cdef ly.Scratch scratch
        cdef parsing.Sentence sentence
        cdef int32_t end
        cdef int64_t steps
        if not 0 <= first < stop <= self.batch.length:
            raise ValueError("these words are not the job's")
        if parser.encoded_stride:
            rows = _encoded_rows(encoded, stop - first, parser.encoded_stride)
        cdef size_t room = stop - first + st.MAX_DEPTH
        cdef void* memory = self.network.allocate(&scratch)
        cdef st.Item* items = <st.Item*>malloc(room * sizeof(st.Item))
        cdef parsing.WordRows* words = <parsing.WordRows*>malloc(room * sizeof(parsing.WordRows))
        try:
            if items == NULL or words == NULL:
                raise MemoryError
            with nogil:
                while first < stop:
                    end = self.next_start(first + 1, stop)
                    sentence = parsing.start_sentence(
                        parser, &self.batch, first, end, items, words, rows
                    )
                    for steps in range(1, 2 * <int64_t>(end - first)):
                        if steps % POLL_INTERVAL == 0:
                            self.poll()
                        parsing.step(parser, &self.batch, &sentence, &scratch)
                    if rows:
                        rows += <size_t>(end - first) * parser.encoded_stride
                    first = end
        finally:
            free(memory)
            free(items)
            free(words)

    cdef int32_t next_start(self, int32_t word, int32_t limit) noexcept nogil:
        while word < limit and self.batch.starts[word] != 1:
            word += 1
        return word

    cdef int poll(self) except -1 with gil:
        PyErr_CheckSignals()
        if self.cancelled:
            raise InterruptedError("the batch was cancelled")
        return 0


cdef const int16_t* _encoded_rows(
    const int16_t[:, ::1] encoded, int64_t n_words, int64_t stride
) except NULL:
    if encoded is None or (encoded.shape[0], encoded.shape[1]) != (n_words, stride):
        raise ValueError("the encoded rows do not match the words")
    if <uintptr_t>&encoded[0, 0] % 64:
        raise ValueError("the encoded rows are not aligned")
    if n_words * stride >> 32:
        raise ValueError(f"a sentence of {n_words:,} words is too long for this model's encoder")
    return &encoded[0, 0]


cdef int _check_rows(const int32_t[:, ::1] features, int32_t n_words, int32_t n_affixes) except -1:
    cdef Py_ssize_t word
    cdef int column
    cdef bint bad = False
    for word in range(features.shape[0]):
        bad |= <unsigned>features[word, ly.WORD] >= <unsigned>n_words
        for column in range(ly.SHAPE, ly.N_FEATURES):
            bad |= <unsigned>features[word, column] >= <unsigned>n_affixes
    if bad:
        raise ValueError("a word or affix is outside the model's tables")
    return 0
