from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from ..text.lexicon cimport Lexicon, Type
from ..text.workspace cimport Workspace
from .lemmas cimport Lemmatizer
from .tables cimport Table


# What a word's type and tag say of its features, as a row of three int32.
cdef struct Reading:
    uint32_t candidates  # in the table of features, as `find` gives them
    int32_t likeliest  # the first candidate's class, or 0
    uint32_t identity  # the lemma's hash, with the word's shape in its two lowest bits


# Its bytes follow it.
cdef struct Lemma:
    int32_t size


# In the list of a type's readings.
cdef struct Listed:
    uint64_t next
    int32_t tag
    Reading reading
    Lemma lemma


cdef class Readings:
    cdef Lemmatizer lemmatizer
    cdef Table features
    cdef const int32_t[:, ::1] tag_ids
    cdef list kept

    cdef int look_up(
        self, Reading* readings, const Lemma** lemmas, const Type** types, const uint16_t* tags,
        int32_t count, Lexicon lexicon, Workspace space,
    ) except -1 nogil


cdef inline uint8_t* text_of_lemma(const Lemma* lemma) noexcept nogil:
    return <uint8_t*>lemma + sizeof(Lemma)
