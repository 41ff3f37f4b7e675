"""Runs the loops over ranges of a batch, without the GIL."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uintptr_t
from libc.stdlib cimport free, malloc

from ...transitions cimport state as st
from . cimport head as hd
from . cimport layers as ly
from . cimport parsing, tagging
from .network cimport Network
from .slot_rows cimport WordRows

import numpy

from ..arrays import blank_outputs

cdef enum:
    # Inside one huge sentence, look for Ctrl-C after this many words or transitions.
    POLL_INTERVAL = 1 << 15


cdef class Job:
    """One non-empty batch on its way through a network.

    Call `segment` over all the words. Then call `tag` and `parse` on runs of whole sentences,
    as `sentences` gives them. Threads may take different ranges.
    """

    def __init__(
        self, Network network not None, words, bint with_probabilities, bint with_entities=False
    ):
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
        outputs = blank_outputs(numpy, words.starts, with_probabilities, with_entities)
        self.outputs = outputs
        cdef int8_t[::1] starts = outputs["starts"]
        cdef uint16_t[::1] tags = outputs["tags"], labels = outputs["labels"]
        cdef uint16_t[:, ::1] tag_rows = self.tag_rows
        cdef int32_t[::1] heads = outputs["heads"]
        cdef float[::1] probabilities = outputs.get("probabilities")
        cdef uint16_t[::1] entities = outputs.get("entities")
        starts[0] = 1
        self.batch = ly.Batch(
            length, &features[0, 0], &flags[0], &starts[0], &tags[0], &tag_rows[0, 0],
            &heads[0], &labels[0], NULL, NULL,
        )
        if with_probabilities:
            self.batch.probabilities = &probabilities[0]
        if with_entities and network.entities.weights:
            self.batch.entities = &entities[0]

    def segment(self, int32_t begin, int32_t stop):
        cdef Network network = self.network
        cdef ly.Scratch scratch
        cdef void* memory = network.allocate(&scratch)
        begin, stop = max(begin, 0), min(stop, self.batch.length)
        with nogil:
            while begin < stop:
                tagging.decide_starts(
                    network.kernels, &network.segmenter, &network.starts,
                    &self.batch, begin, min(begin + ly.BLOCK, stop), &scratch,
                )
                begin += ly.BLOCK
        free(memory)

    def sentences(self, int32_t begin, int32_t stop):
        """The first word, and the end, of the sentences that start in a range."""
        stop = min(stop, self.batch.length)
        cdef int32_t first = ly.next_start(&self.batch, max(begin, 0), stop)
        return first, ly.next_start(&self.batch, stop, self.batch.length) if first < stop else first

    def tag(self, int32_t first, int32_t stop):
        cdef Network network = self.network
        cdef ly.Scratch scratch
        cdef int32_t end, n_blocks = 0
        if not network.tagger.table:
            return
        first, stop = max(first, 0), min(stop, self.batch.length)
        cdef void* memory = network.allocate(&scratch)
        try:
            with nogil:
                while first < stop:
                    end = min(first + ly.BLOCK, stop)
                    tagging.read_windows(
                        network.kernels, &network.tagger, &self.batch, first, end, True, &scratch
                    )
                    tagging.decide_tags(
                        network.kernels, &network.tagger, &network.tags, network.runner_up_margin,
                        &self.batch, first, end, &scratch,
                    )
                    tagging.decide_entities(
                        network.kernels, &network.tagger, &network.entities, &self.batch, first,
                        end, &scratch,
                    )
                    first += ly.BLOCK
                    n_blocks += 1
                    if n_blocks % (POLL_INTERVAL // ly.BLOCK) == 0:
                        self.poll()
        finally:
            free(memory)

    def parse(self, int32_t first, int32_t stop, const int16_t[:, ::1] encoded=None):
        cdef const parsing.Parser* parser = &self.network.parser
        cdef parsing.Queue queue = self.queue_of(first, stop, encoded)
        cdef parsing.Sentence[parsing.LANES] lanes
        cdef ly.Scratch scratch
        cdef int n_lanes = 0
        cdef int64_t n_turns = 0
        cdef size_t room = stop - first + st.MAX_DEPTH
        cdef int32_t word
        for word in range(first, stop):
            room += st.MAX_DEPTH * (self.batch.starts[word] == 1)
        cdef void* memory = self.network.allocate(&scratch)
        cdef st.Item* items = <st.Item*>malloc(room * sizeof(st.Item))
        cdef WordRows* words = <WordRows*>malloc(room * sizeof(WordRows))
        try:
            if items == NULL or words == NULL:
                raise MemoryError
            queue.items, queue.words = items, words
            with nogil:
                while n_lanes < parsing.LANES:
                    lanes[n_lanes].scratch = hd.scratch_for_lane(&parser.head, &scratch, n_lanes)
                    if not parsing.take_sentence(parser, &self.batch, &queue, &lanes[n_lanes]):
                        break
                    n_lanes += 1
                while n_lanes:
                    n_lanes = parsing.take_turns(parser, &self.batch, &queue, lanes, n_lanes)
                    n_turns += 1
                    if n_turns % POLL_INTERVAL == 0:
                        self.poll()
        finally:
            free(memory)
            free(items)
            free(words)

    cdef parsing.Queue queue_of(
        self, int32_t first, int32_t stop, const int16_t[:, ::1] encoded
    ) except *:
        # It has no room for states yet.
        cdef parsing.Queue queue = parsing.Queue(first, stop, NULL, NULL, NULL)
        if not 0 <= first < stop <= self.batch.length:
            raise ValueError("these words are not the job's")
        if self.network.parser.encoded_stride:
            queue.encoded = _encoded_rows(encoded, stop - first, self.network.parser.encoded_stride)
        return queue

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
