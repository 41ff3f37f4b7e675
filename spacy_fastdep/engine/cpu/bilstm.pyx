"""The BiLSTM, in bytes. Sentences share each step's products, and nothing else."""
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from . cimport layers as ly
from .job cimport Job
from .network cimport Network

import numpy

from ..fixed_point import aligned_empty, aligned_zeros

cdef enum:
    # Sentences in a step: enough to use each weight many times while it is in the L1 cache.
    LANES = 16
    BYTE_ZERO = 128
    POLL_INTERVAL = 1 << 12


cdef struct Lane:
    int32_t word
    int32_t last


cdef struct Work:
    # A lane's input is the layer below's output, if any, and then its own last state.
    uint8_t* inputs
    float* cells
    int32_t* sums
    int16_t* rows
    const uint8_t* below
    uint8_t* states


cdef class BiLSTM:
    """Any number of threads may share it."""

    cdef Network network
    cdef ly.ByteLayer* layers
    cdef ly.ByteLayer projection
    cdef int depth, width

    def __init__(self, Network network not None, encoder):
        self.network, self.depth = network, len(encoder.layers)
        room = aligned_zeros((2 * self.depth, sizeof(ly.ByteLayer)), "uint8")
        self.layers = <ly.ByteLayer*>network.keep(room)
        for index, layer in enumerate([one for pair in encoder.layers for one in pair]):
            self.layers[index] = network.byte_layer(layer)
        self.projection = network.byte_layer(encoder.projection)
        self.width = self.layers[0].n_out // 4
        if self.width > ly.FD_MAX_CELLS:
            raise ValueError("the BiLSTM is too wide for the engine")

    def encode(self, Job job not None, int32_t first, int32_t end):
        """The encoded rows of the whole sentences from `first` to before `end`."""
        if job.network is not self.network or not 0 <= first < end <= job.batch.length:
            raise ValueError("these words are not the job's")
        cdef size_t width = self.width, n_words = end - first, n_out = self.projection.n_out
        cdef uint8_t[:, :, ::1] states = numpy.empty((2, n_words, 2 * width), "uint8")
        cdef uint8_t[::1] inputs = numpy.zeros(LANES * 3 * width, "uint8")
        cdef float[::1] cells = numpy.zeros(LANES * width, "float32")
        cdef int32_t[::1] sums = aligned_zeros((LANES * max(4 * width, n_out),), "int32")
        cdef int16_t[::1] rows = aligned_zeros((4 * width,), "int16")
        encoded = aligned_empty((n_words, n_out), "int16")
        cdef int16_t[:, ::1] out = encoded
        cdef Work work = Work(&inputs[0], &cells[0], &sums[0], &rows[0], NULL, NULL)
        cdef const int32_t[:, ::1] sentences = _longest_first(job, first, end)
        cdef const ly.ByteLayer* layer
        cdef int depth, direction
        with nogil:
            for depth in range(self.depth):
                work.below, work.states = work.states, &states[depth % 2, 0, 0]
                for direction in range(2):
                    layer = &self.layers[2 * depth + direction]
                    self._run(job, layer, direction, first, sentences, &work)
                memset(work.rows, 0, 4 * width * sizeof(int16_t))
            self._project(job, work.states, n_words, work.sums, &out[0, 0])
        return encoded

    cdef int _run(
        self,
        Job job,
        const ly.ByteLayer* layer,
        int direction,
        int32_t first,
        const int32_t[:, ::1] sentences,
        Work* work,
    ) except -1 nogil:
        # A lane takes the next sentence as soon as it has finished one.
        cdef const ly.fd_kernels* kernels = self.network.kernels
        cdef size_t width = self.width, n_below = layer.n_in - width, word
        cdef Lane[LANES] lanes
        cdef int lane, n_lanes = 0, steps = 0
        cdef Py_ssize_t taken = 0
        cdef uint8_t* state
        while n_lanes or taken < sentences.shape[0]:
            while n_lanes < LANES and taken < sentences.shape[0]:
                lanes[n_lanes] = Lane(sentences[taken, direction], sentences[taken, 1 - direction])
                memset(work.inputs + n_lanes * layer.n_in + n_below, BYTE_ZERO, width)
                memset(work.cells + n_lanes * width, 0, width * sizeof(float))
                n_lanes, taken = n_lanes + 1, taken + 1
            for lane in range(n_lanes):
                word = lanes[lane].word - first
                if n_below:
                    memcpy(work.inputs + lane * layer.n_in, work.below + word * n_below, n_below)
                else:
                    self._prefetch(&job.batch, lanes[lane].word, direction)
            kernels.multiply_bytes(
                work.sums, work.inputs, layer.weights, layer.zero_sums,
                n_lanes, layer.n_in, layer.n_out,
            )
            # From the last, so that a finished lane can take the last one's place.
            for lane in range(n_lanes - 1, -1, -1):
                word, state = lanes[lane].word - first, work.inputs + lane * layer.n_in + n_below
                if not n_below:
                    self._look_up(&job.batch, lanes[lane].word, direction, work.rows)
                kernels.lstm_cell(
                    state, work.cells + lane * width, work.sums + lane * layer.n_out,
                    layer.scales, layer.bias, work.rows, width,
                )
                memcpy(work.states + (2 * word + direction) * width, state, width)
                if lanes[lane].word != lanes[lane].last:
                    lanes[lane].word += 1 - 2 * direction
                    continue
                n_lanes -= 1
                if lane != n_lanes:
                    lanes[lane] = lanes[n_lanes]
                    memcpy(state, work.inputs + n_lanes * layer.n_in + n_below, width)
                    memcpy(
                        work.cells + lane * width, work.cells + n_lanes * width,
                        width * sizeof(float),
                    )
            steps += 1
            if steps % POLL_INTERVAL == 0:
                job.poll()
        return 0

    cdef inline void _prefetch(
        self, const ly.Batch* batch, int32_t word, int direction
    ) noexcept nogil:
        cdef const ly.Hidden* table = &self.network.encoder
        cdef uint32_t row = ly.first_row(table.words, ly.features_of(batch, word)[ly.WORD])
        ly.prefetch_units(table.table + row + direction * table.width, table.width)

    cdef inline void _look_up(
        self, const ly.Batch* batch, int32_t word, int direction, int16_t* out
    ) noexcept nogil:
        cdef const ly.Hidden* table = &self.network.encoder
        cdef uint32_t[ly.N_FEATURES] rows
        cdef int n_rows = ly.spelling_rows(
            table, ly.features_of(batch, word), direction * table.width, rows
        )
        self.network.kernels.sum_rows(out, table.table, table.table, rows, n_rows, table.width)

    cdef int _project(
        self, Job job, const uint8_t* states, size_t n_words, int32_t* sums, int16_t* out
    ) except -1 nogil:
        cdef const ly.ByteLayer* layer = &self.projection
        cdef size_t word
        for word in range(n_words):
            if word % LANES == 0:
                self.network.kernels.multiply_bytes(
                    sums, states + word * layer.n_in, layer.weights, layer.zero_sums,
                    min(<size_t>LANES, n_words - word), layer.n_in, layer.n_out,
                )
            self.network.kernels.narrow(
                out + word * layer.n_out, sums + word % LANES * layer.n_out,
                layer.scales, layer.bias, layer.n_out,
            )
            if (word + 1) % POLL_INTERVAL == 0:
                job.poll()
        return 0


cdef int _longer_first(const void* one, const void* other) noexcept nogil:
    cdef const int32_t* a = <const int32_t*>one
    cdef const int32_t* b = <const int32_t*>other
    return (b[1] - b[0]) - (a[1] - a[0])


cdef int32_t[:, ::1] _longest_first(Job job, int32_t first, int32_t end):
    # Each sentence's first and last word. In this order the lanes run dry together.
    cdef int32_t[:, ::1] sentences = numpy.empty((end - first, 2), "int32")
    cdef int count = 0
    while first < end:
        sentences[count, 0] = first
        first = ly.next_start(&job.batch, first + 1, end)
        sentences[count, 1] = first - 1
        count += 1
    qsort(&sentences[0, 0], count, 2 * sizeof(int32_t), _longer_first)
    return sentences[:count]
