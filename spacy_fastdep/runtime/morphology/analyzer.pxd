from libc.stdint cimport int32_t, uint64_t

from ..text.lexicon cimport Lexicon, Type
from ..text.workspace cimport Workspace
from .context cimport Context, Parse
from .readings cimport Lemma, Readings


cdef class Analyzer:
    cdef readonly Readings readings
    cdef readonly Context context
    cdef readonly object gives, feats
    cdef const uint64_t[::1] fixed_lemmas  # for each class, the address of its own lemma, or 0
    cdef list kept

    cdef int analyze(
        self, int32_t* classes, const Lemma** lemmas, const Type** types, const Parse* parse,
        Lexicon lexicon, Workspace space,
    ) except -1 nogil
