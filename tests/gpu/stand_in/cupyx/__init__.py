import cupy
import numpy

scatter_add = cupy.lifted(numpy.add.at)


def empty_pinned(shape, dtype=float):
    return cupy.on_host(cupy.empty(shape, dtype))
