"""A strict stand-in for CuPy, for machines with no GPU. Thinc takes it for the real one.

It has only what the project and Thinc call, and refuses more than CuPy does: an array crosses
to the device by `asarray` or `array` alone, and comes back by `get` alone.
"""

import sys
from types import SimpleNamespace

import numpy

from . import cublas, cuda, random  # noqa: F401
from ._arrays import TRAFFIC, lifted, ndarray, on_host, upload  # noqa: F401
from ._kernels import ElementwiseKernel, RawModule  # noqa: F401

__version__ = "13.6.0"
IS_STAND_IN = True
inf, float32, from_dlpack = numpy.inf, numpy.float32, None

_FUNCTIONS = """
add arange argsort ascontiguousarray clip concatenate dot einsum exp eye full hstack isfinite log
maximum minimum multiply ones ones_like rint sqrt square stack subtract sum tanh tile
vstack where zeros zeros_like
"""
globals().update({name: lifted(getattr(numpy, name)) for name in _FUNCTIONS.split()})
# The size of the result is known only once the device is done.
flatnonzero = lifted(numpy.flatnonzero, waits=True)
_as_strided = lifted(numpy.lib.stride_tricks.as_strided)
lib = SimpleNamespace(stride_tricks=SimpleNamespace(as_strided=_as_strided))


def get_array_module(*arrays):
    return sys.modules[__name__] if any(isinstance(one, ndarray) for one in arrays) else numpy


def ReductionKernel(*arguments, **options):
    """Thinc makes one on import, for a layer that no test uses."""


def save(file, data):
    numpy.save(file, data.get() if isinstance(data, ndarray) else data)


def load(file):
    return upload(numpy.load(file), None)


def split(data, places, axis=0):
    """The places must be on the host."""
    return list(map(ndarray, numpy.split(on_host(data), numpy.asarray(places).tolist(), axis)))


def repeat(data, times):
    """Given an axis or a list, CuPy launches a kernel for each row."""
    return ndarray(numpy.repeat(on_host(data), int(times)))


def array(data, dtype=None):
    return data.astype(dtype or data.dtype) if isinstance(data, ndarray) else upload(data, dtype)


def asarray(data, dtype=None):
    if isinstance(data, ndarray):
        return data.astype(dtype or data.dtype, copy=False)
    return upload(data, dtype)


def empty(shape, dtype=float):
    """Full of values that show up if they are read."""
    cuda.check_allocator()
    spoilt = numpy.nan if numpy.dtype(dtype).kind == "f" else numpy.iinfo(dtype).max
    return ndarray(numpy.full(shape, spoilt, dtype))


def empty_like(other):
    return empty(other.shape, on_host(other).dtype)
