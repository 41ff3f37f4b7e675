from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t

from .entries cimport WORD_TYPE, Entries, Entry, Key, find, key_of
from .speller cimport N_FEATURES, Speller
from .workspace cimport Workspace

cdef enum:
    NOT_SPACE = -1

# Bits of a type's traits, which say where a sentence may start.
cdef enum:
    IS_STOP = 1  # it ends with a full stop or the like
    IS_LOWER = 2  # it starts with a small letter
    NEEDS_MORE = 4  # it ends with a letter, a digit or a comma
    CONTINUES = 8  # it is lower case, hiragana, a comma or a stop


# A word as it was typed.
cdef struct Type:
    Entry entry
    int32_t[N_FEATURES] features
    uint64_t readings  # a list, to which the morphology adds one for each tag
    const uint8_t* text  # normalised
    int32_t size
    int8_t line_breaks  # in a token of nothing but whitespace, or else NOT_SPACE
    uint8_t traits


cdef class Lexicon:
    cdef Entries entries
    cdef Speller speller
    cdef object memory

    cdef const Type* add_type(
        self, const Key* key, const uint8_t* text, int32_t size, Workspace space
    ) except NULL nogil
    cdef const Type* type_of_string(self, str text, Workspace space) except NULL


cdef inline const Type* type_of(
    Lexicon lexicon, const uint8_t* text, int32_t size, const uint8_t* readable_end,
    Workspace space,
) except NULL nogil:
    cdef Key key = key_of(text, size, WORD_TYPE, readable_end)
    cdef const Entry* known = find(&lexicon.entries, &key)
    return <const Type*>known if known else lexicon.add_type(&key, text, size, space)
