"""The gated scan, and the tagging that goes with it."""
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t

from ...text.workspace cimport Workspace, poll
from . cimport layers as ly
from . cimport tagging
from .network cimport Encoder, Network

import numpy

cdef enum:
    # How many words ahead rows are sent for.
    LEAD = 6
    POLL_INTERVAL = 1 << 14


cdef class Scan(Encoder):
    cdef ly.ByteLayer projection
    cdef ly.Output feedback
    cdef const float* feedback_scales
    cdef const float* zeros
    cdef const int16_t* tagger_gains
    cdef const int16_t* slot_gains

    def __init__(self, Network network not None, scan):
        self.network, self.projection = network, network.byte_layer(scan.projection)
        self.tags = True
        self.feedback = network.output(scan.feedback)
        scales = numpy.full(self.feedback.n_classes, 1 / scan.feedback.per_logit, "float32")
        self.feedback_scales = <const float*>network.keep(scales)
        self.zeros = <const float*>network.keep(numpy.zeros_like(scales))
        self.tagger_gains = <const int16_t*>network.keep(scan.tagger_gains)
        self.slot_gains = <const int16_t*>network.keep(scan.slot_gains)

    cdef const int16_t* encode(
        self, const ly.Batch* batch, int32_t first, int32_t end, const ly.Scratch* scratch,
        Workspace space,
    ) except NULL nogil:
        cdef size_t n_words = end - first, n_states = self.projection.n_in
        cdef size_t stride = self.network.parser.encoded_stride, n_out = self.projection.n_out
        # The gates are done with before the rows are written, so they share their memory.
        cdef int16_t* rows = <int16_t*>space.take(2 * n_words * max(stride, 2 * n_states))
        cdef int16_t* block = <int16_t*>space.take(2 * (3 * ly.BLOCK + 1) * n_out)
        cdef uint8_t* states = <uint8_t*>space.take(n_words * n_states)
        cdef int32_t begin = first, stop
        while begin < end:
            stop = ly.next_start(batch, begin + 1, end)
            self._scan(batch, begin, stop, rows, states + (begin - first) * n_states)
            begin = stop
        begin = first
        while begin < end:
            stop = min(begin + ly.BLOCK, end)
            self._tag(
                batch, begin, stop, states + (begin - first) * n_states, block, scratch,
                rows + (begin - first) * stride,
            )
            begin = stop
            if (begin - first) % POLL_INTERVAL == 0:
                poll()
        return rows

    cdef int _scan(
        self, const ly.Batch* batch, int32_t first, int32_t end, int16_t* gates, uint8_t* states
    ) except -1 nogil:
        cdef const ly.fd_kernels* kernels = self.network.kernels
        cdef const ly.Hidden* layer = &self.network.encoder
        cdef uint32_t[ly.MAX_ROWS] rows
        cdef int32_t word, seen, n_rows, radius = layer.places // 2
        for word in range(first, end):
            ly.prefetch_word(layer, batch, word + LEAD, layer.places)
            n_rows = 0
            for seen in range(max(word - radius, first), min(word + radius + 1, end)):
                n_rows += ly.spelling_rows(
                    layer, ly.features_of(batch, seen), (seen - word + radius) * layer.width,
                    rows + n_rows,
                )
            kernels.sum_rows(
                gates + <size_t>(word - first) * layer.width, layer.table, layer.table, rows,
                n_rows, layer.width,
            )
            if (word + 1 - first) % POLL_INTERVAL == 0:
                poll()
        kernels.scan(states, gates, end - first, layer.width // 4)
        return 0

    cdef void _tag(
        self,
        const ly.Batch* batch,
        int32_t begin,
        int32_t end,
        const uint8_t* states,
        int16_t* block,
        const ly.Scratch* scratch,
        int16_t* out,
    ) noexcept nogil:
        cdef const ly.fd_kernels* kernels = self.network.kernels
        cdef const ly.Hidden* tagger = &self.network.tagger
        cdef const ly.ByteLayer* layer = &self.projection
        cdef int i, width = self.feedback.n_classes, n_out = layer.n_out
        cdef int32_t* sums = <int32_t*>block
        cdef int16_t* vectors = block + 2 * ly.BLOCK * n_out
        cdef int16_t* extra = vectors + ly.BLOCK * n_out
        kernels.multiply_bytes(
            sums, states, layer.weights, layer.zero_sums, end - begin, layer.n_in, n_out
        )
        tagging.read_windows(kernels, tagger, batch, begin, end, True, scratch)
        for i in range(end - begin):
            kernels.narrow(vectors + i * n_out, sums + i * n_out, layer.scales, layer.bias, width)
            kernels.add_scaled(
                tagging.window_of(tagger, scratch, begin + i, end), vectors + i * n_out,
                self.tagger_gains, tagger.width,
            )
        tagging.decide_tags(
            kernels, tagger, &self.network.tags, self.network.runner_up_margin, batch, begin, end,
            scratch,
        )
        tagging.decide_entities(kernels, tagger, &self.network.entities, batch, begin, end, scratch)
        for i in range(end - begin):
            kernels.score_sparse(
                sums + i * n_out, tagging.window_of(tagger, scratch, begin + i, end),
                <const int16_t*>self.feedback.weights, <const int32_t*>self.feedback.bias,
                tagger.width, width,
            )
        for i in range(end - begin):
            kernels.narrow(extra, sums + i * n_out, self.feedback_scales, self.zeros, width)
            kernels.spread(
                out + i * ly.FD_SCAN_SLOTS * width, vectors + i * n_out, extra, self.slot_gains,
                width,
            )
