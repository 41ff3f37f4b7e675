from ...text.workspace cimport Workspace
from . cimport layers as ly
from . cimport parsing


# As in beam.py.
cdef struct Beam:
    int width, margin
    double action_unit, label_unit


cdef Beam beam_from(beam) except *
cdef int search(
    const parsing.Parser* parser, const ly.Batch* batch, parsing.Queue queue, const Beam* beam,
    const ly.Scratch* scratch, Workspace space,
) except -1 nogil
