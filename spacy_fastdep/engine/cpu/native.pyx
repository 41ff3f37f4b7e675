"""Runs the loops over ranges of a batch, without the GIL."""
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uintptr_t
from libc.stdlib cimport free, malloc

from ...transitions cimport state as st
from . cimport layers as ly
from . cimport parsing, tagging

import numpy

from ...transitions.slots import child_columns, slot_array
from ..arrays import Parses
from ..tables import CLASS_BLOCK, PADDING_SCORE, aligned_zeros, round_up

cdef enum:
    ALIGNMENT = 64
    # Inside one huge sentence, look for Ctrl-C after this many words or transitions.
    POLL_INTERVAL = 1 << 15


def supported_kernels():
    """The instruction sets that this CPU can run, fastest first."""
    names = []
    while ly.fd_supported(len(names)) != NULL:
        names.append(ly.fd_supported(len(names)).name.decode())
    return names


cdef class Network:
    """A model's tables, laid out for one instruction set. Any number of threads may share it."""

    cdef const ly.fd_kernels* kernels
    cdef ly.Hidden segmenter, tagger
    cdef ly.Output starts, tags
    cdef parsing.Parser parser
    cdef int64_t runner_up_margin
    cdef int32_t n_words, n_affixes
    cdef list memory

    def __init__(self, tables, kernel):
        self.kernels = ly.fd_supported(supported_kernels().index(kernel))
        self.memory = []
        self.segmenter = self._hidden(tables.segmenter)
        self.starts = self._output(tables.starts, as_pair=True)
        self.tagger = self._hidden(tables.tagger)
        self.tags = self._output(tables.tags, as_pair=False)
        self.runner_up_margin = tables.runner_up_margin
        self.n_words = tables.tagger.shapes["words"][0]
        self.n_affixes = tables.tagger.shapes["affixes"][0]
        self.parser.kernels = self.kernels
        self.parser.hidden = self._hidden(tables.parser)
        self.parser.actions = self._output(tables.actions, as_pair=True)
        self.parser.labels = self._output(tables.labels, as_pair=False)
        self.parser.n_tags = self.tags.n_classes
        self._place_slots(tables.slots)

    cdef void* _keep(self, array) except NULL:
        self.memory.append(array)
        return <void*><uintptr_t>array.ctypes.data

    cdef ly.Hidden _hidden(self, rows) except *:
        cdef ly.Hidden layer
        layer.table = <const int16_t*>self._keep(rows.table)
        layer.width = rows.width
        layer.places = rows.shapes["words"][1]
        if layer.places > ly.MAX_PLACES:
            raise ValueError(f"the engine reads at most {ly.MAX_PLACES} slots")
        layer.words = _feature(rows, "words")
        layer.affixes = _feature(rows, "affixes")
        layer.spaces = _feature(rows, "spaces")
        layer.tags = _feature(rows, "tags")
        layer.labels = _feature(rows, "labels")
        return layer

    cdef ly.Output _output(self, scorer, bint as_pair) except *:
        cdef ly.Output output
        width, n_classes = scorer.weights.shape
        if n_classes >= 2**16 - 1:
            raise ValueError("the engine allows at most 65,534 tags or labels")
        n_padded = round_up(n_classes, CLASS_BLOCK)
        if as_pair:
            weights = aligned_zeros((2, width), "int16")
            weights[:] = scorer.weights.T
        else:
            weights = aligned_zeros((width // 2, n_padded, 2), "int16")
            weights[:, :n_classes] = scorer.weights.reshape(width // 2, 2, -1).transpose(0, 2, 1)
        bias = aligned_zeros((n_padded,), "int32")
        bias[:n_classes], bias[n_classes:] = scorer.bias, PADDING_SCORE
        output.weights = <const int16_t*>self._keep(weights)
        output.bias = <const int32_t*>self._keep(bias)
        output.n_classes, output.n_padded = n_classes, n_padded
        output.per_logit = scorer.per_logit
        return output

    cdef int _place_slots(self, slots) except -1:
        cdef parsing.Place* place
        children = child_columns(slots)
        for column, (area, depth, relation) in enumerate(slot_array(tuple(slots)).tolist()):
            if area == st.STACK:
                place = &self.parser.stack_places[self.parser.n_stack_places]
                self.parser.n_stack_places += 1
            else:
                place = &self.parser.buffer_places[self.parser.n_buffer_places]
                self.parser.n_buffer_places += 1
            place.slot.area, place.slot.depth, place.slot.relation = area, depth, relation
            place.row = column * self.parser.hidden.width
            if column in children:
                place.label_row = children.index(column) * self.parser.hidden.width
        return 0

    cdef void* _allocate(self, ly.Scratch* scratch) except NULL:
        cdef size_t width = max(self.segmenter.width, self.tagger.width, self.parser.hidden.width)
        cdef size_t n_scores = max(self.tags.n_padded, self.parser.labels.n_padded)
        cdef char* memory = <char*>malloc(ALIGNMENT + 4 * width + 4 * n_scores)
        if memory == NULL:
            raise MemoryError
        scratch.units = <int16_t*>(memory + ALIGNMENT - <uintptr_t>memory % ALIGNMENT)
        scratch.buffer_sums = scratch.units + width
        scratch.scores = <int32_t*>(scratch.buffer_sums + width)
        return memory


cdef ly.Feature _feature(rows, name) except *:
    cdef ly.Feature feature
    feature.offset = rows.offsets.get(name, 0)
    feature.stride = rows.shapes.get(name, (0, 0))[1] * rows.width
    return feature


cdef class Job:
    """One non-empty batch on its way through a network.

    Call `segment` over all the words, then `tag` and `parse`. Threads may take different
    ranges. A range's sentences are those that start in it.
    """

    cdef Network network
    cdef ly.Batch batch
    cdef object words, runners_up
    cdef readonly object parses
    cdef public bint cancelled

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
        self.runners_up = numpy.zeros(length, numpy.uint16)
        self.parses = Parses(
            words.starts.copy(),
            numpy.zeros(length, numpy.uint16),
            numpy.empty(length, numpy.int32),
            numpy.empty(length, numpy.uint16),
            numpy.ones(length, numpy.float32) if with_probabilities else None,
        )
        cdef int8_t[::1] starts = self.parses.starts
        cdef uint16_t[::1] tags = self.parses.tags, runners_up = self.runners_up
        cdef uint16_t[::1] labels = self.parses.labels
        cdef int32_t[::1] heads = self.parses.heads
        cdef float[::1] probabilities = self.parses.probabilities
        starts[0] = 1
        self.batch = ly.Batch(
            length, &features[0, 0], &flags[0], &starts[0], &tags[0], &runners_up[0],
            &heads[0], &labels[0], NULL,
        )
        if with_probabilities:
            self.batch.probabilities = &probabilities[0]

    def segment(self, int32_t begin, int32_t stop):
        cdef Network network = self.network
        cdef ly.Scratch scratch
        cdef int32_t word
        cdef void* memory = network._allocate(&scratch)
        with nogil:
            for word in range(max(begin, 0), min(stop, self.batch.length)):
                if self.batch.starts[word] == 0:
                    tagging.decide_start(
                        network.kernels, &network.segmenter, &network.starts,
                        &self.batch, word, &scratch,
                    )
        free(memory)

    def tag(self, int32_t begin, int32_t stop):
        cdef Network network = self.network
        cdef ly.Scratch scratch
        cdef int32_t first, end, word
        cdef void* memory = network._allocate(&scratch)
        try:
            with nogil:
                stop = min(stop, self.batch.length)
                first = self._next_start(max(begin, 0), stop)
                while first < stop:
                    end = self._next_start(first + 1, self.batch.length)
                    for word in range(first, end):
                        if (word - first + 1) % POLL_INTERVAL == 0:
                            self._poll()
                        tagging.decide_tags(
                            network.kernels, &network.tagger, &network.tags,
                            network.runner_up_margin, &self.batch, word, first, end, &scratch,
                        )
                    first = end
        finally:
            free(memory)

    def parse(self, int32_t begin, int32_t stop):
        cdef const parsing.Parser* parser = &self.network.parser
        cdef ly.Scratch scratch
        cdef parsing.Sentence sentence
        cdef int32_t first, end
        cdef int64_t steps
        stop = min(stop, self.batch.length)
        begin = self._next_start(max(begin, 0), stop)
        if begin >= stop:
            return
        cdef size_t room = self._next_start(stop, self.batch.length) - begin + st.MAX_DEPTH
        cdef void* memory = self.network._allocate(&scratch)
        cdef st.Item* items = <st.Item*>malloc(room * sizeof(st.Item))
        cdef parsing.WordRows* words = <parsing.WordRows*>malloc(room * sizeof(parsing.WordRows))
        try:
            if items == NULL or words == NULL:
                raise MemoryError
            with nogil:
                first = begin
                while first < stop:
                    end = self._next_start(first + 1, self.batch.length)
                    sentence = parsing.start_sentence(parser, &self.batch, first, end, items, words)
                    for steps in range(1, 2 * <int64_t>(end - first)):
                        if steps % POLL_INTERVAL == 0:
                            self._poll()
                        parsing.step(parser, &self.batch, &sentence, &scratch)
                    first = end
        finally:
            free(memory)
            free(items)
            free(words)

    cdef inline int32_t _next_start(self, int32_t word, int32_t limit) noexcept nogil:
        while word < limit and self.batch.starts[word] != 1:
            word += 1
        return word

    cdef int _poll(self) except -1 with gil:
        PyErr_CheckSignals()
        if self.cancelled:
            raise InterruptedError("the batch was cancelled")
        return 0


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
