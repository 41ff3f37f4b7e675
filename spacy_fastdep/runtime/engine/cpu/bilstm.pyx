"""The BiLSTM, in bytes. Sentences share each step's products, and nothing else."""
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from ...text.workspace cimport Workspace, poll
from . cimport layers as ly
from .network cimport Encoder, Network

from ..fixed_point import aligned_zeros

cdef enum:
    # Sentences in a step: enough to use each weight many times while it is in the L1 cache.
    LANES = 16
    BYTE_ZERO = 128
    POLL_INTERVAL = 1 << 12


cdef struct Lane:
    int32_t word
    int32_t last


cdef struct Work:
    const ly.Batch* batch
    int32_t first, n_sentences
    const int32_t* sentences  # each one's first and last word
    # A lane's input is the layer below's output, if any, and then its own last state.
    uint8_t* inputs
    float* cells
    int32_t* sums
    int16_t* rows
    const uint8_t* below
    uint8_t* states


cdef class BiLSTM(Encoder):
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

    cdef const int16_t* encode(
        self, const ly.Batch* batch, int32_t first, int32_t end, const ly.Scratch* scratch,
        Workspace space,
    ) except NULL nogil:
        cdef size_t width = self.width, n_words = end - first, n_out = self.projection.n_out
        cdef uint8_t* states = <uint8_t*>space.take(4 * n_words * width)
        cdef int16_t* encoded = <int16_t*>space.take(n_words * n_out * sizeof(int16_t))
        cdef int32_t* sentences = <int32_t*>space.take(2 * n_words * sizeof(int32_t))
        cdef Work work
        work.batch, work.first, work.states = batch, first, NULL
        work.sentences, work.n_sentences = sentences, _longest_first(sentences, batch, first, end)
        work.inputs = <uint8_t*>space.take(LANES * 3 * width)
        work.cells = <float*>space.take(LANES * width * sizeof(float))
        work.sums = <int32_t*>space.take(LANES * max(4 * width, n_out) * sizeof(int32_t))
        work.rows = <int16_t*>space.take(4 * width * sizeof(int16_t))
        cdef int depth, direction
        for depth in range(self.depth):
            work.below, work.states = work.states, states + depth % 2 * 2 * n_words * width
            for direction in range(2):
                self._run(&self.layers[2 * depth + direction], direction, &work)
            memset(work.rows, 0, 4 * width * sizeof(int16_t))
        self._project(work.states, n_words, work.sums, encoded)
        return encoded

    cdef int _run(self, const ly.ByteLayer* layer, int direction, Work* work) except -1 nogil:
        # A lane takes the next sentence as soon as it has finished one.
        cdef const ly.fd_kernels* kernels = self.network.kernels
        cdef size_t width = self.width, n_below = layer.n_in - width, word
        cdef Lane[LANES] lanes
        cdef int lane, n_lanes = 0, steps = 0
        cdef int32_t taken = 0, first = work.first
        cdef const int32_t* ends
        cdef uint8_t* state
        while n_lanes or taken < work.n_sentences:
            while n_lanes < LANES and taken < work.n_sentences:
                ends = work.sentences + 2 * <size_t>taken
                lanes[n_lanes] = Lane(ends[direction], ends[1 - direction])
                memset(work.inputs + n_lanes * layer.n_in + n_below, BYTE_ZERO, width)
                memset(work.cells + n_lanes * width, 0, width * sizeof(float))
                n_lanes, taken = n_lanes + 1, taken + 1
            for lane in range(n_lanes):
                word = lanes[lane].word - first
                if n_below:
                    memcpy(work.inputs + lane * layer.n_in, work.below + word * n_below, n_below)
                else:
                    self._prefetch(work.batch, lanes[lane].word, direction)
            kernels.multiply_bytes(
                work.sums, work.inputs, layer.weights, layer.zero_sums,
                n_lanes, layer.n_in, layer.n_out,
            )
            # From the last, so that a finished lane can take the last one's place.
            for lane in range(n_lanes - 1, -1, -1):
                word, state = lanes[lane].word - first, work.inputs + lane * layer.n_in + n_below
                if not n_below:
                    self._look_up(work.batch, lanes[lane].word, direction, work.rows)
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
                poll()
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
        self, const uint8_t* states, size_t n_words, int32_t* sums, int16_t* out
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
                poll()
        return 0


cdef int _longer_first(const void* one, const void* other) noexcept nogil:
    cdef const int32_t* a = <const int32_t*>one
    cdef const int32_t* b = <const int32_t*>other
    return (b[1] - b[0]) - (a[1] - a[0])


cdef int32_t _longest_first(
    int32_t* sentences, const ly.Batch* batch, int32_t first, int32_t end
) noexcept nogil:
    # Gives their number. In this order the lanes run dry together.
    cdef size_t count = 0
    while first < end:
        sentences[2 * count] = first
        first = ly.next_start(batch, first + 1, end)
        sentences[2 * count + 1] = first - 1
        count += 1
    qsort(sentences, count, 2 * sizeof(int32_t), _longer_first)
    return count
