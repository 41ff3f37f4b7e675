"""CUDA source, built for the host with `warps.h`."""

import ctypes
import hashlib
import os
import re
import subprocess
from functools import cached_property
from pathlib import Path

import numpy

from ._arrays import ndarray, on_host
from .cuda import device_lock

_WARPS = Path(__file__).with_name("warps.h")
# Fibers jump between stacks, which a fortified `longjmp` forbids.
_FLAGS = "-std=c++17 -O2 -shared -fPIC -fno-strict-aliasing -U_FORTIFY_SOURCE"
_MAX_SHARED_BYTES = 48 * 1024


class RawModule:
    def __init__(self, code, options=(), name_expressions=None):
        self.code, self.options = code, options

    @cached_property
    def library(self):
        names = re.findall(r"__global__ void (\w+)", self.code)
        text = _WARPS.read_text() + self.code + "".join(f"LAUNCHER({name})\n" for name in names)
        fusing = "-ffp-contract=" + ("off" if "--fmad=false" in self.options else "fast")
        name = hashlib.sha256((text + fusing).encode()).hexdigest()
        built = Path(os.environ["CUPY_CACHE_DIR"], f"{name}.so")
        if not built.exists():
            draft = built.with_suffix(f".{os.getpid()}")
            command = ["g++", *_FLAGS.split(), fusing, "-x", "c++", "-", "-o", draft]
            subprocess.run(command, input=text, text=True, check=True)
            draft.replace(built)
        return ctypes.CDLL(built)

    def get_function(self, name):
        with device_lock:
            launcher = getattr(self.library, f"launch_{name}")
        launcher.restype = ctypes.c_char_p

        def launch(grid, block, arguments, shared_mem=0):
            if block != (32,) or not 0 < grid[0] < 2**31 or shared_mem > _MAX_SHARED_BYTES:
                raise ValueError("this launch would be refused, or is not of single warps")
            values = list(map(_by_value, arguments))
            pointers = (ctypes.c_char_p * len(values))(*values)
            sizes = (ctypes.c_int * len(values))(*map(len, values))
            with device_lock:
                fault = launcher(grid[0], shared_mem, len(values), pointers, sizes)
            if fault:
                raise RuntimeError(f"{name}: {fault.decode()}")

        return launch


def _by_value(argument):
    if isinstance(argument, ndarray) and not argument.flags.c_contiguous:
        raise TypeError("a kernel sees no strides")
    if isinstance(argument, ndarray):
        return numpy.uint64(argument.data.ptr).tobytes()
    if not isinstance(argument, numpy.generic | numpy.ndarray) or argument.size != 1:
        raise TypeError("a kernel takes device arrays, and single NumPy values")
    return argument.tobytes()


def ElementwiseKernel(inputs, outputs, code, name):
    """Thinc makes one, for Adam."""
    assert name == "adam"

    def adam(*arguments):
        gradient, rate, rate_1, rate_2, eps, weights, mean, square = on_host(arguments)
        if len({array.dtype for array in (gradient, weights, mean, square)}) > 1:
            raise TypeError("the kernel's arrays differ in type")
        mean += rate_1 * (gradient - mean)
        square += rate_2 * (gradient * gradient - square)
        weights -= rate * mean / (numpy.sqrt(square) + eps)

    return adam
