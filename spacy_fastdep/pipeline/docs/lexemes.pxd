from libc.stdint cimport uint64_t
from spacy.structs cimport LexemeC
from spacy.vocab cimport Vocab


cdef class LexemeMaker:
    cdef readonly Vocab vocab
    cdef dict getters
    cdef list other_getters
    cdef object stop_words, number_words, norm_tables, language
    cdef uint64_t stock_flags
    cdef bint has_stock_strings

    cdef int follow_getters(self) except -1
    cdef const LexemeC* get(self, const char* data, Py_ssize_t size, uint64_t key) except NULL
    cdef int _set_stock_attributes(self, LexemeC* lexeme, str text) except -1
    cdef uint64_t _intern(self, str text) except? 0
