"""Runs a network over ranges of a batch, without the GIL."""
cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uintptr_t

from ...text.workspace cimport borrow, poll
from ....transitions cimport state as st
from . cimport head as hd
from . cimport parsing, tagging
from .beam_search cimport beam_from, search
from .slot_rows cimport WordRows

import numpy

from ..arrays import blank_outputs

cdef enum:
    # Inside one huge sentence, look for Ctrl-C after this many words or transitions.
    POLL_INTERVAL = 1 << 15
    # Words to parse at a time, so that each stage's tables stay in the cache for a while. An
    # encoder's rows would not.
    RUN = 8192
    ENCODED_RUN = 1024


@cython.final
cdef class Decoder:
    """Any number of threads may share it. Call `segment` over all of a batch's words, and then
    `parse` on runs of whole sentences."""

    def __init__(self, Network network not None, Encoder encoder=None):
        self.network, self.encoder = network, encoder
        self.run_length = ENCODED_RUN if network.parser.encoded_stride else RUN

    cdef int segment(
        self, const ly.Batch* batch, int32_t begin, int32_t stop, Workspace space
    ) except -1 nogil:
        cdef int n_taken = space.n_taken
        cdef ly.Scratch scratch
        self.network.take_scratch(&scratch, space)
        tagging.decide_starts(
            self.network.kernels, &self.network.segmenter, &self.network.starts, batch,
            max(begin, 0), min(stop, batch.length), &scratch,
        )
        space.n_taken = n_taken
        return 0

    cdef int parse(
        self, const ly.Batch* batch, int32_t first, int32_t end, const Beam* beam,
        const int16_t* encoded, Workspace space,
    ) except -1 nogil:
        # `encoded` is NULL unless the rows come from outside the engine.
        cdef int n_taken = space.n_taken
        cdef ly.Scratch scratch
        if <int64_t>(end - first) * self.network.parser.encoded_stride >> 32:
            _refuse(end - first)
        self.network.take_scratch(&scratch, space)
        if self.network.tagger.table and (self.encoder is None or not self.encoder.tags):
            _tag(self.network, batch, first, end, &scratch)
        if self.encoder is not None:
            encoded = self.encoder.encode(batch, first, end, &scratch, space)
        _choose_by_heads(self.network, batch, first, end, encoded)
        cdef parsing.Queue queue = parsing.Queue(first, end, NULL, NULL, encoded)
        if beam.width == 1:
            _parse_greedily(&self.network.parser, batch, queue, &scratch, space)
        else:
            search(&self.network.parser, batch, queue, beam, &scratch, space)
        space.n_taken = n_taken
        return 0


cdef int _refuse(int32_t n_words) except -1 with gil:
    raise ValueError(f"a sentence of {n_words:,} words is too long for this model's encoder")


cdef int _tag(
    Network network, const ly.Batch* batch, int32_t first, int32_t stop, const ly.Scratch* scratch
) except -1 nogil:
    cdef int32_t end, begin = first
    while begin < stop:
        end = min(begin + ly.BLOCK, stop)
        tagging.read_windows(network.kernels, &network.tagger, batch, begin, end, True, scratch)
        tagging.decide_tags(
            network.kernels, &network.tagger, &network.tags, network.runner_up_margin, batch,
            begin, end, scratch,
        )
        tagging.decide_entities(
            network.kernels, &network.tagger, &network.entities, batch, begin, end, scratch
        )
        begin = end
        if (begin - first) % POLL_INTERVAL == 0:
            poll()
    return 0


cdef void _choose_by_heads(
    Network network, const ly.Batch* batch, int32_t first, int32_t end, const int16_t* encoded
) noexcept nogil:
    # A word's encoded row ends with the scores of the encoder's heads.
    cdef uint16_t* outputs[2]
    cdef const int16_t* scores
    cdef int32_t head, word, i, best
    outputs[0], outputs[1] = batch.tags, batch.entities
    for head in range(2):
        for word in range(first, end if outputs[head] and network.n_scores[head] else first):
            scores = encoded + <size_t>(word - first) * network.parser.encoded_stride
            scores, best = scores + network.first_scores[head], 0
            for i in range(network.n_scores[head]):
                best = i if scores[i] > scores[best] else best
            outputs[head][word] = best


cdef int _parse_greedily(
    const parsing.Parser* parser, const ly.Batch* batch, parsing.Queue queue,
    const ly.Scratch* scratch, Workspace space,
) except -1 nogil:
    cdef parsing.Sentence[parsing.LANES] lanes
    cdef int n_lanes = 0
    cdef int64_t n_turns = 0
    cdef size_t room = queue.end - queue.first + st.MAX_DEPTH
    cdef int32_t word
    for word in range(queue.first, queue.end):
        room += st.MAX_DEPTH * (batch.starts[word] == 1)
    queue.items = <st.Item*>space.take(room * sizeof(st.Item))
    queue.words = <WordRows*>space.take(room * sizeof(WordRows))
    while n_lanes < parsing.LANES:
        lanes[n_lanes].scratch = hd.scratch_for_lane(&parser.head, scratch, n_lanes)
        if not parsing.take_sentence(parser, batch, &queue, &lanes[n_lanes]):
            break
        n_lanes += 1
    while n_lanes:
        n_lanes = parsing.take_turns(parser, batch, &queue, lanes, n_lanes)
        n_turns += 1
        if n_turns % POLL_INTERVAL == 0:
            poll()
    return 0


cdef class Job:
    """A decoder's work on one non-empty batch of `Words`. Threads may take different ranges."""

    cdef Decoder decoder
    cdef ly.Batch batch
    cdef readonly object words, outputs
    cdef object tag_rows

    def __init__(
        self, Decoder decoder not None, words, bint with_probabilities, bint with_entities=False
    ):
        cdef const int32_t[:, ::1] features = words.features
        cdef const uint8_t[::1] flags = words.flags
        cdef int32_t length = flags.shape[0]
        if not length or (features.shape[0], features.shape[1], len(words.starts)) != (
            length, ly.N_FEATURES, length
        ):
            raise ValueError("the word arrays are empty or differ in shape")
        _check_rows(features, decoder.network.n_words, decoder.network.n_affixes)
        self.decoder, self.words = decoder, words
        self.tag_rows = numpy.zeros((length, 2), numpy.uint16)
        if words.tags is not None:
            self.tag_rows[:, 0] = words.tags
            if self.tag_rows.max() > decoder.network.n_tags:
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
        if with_entities:
            self.batch.entities = &entities[0]

    def segment(self, int32_t begin, int32_t stop):
        cdef Workspace space = borrow()
        with space, nogil:
            self.decoder.segment(&self.batch, begin, stop, space)

    def parse(self, int32_t begin, int32_t stop, beam, encode=None):
        """Tags and parses the sentences that start in a range.

        `encode` gives the encoded rows of the words from a first to an end, if the engine can't.
        """
        cdef Beam own = beam_from(beam)
        cdef int32_t first, end
        cdef const int16_t[:, ::1] given
        cdef const int16_t* encoded = NULL
        cdef size_t stride = self.decoder.network.parser.encoded_stride
        first, end = sentences_in(&self.batch, begin, stop)
        if first >= end:
            return
        if stride and self.decoder.encoder is None:
            given = encode(first, end)
            encoded = &given[0, 0]
            if (given.shape[0], given.shape[1]) != (end - first, stride) or <uintptr_t>encoded % 64:
                raise ValueError("the encoded rows do not match the words, or are not aligned")
        cdef Workspace space = borrow()
        with space, nogil:
            self.decoder.parse(&self.batch, first, end, &own, encoded, space)


cdef int _check_rows(const int32_t[:, ::1] features, int32_t n_words, int32_t n_affixes) except -1:
    cdef const int32_t* rows = &features[0, 0]
    cdef Py_ssize_t _
    cdef int column
    cdef bint bad = False
    with nogil:
        for _ in range(features.shape[0]):
            bad |= <unsigned>rows[ly.WORD] >= <unsigned>n_words
            for column in range(ly.SHAPE, ly.N_FEATURES):
                bad |= <unsigned>rows[column] >= <unsigned>n_affixes
            rows += <int>ly.N_FEATURES
    if bad:
        raise ValueError("a word or affix is outside the model's tables")
    return 0
