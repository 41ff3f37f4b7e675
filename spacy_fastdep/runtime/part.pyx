"""What threads find in their own parts of a batch, and the joining of those parts."""
cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport INT32_MAX, int64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from ..formats.byte_sink cimport out_of_memory
from .text.tokenizer.splitter cimport IS_UNSPELLED, STARTS_TOKEN

import numpy

from ..annotations import Column, PackedStrings


@cython.final
cdef class Part:
    def __dealloc__(self):
        self.release()

    cdef void* allocate(self, size_t size) except NULL nogil:
        # Each allocation starts with the address of the one before.
        cdef void** link = <void**>malloc(sizeof(void*) + size)
        if link == NULL:
            out_of_memory()
        link[0], self.memory = self.memory, link
        return link + 1

    cdef int keep_cuts(self, Cuts cuts, int32_t n_texts, int32_t offset) except -1 nogil:
        cdef size_t count = cuts.count, size = (<size_t>n_texts + 1) * sizeof(int32_t)
        self.n_texts, self.offset, self.cuts.count = n_texts, offset, count
        self.cuts.bounds = <int32_t*>memcpy(self.allocate(size), cuts.bounds, size)
        self.cuts.spans = <int32_t*>memcpy(self.allocate(8 * count), cuts.spans, 8 * count)
        self.cuts.marks = <uint8_t*>memcpy(self.allocate(count), cuts.marks, count)
        return 0

    cdef void release(self) noexcept nogil:
        cdef void* link
        while self.memory:
            link, self.memory = self.memory, (<void**>self.memory)[0]
            free(link)


def words_part(tokens, int32_t offset):
    """A part with no parse, for the `Tokens` of text that starts at the byte `offset`."""
    cdef const int32_t[:, ::1] spans = tokens.spans
    cdef const uint8_t[::1] marks = tokens.token_starts.view("uint8")
    cdef const int32_t[::1] bounds = numpy.array(tokens.bounds, "int32")
    cdef Part part = Part()
    if marks.shape[0] != spans.shape[0] or tokens.forms is not None:
        raise ValueError("the words do not spell the tokens")
    part.keep_cuts(
        Cuts(len(spans), <int32_t*>&spans[0, 0], <uint8_t*>&marks[0], NULL, <int32_t*>&bounds[0]),
        len(bounds) - 1, offset,
    )
    return part


# How much of each thing comes before a part.
cdef struct Counts:
    int64_t texts, cuts, forms, form_bytes, parsed, lemma_bytes


@cython.final
cdef class Whole:
    """Call `take` once for each part, on any threads. That empties the part.

    Of entities, probabilities, feats and lemmas, `arrays` holds those in `names`, which every part
    must have.
    """

    cdef readonly dict arrays
    cdef list parts
    cdef const int64_t[:, ::1] counts
    cdef bytes lemma_text, form_text
    cdef int32_t* spans
    cdef uint8_t* token_starts
    cdef int32_t* bounds
    cdef int32_t* form_codes
    cdef int32_t* form_ends
    cdef int8_t* starts
    cdef int32_t* heads
    cdef int32_t* tags
    cdef int32_t* labels
    cdef int32_t* entities
    cdef float* probabilities
    cdef int32_t* classes
    cdef int32_t* lemma_codes
    cdef int32_t* lemma_ends

    def __init__(self, list parts not None, names):
        cdef Part part
        sizes = [(0,) * 6] + [
            (
                part.n_texts, part.cuts.count, part.forms.count, part.forms.size, part.n_parsed,
                part.lemmas.size,
            )
            for part in parts
        ]
        self.parts, self.counts, self.arrays = parts, numpy.cumsum(sizes, 0, "int64"), {}
        cdef Counts total = (<const Counts*>&self.counts[len(parts), 0])[0]
        if max(total.cuts, total.parsed, total.form_bytes, total.lemma_bytes) >= INT32_MAX:
            raise MemoryError("a batch's words or lemmas may take at most 2 GB")
        self.spans = <int32_t*>self._array("spans", (total.cuts, 2))
        self.token_starts = <uint8_t*>self._array("token_starts", total.cuts, "bool")
        self.bounds = <int32_t*>self._array("bounds", total.texts + 1)
        self.bounds[0] = 0
        if total.forms:
            self.form_codes = <int32_t*>self._array("form_codes", total.cuts)
            self.form_ends = <int32_t*>self._array("form_ends", total.forms + 2)
            self.form_ends[0] = self.form_ends[1] = 0
        self.form_text = PyBytes_FromStringAndSize(NULL, total.form_bytes)
        self.starts = <int8_t*>self._array("starts", total.parsed, "int8")
        self.heads = <int32_t*>self._array("heads", total.parsed)
        self.tags = <int32_t*>self._array("tags", total.parsed)
        self.labels = <int32_t*>self._array("labels", total.parsed)
        if "entities" in names:
            self.entities = <int32_t*>self._array("entities", total.parsed)
        if "probabilities" in names:
            self.probabilities = <float*>self._array("probabilities", total.parsed, "float32")
        if "feats" in names:
            self.classes = <int32_t*>self._array("feats", total.parsed)
        if "lemmas" in names:
            self.lemma_codes = <int32_t*>self._array("lemmas", total.parsed)
            self.lemma_ends = <int32_t*>self._array("lemma_ends", total.parsed + 1)
            self.lemma_ends[0] = 0
        self.lemma_text = PyBytes_FromStringAndSize(NULL, total.lemma_bytes)

    cdef void* _array(self, name, shape, kind="int32") except NULL:
        array = self.arrays[name] = numpy.empty(shape, kind)
        cdef const uint8_t[::1] data = array.reshape(-1).view("uint8")
        return <void*>&data[0]

    @property
    def lemmas(self):
        return PackedStrings(self.lemma_text, self.arrays["lemma_ends"])

    @property
    def forms(self):
        """As in `Surface`."""
        if self.form_codes == NULL:
            return None
        values = PackedStrings(self.form_text, self.arrays["form_ends"])
        return Column(self.arrays["form_codes"], values)

    def take(self, Py_ssize_t number):
        cdef Part part = <Part?>self.parts[number]
        cdef const Counts* before = <const Counts*>&self.counts[number, 0]
        cdef char* form_text = PyBytes_AS_STRING(self.form_text)
        cdef char* lemma_text = PyBytes_AS_STRING(self.lemma_text)
        self.parts[number] = None
        with nogil:
            self._take_cuts(part, before, form_text)
            self._take_parse(part, before, lemma_text)
            part.release()

    cdef void _take_cuts(self, Part part, const Counts* before, char* text) noexcept nogil:
        cdef Cuts cuts = part.cuts
        cdef int32_t word, code = before.forms
        cdef uint8_t* token_starts = self.token_starts + before.cuts
        _shifted(self.spans + 2 * before.cuts, cuts.spans, 2 * <size_t>cuts.count, part.offset)
        if part.n_texts:
            _shifted(self.bounds + before.texts + 1, cuts.bounds + 1, part.n_texts, before.cuts)
        for word in range(cuts.count):
            token_starts[word] = cuts.marks[word] & STARTS_TOKEN
        for word in range(cuts.count if self.form_codes else 0):
            code += cuts.marks[word] & IS_UNSPELLED != 0
            self.form_codes[before.cuts + word] = code if cuts.marks[word] & IS_UNSPELLED else 0
        if part.forms.count:
            _take_strings(self.form_ends + 2 + before.forms, text, before.form_bytes, part.forms)

    cdef void _take_parse(self, Part part, const Counts* before, char* text) noexcept nogil:
        cdef int32_t word, count = part.n_parsed, at = before.parsed
        if not count:
            return
        memcpy(self.starts + at, part.starts, count)
        _shifted(self.heads + at, part.heads, count, at)
        _widened(self.tags + at, part.tags, count)
        _widened(self.labels + at, part.labels, count)
        if self.entities:
            _widened(self.entities + at, part.entities, count)
        if self.probabilities:
            memcpy(self.probabilities + at, part.probabilities, count * sizeof(float))
        if self.classes:
            memcpy(self.classes + at, part.classes, count * sizeof(int32_t))
        if self.lemma_codes:
            for word in range(at, at + count):
                self.lemma_codes[word] = word
            _take_strings(self.lemma_ends + 1 + at, text, before.lemma_bytes, part.lemmas)


cdef void _take_strings(int32_t* ends, char* text, int32_t at, Strings strings) noexcept nogil:
    _shifted(ends, strings.ends, strings.count, at)
    memcpy(text + at, strings.text, strings.size)


cdef void _shifted(int32_t* out, const int32_t* values, size_t count, int32_t by) noexcept nogil:
    cdef size_t i
    for i in range(count):
        out[i] = values[i] + by


cdef void _widened(int32_t* out, const uint16_t* values, size_t count) noexcept nogil:
    cdef size_t i
    for i in range(count):
        out[i] = values[i]
