"""The native pass: every stage from a block of text to its annotations, without the GIL."""
cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uintptr_t
from libc.string cimport memcpy, memset

from .engine.cpu cimport layers as ly
from .engine.cpu.beam_search cimport Beam, beam_from
from .engine.cpu.decoder cimport Decoder, sentences_in
from .morphology.analyzer cimport Analyzer
from .morphology.context cimport Parse
from .morphology.readings cimport Lemma, text_of_lemma
from .text.compiler cimport fd_prefetch
from .text.entries cimport SLACK
from .text.lexicon cimport Lexicon, Type
from .text.normalizer cimport Normal, Texts, restore
from .text.open_starts cimport rule_out_starts
from .text.tokenizer.native cimport check_texts
from .text.tokenizer.splitter cimport IS_UNSPELLED, Cuts, Splitter
from .text.word_finder cimport find_spacing
from .text.workspace cimport Workspace, borrow, poll
from ..transitions.faults cimport RepairTable
from ..transitions.projectivity cimport lower_run
from .entity_spans cimport decode_spans
from .part cimport Part, Strings

import numpy

from .text.lexicon import Types
from .text.words import Words

cdef enum:
    # How many words ahead a type is sent for.
    LEAD = 12
    # In a block of more words than this, look for Ctrl-C after each run.
    LONG_BLOCK = 1 << 15


cdef struct Wanted:
    bint entities, probabilities, analyses, lemmas


@cython.final
cdef class Block:
    """The texts of `data` that start at the byte `start`, and have these `ends`. It isn't copied.

    Without `finds_sentences`, each text is one.
    """

    cdef const uint8_t[::1] data
    cdef const int32_t[::1] ends
    cdef int32_t start
    cdef Splitter splitter
    cdef bint finds_sentences

    def __init__(
        self, const uint8_t[::1] data not None, int32_t start, ends, Splitter splitter not None,
        bint finds_sentences,
    ):
        self.data, self.start, self.ends = data[start:], start, ends - start
        self.splitter, self.finds_sentences = splitter, finds_sentences
        check_texts(self.data, self.ends)


@cython.final
cdef class Stages:
    """One model's stages. Any number of threads may share it.

    `lowering` is None, or the two arrays that `projectivity.lower` takes. In the methods, `names`
    says which of entities, feats, lemmas and probabilities are wanted.
    """

    cdef Decoder decoder
    cdef RepairTable repairs
    cdef Analyzer analyzer
    cdef const int32_t[::1] relation_of, sought_by
    cdef bint lowers, skips_starts

    def __init__(
        self, Decoder decoder not None, lowering, RepairTable repairs, Analyzer analyzer,
        bint skips_starts,
    ):
        self.decoder, self.repairs, self.analyzer = decoder, repairs, analyzer
        self.lowers, self.skips_starts = lowering is not None, skips_starts
        if self.lowers:
            self.relation_of, self.sought_by = lowering

    def parse_block(self, Block block not None, Lexicon lexicon not None, beam, names):
        """A `Part` that has the block's words and their parse."""
        cdef Beam own_beam = beam_from(beam)
        cdef Wanted wanted = self._wanted(names)
        cdef Part part = Part()
        cdef ly.Batch batch
        cdef const Type** types
        cdef Workspace space = borrow()
        with space, nogil:
            types = _read(part, &batch, block, lexicon, space)
            if self.skips_starts:
                rule_out_starts(batch.starts, batch.flags, types, batch.length)
            _make_room(part, batch.length, wanted)
            self._decide(part, &batch, &own_beam, space)
            self._finish(part, types, wanted, lexicon, space)
        return part

    def read_block(self, Block block not None, Lexicon lexicon not None):
        """For an engine to parse: a `Part` with only the words, and their `Words` and `Types`."""
        cdef Part part = Part()
        cdef ly.Batch batch
        cdef const Type** types
        cdef Workspace space = borrow()
        with space:
            with nogil:
                types = _read(part, &batch, block, lexicon, space)
            features = _copy(batch.features, batch.length * ly.N_FEATURES, "int32")
            flags = _copy(batch.flags, batch.length, "uint8")
            starts = _copy(batch.starts, batch.length, "int8")
            words = Words(features.reshape(-1, ly.N_FEATURES), flags, starts)
            return part, words, Types(lexicon, _copy(types, batch.length, "uintp"))

    def with_fewer_open_starts(self, words, types):
        """The `Words`, less the questions that this model's segmenter need not be asked."""
        if not self.skips_starts:
            return words
        all_starts = words.starts.copy()
        cdef int8_t[::1] starts = all_starts
        cdef const uint8_t[::1] flags = words.flags
        cdef const uintptr_t[::1] addresses = types.addresses
        if not starts.shape[0] == flags.shape[0] == addresses.shape[0]:
            raise ValueError("the types do not fit the words")
        with nogil:
            rule_out_starts(&starts[0], &flags[0], <const Type**>&addresses[0], starts.shape[0])
        return words._replace(starts=all_starts)

    def finish(self, dict outputs not None, types, names, int32_t begin, int32_t stop):
        """A `Part` for the sentences that start in a range of an engine's outputs.

        `types` may be None if neither lemmas nor features are wanted.
        """
        cdef Wanted wanted = self._wanted(names)
        cdef const int8_t[::1] starts = outputs["starts"]
        cdef const int32_t[::1] heads = outputs["heads"]
        cdef const uint16_t[::1] tags = outputs["tags"], labels = outputs["labels"]
        cdef const uint16_t[::1] entities = outputs["entities"] if wanted.entities else tags
        cdef const float[::1] probabilities = None
        cdef const uintptr_t[::1] addresses = None
        cdef const Type** own_types = NULL
        cdef Lexicon lexicon = None
        cdef ly.Batch batch
        cdef int32_t word, first, end
        batch.length, batch.starts = starts.shape[0], <int8_t*>&starts[0]
        first, end = sentences_in(&batch, begin, stop)
        lengths = {len(starts), len(heads), len(tags), len(labels), len(entities)}
        if wanted.probabilities:
            probabilities = outputs["probabilities"]
            lengths.add(len(probabilities))
        if wanted.analyses:
            lexicon, addresses = types
            own_types = <const Type**>&addresses[first]
            lengths.add(len(addresses))
        if len(lengths) > 1:
            raise ValueError("the outputs and the types differ in length")
        cdef Part part = Part()
        cdef size_t count = max(end - first, 0)
        cdef Workspace space = borrow()
        with space, nogil:
            _make_room(part, count, wanted)
            part.starts = <int8_t*>memcpy(part.allocate(count), &starts[first], count)
            memcpy(part.tags, &tags[first], count * sizeof(uint16_t))
            memcpy(part.labels, &labels[first], count * sizeof(uint16_t))
            if wanted.entities:
                memcpy(part.entities, &entities[first], count * sizeof(uint16_t))
            if wanted.probabilities:
                memcpy(part.probabilities, &probabilities[first], count * sizeof(float))
            for word in range(first, end):
                if not first <= heads[word] < end:
                    raise ValueError("a word's head is outside its sentence")
                part.heads[word - first] = heads[word] - first
            self._finish(part, own_types, wanted, lexicon, space)
        return part

    cdef Wanted _wanted(self, names) except *:
        cdef bint lemmas = "lemmas" in names, analyses = lemmas or "feats" in names
        if analyses and self.analyzer is None:
            raise ValueError("the model gives neither lemmas nor features")
        return Wanted("entities" in names, "probabilities" in names, analyses, lemmas)

    cdef int _decide(
        self, Part part, ly.Batch* batch, const Beam* beam, Workspace space
    ) except -1 nogil:
        cdef int32_t begin = 0, first, end, word
        cdef size_t count = batch.length
        batch.tags, batch.labels, batch.heads = part.tags, part.labels, part.heads
        batch.entities, batch.probabilities = part.entities, part.probabilities
        batch.tag_rows = <uint16_t*>memset(space.take(4 * count), 0, 4 * count)
        memset(batch.tags, 0, count * sizeof(uint16_t))
        for word in range(batch.length if batch.probabilities else 0):
            batch.probabilities[word] = 1
        self.decoder.segment(batch, 0, batch.length, space)
        while begin < batch.length:
            first, end = sentences_in(batch, begin, begin + self.decoder.run_length)
            self.decoder.parse(batch, first, end, beam, NULL, space)
            begin = end
            if count > LONG_BLOCK:
                poll()
        part.starts = <int8_t*>memcpy(part.allocate(count), batch.starts, count)
        return 0

    cdef int _finish(
        self, Part part, const Type** types, Wanted wanted, Lexicon lexicon, Workspace space
    ) except -1 nogil:
        cdef size_t count = part.n_parsed
        cdef int32_t* room = <int32_t*>space.take(3 * count * sizeof(int32_t))
        cdef const Lemma** lemmas = <const Lemma**>room
        cdef Parse parse = Parse(count, part.starts, part.tags, part.labels, part.heads)
        if self.lowers:
            lower_run(
                part.heads, part.labels, count, &self.relation_of[0], &self.sought_by[0], room
            )
        if self.repairs is not None:
            self.repairs.repair_run(
                part.heads, part.tags, part.labels, count, <uint8_t*>room, <uint8_t*>room + count
            )
        if wanted.entities:
            decode_spans(part.entities, part.starts, count)
        if wanted.analyses:
            part.classes = <int32_t*>part.allocate(count * sizeof(int32_t))
            self.analyzer.analyze(part.classes, lemmas, types, &parse, lexicon, space)
        if wanted.lemmas:
            _keep_lemmas(part, lemmas)
        return 0


cdef object _copy(const void* values, size_t count, kind):
    array = numpy.empty(count, kind)
    cdef uint8_t[::1] data = array.view("uint8")
    with nogil:
        memcpy(&data[0], values, data.shape[0])
    return array


cdef const Type** _read(
    Part part, ly.Batch* batch, Block block, Lexicon lexicon, Workspace space
) except NULL nogil:
    # Gives the part its words, and the batch its inputs.
    cdef Texts texts = Texts(&block.data[0], &block.ends[0], block.ends.shape[0])
    cdef Normal normal
    cdef Cuts cuts
    block.splitter.read(&cuts, &normal, texts, lexicon, space)
    cdef Py_ssize_t word, count = cuts.count, size = ly.N_FEATURES * sizeof(int32_t)
    cdef uint8_t* features = <uint8_t*>space.take(count * size)
    cdef uint8_t* flags = <uint8_t*>space.take(count)
    for word in range(count):
        fd_prefetch(cuts.types[min(word + LEAD, count - 1)].features)
        fd_prefetch(&cuts.types[min(word + LEAD, count - 1)].traits)
        memcpy(features + word * size, cuts.types[word].features, size)
    batch.length, batch.features, batch.flags = count, <const int32_t*>features, flags
    batch.starts = <int8_t*>space.take(count)
    find_spacing(flags, batch.starts, &cuts, normal.texts.data, texts.count, block.finds_sentences)
    restore(&normal, cuts.spans, cuts.bounds)
    part.keep_cuts(cuts, texts.count, block.start)
    if block.splitter.expands:
        _keep_forms(part, &cuts)
    return cuts.types


cdef int _make_room(Part part, size_t count, Wanted wanted) except -1 nogil:
    part.n_parsed = count
    part.heads = <int32_t*>part.allocate(count * sizeof(int32_t))
    part.tags = <uint16_t*>part.allocate(count * sizeof(uint16_t))
    part.labels = <uint16_t*>part.allocate(count * sizeof(uint16_t))
    if wanted.entities:
        part.entities = <uint16_t*>memset(part.allocate(2 * count), 0, 2 * count)
    if wanted.probabilities:
        part.probabilities = <float*>part.allocate(count * sizeof(float))
    return 0


cdef int _keep_forms(Part part, const Cuts* cuts) except -1 nogil:
    cdef Strings forms = Strings(0, 0, NULL, NULL)
    cdef int32_t word, count = 0, size = 0
    for word in range(cuts.count):
        if cuts.marks[word] & IS_UNSPELLED:
            count, size = count + 1, size + cuts.types[word].size
    forms.ends = <int32_t*>part.allocate(count * sizeof(int32_t))
    forms.text = <uint8_t*>part.allocate(size)
    for word in range(cuts.count):
        if cuts.marks[word] & IS_UNSPELLED:
            memcpy(forms.text + forms.size, cuts.types[word].text, cuts.types[word].size)
            forms.size += cuts.types[word].size
            forms.ends[forms.count], forms.count = forms.size, forms.count + 1
    part.forms = forms
    return 0


cdef int _keep_lemmas(Part part, const Lemma** lemmas) except -1 nogil:
    cdef int32_t* ends = <int32_t*>part.allocate(part.n_parsed * sizeof(int32_t))
    cdef int32_t word, count = part.n_parsed
    cdef size_t size = 0
    for word in range(count):
        size += lemmas[word].size
        ends[word] = size
    cdef uint8_t* text = <uint8_t*>part.allocate(size + SLACK)
    part.lemmas = Strings(count, size, ends, text)
    for word in range(count):
        size = lemmas[word].size
        # A copy of a fixed size is one instruction.
        if size <= SLACK:
            memcpy(text, text_of_lemma(lemmas[word]), SLACK)
        else:
            memcpy(text, text_of_lemma(lemmas[word]), size)
        text += size
    return 0
