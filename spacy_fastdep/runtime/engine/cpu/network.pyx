"""A model's tables, laid out as the native loops read them."""
from libc.stdint cimport int8_t, int16_t, int32_t, uint16_t, uintptr_t

from ....transitions cimport state as st
from . cimport layers as ly
from . cimport slot_rows as sr
from .instruction_sets cimport kernels_named

import numpy

from ....transitions.slots import child_columns, slot_array, tag_columns, word_columns
from ....storage.settings import ACTIVATIONS
from ..fixed_point import (
    BYTE_BLOCK, BYTE_ZERO, CLASS_BLOCK, PADDING_SCORE, aligned_zeros, padded, round_up
)


cdef class Network:
    """For one instruction set. Any number of threads may share it."""

    def __init__(self, tables, kernel):
        self.kernels = kernels_named(kernel)
        self.memory = []
        self.segmenter = self._hidden(tables.segmenter)
        self.starts = self.output(tables.starts, True)
        self.n_words = tables.segmenter.shapes["words"][0]
        self.n_affixes = tables.segmenter.shapes["affixes"][0]
        self.n_tags = tables.parser.shapes.get("tags", (0, 0))[0] // 2
        if tables.tagger:
            self.tagger = self._hidden(tables.tagger)
            self.tags = self.output(tables.tags)
            self.entities = self.output(tables.entities)
            self.runner_up_margin = tables.runner_up_margin
        if tables.scan:
            self.parser.encoded_stride = tables.scan.slot_gains.size
            self.encoder = self._hidden(tables.scan.gates)
        if tables.encoder:
            self.parser.encoded_stride = len(tables.encoder.projection.bias)
            if tables.encoder.rows:
                self.encoder = self._hidden(tables.encoder.rows)
            for name, scores in tables.encoder.heads.items():
                head = ["tags", "entities"].index(name)
                self.first_scores[head] = scores.start
                self.n_scores[head] = scores.stop - scores.start
        self.parser.kernels = self.kernels
        self.parser.hidden = self._hidden(tables.parser)
        self._place_head(tables.head)
        if tables.label_sets:
            self._place_label_sets(tables.label_sets, tables.head.labels)
        self._place_slots(tables.slots, tables.encoded_columns)

    cdef void* keep(self, array) except NULL:
        self.memory.append(array)
        return <void*><uintptr_t>array.ctypes.data

    cdef int take_scratch(self, ly.Scratch* scratch, Workspace space) except -1 nogil:
        # For a block of words or lanes. Each has two sets of scores, as long as a layer or more.
        cdef size_t width = max(self.segmenter.width, self.tagger.width, self.parser.hidden.width)
        cdef size_t n_scores = 2 * max(
            <int>width, self.tags.n_padded, self.entities.n_padded, self.parser.head.labels.n_padded
        )
        scratch.units = <int16_t*>space.take(ly.BLOCK * 8 * (width + n_scores))
        scratch.buffer_sums = scratch.units + ly.BLOCK * width
        scratch.scores = <int32_t*>(scratch.buffer_sums + ly.BLOCK * width)
        scratch.floats = <float*>(scratch.scores + ly.BLOCK * n_scores)
        scratch.logits = scratch.floats + ly.BLOCK * width
        return 0

    cdef ly.ByteLayer byte_layer(self, layer) except *:
        n_in, n_out = layer.weights.shape
        layout = layer.weights.reshape(n_in // 4, 4, -1, BYTE_BLOCK).transpose(2, 0, 3, 1)
        weights, zero_sums = aligned_zeros(layout.shape, "int8"), aligned_zeros((n_out,), "int32")
        weights[:] = layout
        zero_sums[:] = layer.weights.sum(axis=0, dtype="int32") * -BYTE_ZERO
        return ly.ByteLayer(
            <const int8_t*>self.keep(weights),
            <const int32_t*>self.keep(zero_sums),
            <const float*>self.keep(layer.scales),
            <const float*>self.keep(layer.bias),
            n_in,
            n_out,
        )

    cdef ly.Hidden _hidden(self, rows) except *:
        cdef ly.Hidden layer
        layer.table = <const int16_t*>self.keep(rows.table)
        layer.width = rows.width
        layer.places = rows.shapes.get("words", (0, 0))[1]
        layer.words = _feature(rows, "words")
        layer.affixes = _feature(rows, "affixes")
        layer.spaces = _feature(rows, "spaces")
        layer.tags = _feature(rows, "tags")
        layer.labels = _feature(rows, "labels")
        return layer

    cdef ly.Output output(self, scorer, bint as_pair=False) except *:
        if scorer is None:
            return ly.Output(NULL, NULL, 0, 0, 1)
        width, n_classes = scorer.weights.shape
        if n_classes >= 2**15 - 1:
            raise ValueError("the engine allows at most 32,766 tags or labels")
        n_padded = round_up(n_classes, CLASS_BLOCK)
        bias = aligned_zeros((n_padded,), scorer.bias.dtype)
        bias[:n_classes], bias[n_classes:] = scorer.bias, PADDING_SCORE
        if scorer.weights.dtype == numpy.float32:
            layout = padded(scorer.weights, n_padded)
        elif as_pair:
            layout = scorer.weights.T
        else:
            layout = padded(scorer.weights, n_padded).reshape(width // 2, 2, -1).transpose(0, 2, 1)
        weights = aligned_zeros(layout.shape, layout.dtype)
        weights[:] = layout
        return ly.Output(self.keep(weights), self.keep(bias), n_classes, n_padded, scorer.per_logit)

    cdef int _place_head(self, head) except -1:
        cdef ly.Output* layers = <ly.Output*>self.keep(
            aligned_zeros(((len(head.extra_layers) + 1) * sizeof(ly.Output),), "uint8")
        )
        for depth, layer in enumerate(head.extra_layers):
            layers[depth] = self.output(layer)
        self.parser.head.kernels = self.kernels
        self.parser.head.width = self.parser.hidden.width
        if head.steps is not None:
            self.parser.head.steps = <const float*>self.keep(head.steps)
        self.parser.head.activation = ACTIVATIONS.index(head.activation)
        self.parser.head.extra_activation = ACTIVATIONS.index(head.extra_activation)
        self.parser.head.n_extra_layers = len(head.extra_layers)
        self.parser.head.extra_layers = layers
        self.parser.head.actions = self.output(head.actions, True)
        self.parser.head.labels = self.output(head.labels)
        self.parser.head.right_labels = self.output(head.right_labels)
        self.parser.head.label_gates = self.output(head.label_gates)
        return 0

    cdef int _place_label_sets(self, sets, labels) except -1:
        allowed = sets.allowed.reshape(-1, len(labels.bias))
        # Each list's last label is repeated to fill its last group.
        counts, listed = allowed.sum(axis=1), allowed.nonzero()[1]
        repeats = numpy.ones(len(listed), int)
        repeats[counts.cumsum() - 1] += -counts % ly.FD_LISTED
        bounds = numpy.append(0, round_up(counts, ly.FD_LISTED).cumsum())
        rows = aligned_zeros(labels.weights.T.shape, "int16")
        rows[:] = labels.weights.T
        self.parser.label_sets = parsing.LabelSets(
            <const int16_t*>self.keep(rows),
            <const uint16_t*>self.keep(listed.repeat(repeats).astype("uint16")),
            <const int32_t*>self.keep(bounds.astype("int32")),
            <const int32_t*>self.keep(sets.groups.astype("int32")),
            sets.allowed.shape[1],
        )
        return 0

    cdef int _place_slots(self, slots, list encoded) except -1:
        cdef sr.SlotList* places
        cdef sr.SlotLayout place
        cdef const ly.Hidden* layer = &self.parser.hidden
        if len(slots) > ly.MAX_PLACES:
            raise ValueError(f"the engine reads at most {ly.MAX_PLACES} slots")
        words = word_columns(slots) if layer.words.offset else []
        labels = child_columns(slots) if layer.labels.offset else []
        tags = tag_columns(slots) if layer.tags.offset else []
        for column, (area, depth, relation) in enumerate(slot_array(tuple(slots)).tolist()):
            place.slot.area, place.slot.depth, place.slot.relation = area, depth, relation
            place.from_top = relation - depth * <int>st.N_RELATIONS
            untagged = [own.index(column) * layer.width for own in (words, labels) if column in own]
            tagged = [tags.index(column) * layer.width] * 2 if column in tags else []
            place.first_row = sr.FIRST_TAG - len(untagged)
            place.offsets = (untagged + tagged + [0] * sr.ROWS_A_WORD)[:sr.ROWS_A_WORD]
            place.counts = [0] + [len(untagged + tagged[:n_tags]) for n_tags in range(3)]
            if untagged or tagged:
                places = &self.parser.stack if area == st.STACK else &self.parser.buffer
                places.places[places.count] = place
                places.count += 1
            if column in encoded:
                place.offsets[0] = encoded.index(column) * layer.width
                places = &self.parser.encoded_stack
                if area == st.BUFFER:
                    places = &self.parser.encoded_buffer
                places.places[places.count] = place
                places.count += 1
            # Children are mostly common words, whose rows are at hand already.
            self.parser.prefetch_places += column in words and relation == st.SELF
        return 0


cdef class Encoder:
    """Gives the parser a row for each word of some whole sentences. Threads may share it."""

    cdef const int16_t* encode(
        self, const ly.Batch* batch, int32_t first, int32_t end, const ly.Scratch* scratch,
        Workspace space,
    ) except NULL nogil:
        with gil:
            raise NotImplementedError


cdef ly.Feature _feature(rows, name) except *:
    cdef ly.Feature feature
    feature.offset = rows.offsets.get(name, 0)
    feature.stride = rows.shapes.get(name, (0, 0))[1] * rows.width
    return feature
