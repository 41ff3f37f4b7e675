import numpy

from ._arrays import lifted

nrm2 = lifted(numpy.linalg.norm)
