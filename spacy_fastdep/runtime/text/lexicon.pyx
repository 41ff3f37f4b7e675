"""All that depends only on how something is spelled, worked out once and shared by every thread.

A chunk of text between spaces leads to its cuts and its word types. A type leads to its normal
spelling, its rows in the model's tables and, for each tag, its lemma and candidate features.
"""
cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from ...formats.whitespace cimport skip_space
from .characters cimport character, read_code, step_back
from .compiler cimport fd_load
from .entries cimport (
    SLOT_BITS, WORD_TYPE, Key, free_spilled, new_entry, prefetch_entry, prefetch_slot, publish,
    text_of,
)
from .normalizer cimport Normal, Texts, normalize
from .spacing cimport count_line_breaks
from .workspace cimport borrow

from collections import namedtuple

import numpy

# About 1.5 million words of new prose fill it. Only the pages that are written take memory.
ARENA_BYTES = 32 << 20

cdef enum:
    # So many words are looked up together, so that their waits for memory overlap.
    RUN = 32

# The addresses of some words' types, which are good for as long as their lexicon lives.
Types = namedtuple("Types", "lexicon addresses")


@cython.final
cdef class Lexicon:
    """It is for one model and one tokenizer. Without a `speller`, every feature is 0."""

    def __cinit__(self, Speller speller=None):
        self.speller = speller
        # In one piece, for which NumPy asks for huge pages.
        cdef uint64_t[::1] memory = numpy.zeros((1 << SLOT_BITS) + ARENA_BYTES // 8, "uint64")
        self.memory, self.entries.slots = memory, &memory[0]
        self.entries.arena = <uint8_t*>&memory[1 << SLOT_BITS]
        self.entries.capacity, self.entries.used = ARENA_BYTES, 8

    def __dealloc__(self):
        free_spilled(&self.entries)

    @property
    def is_full(self):
        """Nearly. A full one still gives the right results, but learns nothing."""
        return fd_load(&self.entries.used) > self.entries.capacity // 8 * 7

    def of_spans(self, const uint8_t[::1] data not None, const int32_t[:, ::1] spans not None):
        """The types of words whose places in `data` are known."""
        addresses = numpy.empty(spans.shape[0], "uintp")
        cdef uintptr_t[::1] types = addresses
        cdef const uint8_t* text = &data[0]
        cdef const uint8_t* end = text + data.shape[0]
        cdef Py_ssize_t run, first, i, count
        cdef Key[RUN] keys
        cdef const int32_t* span
        cdef const Type* found
        cdef Workspace space = borrow()
        with space, nogil:
            for run in range((spans.shape[0] + RUN - 1) // RUN):
                first = run * RUN
                count = min(spans.shape[0] - first, <Py_ssize_t>RUN)
                for i in range(count):
                    span = &spans[first + i, 0]
                    if not 0 <= span[0] < span[1] <= data.shape[0]:
                        raise ValueError("a word lies outside the data")
                    keys[i] = key_of(text + span[0], span[1] - span[0], WORD_TYPE, end)
                    prefetch_slot(&self.entries, &keys[i])
                for i in range(count):
                    prefetch_entry(&self.entries, &keys[i])
                for i in range(count):
                    found = <const Type*>find(&self.entries, &keys[i])
                    if found == NULL:
                        found = self.add_type(&keys[i], keys[i].text, keys[i].size, space)
                    types[first + i] = <uintptr_t>found
        return Types(self, addresses)

    def of_strings(self, forms):
        cdef Workspace space = borrow()
        with space:
            found = [<uintptr_t>self.type_of_string(form, space) for form in forms]
        return Types(self, numpy.array(found, "uintp"))

    cdef const Type* type_of_string(self, str text, Workspace space) except NULL:
        cdef bytes data = text.encode("utf-8", "surrogatepass")
        return type_of(self, data, len(data), <const uint8_t*>data + len(data), space)

    cdef const Type* add_type(
        self, const Key* key, const uint8_t* text, int32_t size, Workspace space
    ) except NULL nogil:
        cdef int n_taken = space.n_taken
        cdef int32_t end = size
        cdef Normal normal
        normalize(&normal, Texts(text, &end, 1), False, &self.entries, space)
        if normal.texts.ends[0]:
            text, size = normal.texts.data, normal.texts.ends[0]
        cdef size_t n_copied = 0 if text == key.text else size
        cdef Type* new = <Type*>new_entry(&self.entries, &space.slab, key, sizeof(Type) + n_copied)
        memcpy(new + 1, text, n_copied)
        new.text = <const uint8_t*>(new + 1) if n_copied else text_of(&new.entry)
        new.size, new.readings, new.line_breaks = size, 0, NOT_SPACE
        if not normal.texts.ends[0]:
            new.line_breaks = 0
        elif skip_space(text, text + size) == text + size:
            new.line_breaks = count_line_breaks(text, text + size)
        new.traits = _traits(text, text + size) if size else 0
        if self.speller is None:
            memset(new.features, 0, sizeof(new.features))
        else:
            self.speller.spell(new.features, text, size, &self.entries, space)
        publish(&self.entries, &new.entry)
        space.n_taken = n_taken
        return new


cdef int _traits(const uint8_t* text, const uint8_t* end) except -1 nogil:
    cdef const uint8_t* at = step_back(end, text)
    cdef Py_UCS4 last = read_code(&at, end), first = read_code(&text, end)
    cdef Py_UCS4 first_shape = character(first).shape, last_shape = character(last).shape
    return (
        IS_STOP * (last in ".!?…。！？؟।")
        | IS_LOWER * (first_shape == "x")
        | NEEDS_MORE * (last_shape in "xXdahkc,、，")
        | CONTINUES * (first_shape in "xh" or text == end and first in ",.!?、，。！？")
    )


class Lexicons:
    """Gives the same lexicon until it is full, and then a new one. So memory has a bound, and a
    thread that is still reading the old one keeps it alive."""

    def __init__(self, speller=None):
        self.speller, self._lexicon = speller, None

    def current(self):
        if self._lexicon is None or self._lexicon.is_full:
            self._lexicon = Lexicon(self.speller)
        return self._lexicon


def features_of(types):
    """A row of `Words.features` for each of these `Types`."""
    cdef const uintptr_t[::1] addresses = types.addresses
    all_features = numpy.empty((addresses.shape[0], N_FEATURES), "int32")
    cdef int32_t[:, ::1] features = all_features
    cdef Py_ssize_t word
    with nogil:
        for word in range(addresses.shape[0]):
            memcpy(&features[word, 0], (<const Type*>addresses[word]).features, 4 * N_FEATURES)
    return all_features
