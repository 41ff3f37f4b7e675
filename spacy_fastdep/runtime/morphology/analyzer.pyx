"""Lemmas and features for parsed words."""

cimport cython
from libc.stdint cimport uintptr_t

from ..text.entries cimport SLACK
from .readings cimport Reading

import numpy

from .model import Role, tag_ids


@cython.final
cdef class Analyzer:
    """For parses whose tags, as (UPOS, XPOS, case), and relations are numbered as given here.

    Threads may share one.
    """

    def __init__(self, model, tags, relations):
        self.gives, self.feats = model.gives, [analysis.feats for analysis in model.analyses]
        own = {name: (number, role) for number, (name, role) in enumerate(model.relations)}
        relation_ids = [own.get(name, (len(own), Role.OTHER)) for name in relations]
        ids = tag_ids(model, tags)
        self.readings = Readings(model, ids)
        self.context = Context(model, ids, numpy.array(relation_ids, "int32", ndmin=2))
        self.kept = [_as_lemma(one.lemma) if one.lemma else None for one in model.analyses]
        self.fixed_lemmas = numpy.array(
            [0 if one is None else one.ctypes.data for one in self.kept], "uint64"
        )

    cdef int analyze(
        self, int32_t* classes, const Lemma** lemmas, const Type** types, const Parse* parse,
        Lexicon lexicon, Workspace space,
    ) except -1 nogil:
        # A word's class is its index in `feats`.
        cdef Reading* readings = <Reading*>space.take(parse.count * sizeof(Reading))
        cdef int32_t word
        self.readings.look_up(readings, lemmas, types, parse.tags, parse.count, lexicon, space)
        self.context.choose(classes, readings, parse, NULL, space)
        for word in range(parse.count):
            if self.fixed_lemmas[classes[word]]:
                lemmas[word] = <const Lemma*><uintptr_t>self.fixed_lemmas[classes[word]]
        space.n_taken -= 1
        return 0


def _as_lemma(text):
    data = text.encode()
    return numpy.frombuffer(numpy.int32(len(data)).tobytes() + data + bytes(SLACK), "uint8").copy()
