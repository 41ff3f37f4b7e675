"""Device arrays: NumPy's arithmetic, behind a wall."""

from collections import Counter
from types import SimpleNamespace

import numpy

from . import cuda

# How many "uploads" there have been, and how many "waits" for the device.
TRAFFIC = Counter()
_METHODS = """
all any argmax astype clip copy fill max mean ravel reshape sum swapaxes take transpose var
"""
_ARITHMETIC = "add sub mul truediv floordiv mod matmul pow and or"
_OTHER_OPERATORS = "neg invert eq ne lt le gt ge"


def on_host(value):
    """The NumPy arrays behind an argument, which must hold none of the host's."""
    if isinstance(value, numpy.ndarray):
        raise TypeError("a host array is mixed with device arrays")
    if isinstance(value, list | tuple):
        return type(value)(map(on_host, value))
    return value._values if isinstance(value, ndarray) else value


def _on_device(value):
    if isinstance(value, list | tuple):
        return type(value)(map(_on_device, value))
    # A reduction gives an array with no dimensions, which is still on the device.
    is_array = isinstance(value, numpy.ndarray | numpy.generic)
    return ndarray(numpy.asarray(value)) if is_array else value


def lifted(function, waits=False):
    def call(*arguments, **options):
        TRAFFIC["waits"] += waits
        options = {name: on_host(value) for name, value in options.items()}
        return _on_device(function(*on_host(arguments), **options))

    return call


def upload(data, dtype):
    if (values := numpy.array(data, dtype)).dtype.kind not in "biuf":
        raise TypeError(f"the device can't hold {values.dtype}")
    TRAFFIC["uploads"] += 1
    return ndarray(values)


def _index(key):
    for part in key if isinstance(key, tuple) else [key]:
        if isinstance(part, list):
            raise TypeError("a host list is mixed with device arrays")
        TRAFFIC["waits"] += isinstance(part, ndarray) and part.dtype == bool
    return on_host(key)


def _read(convert):
    def call(self):
        TRAFFIC["waits"] += 1
        return convert(self._values)

    return call


class ndarray:
    # NumPy's operators then leave the work to ours, which refuse its arrays.
    __array_ufunc__ = None
    __float__, __int__, __bool__ = map(_read, (float, int, bool))
    shape, dtype, ndim, size, strides, flags = (
        property(lambda self, name=name: getattr(self._values, name))
        for name in ("shape", "dtype", "ndim", "size", "strides", "flags")
    )
    T = property(lambda self: ndarray(self._values.T))
    data = property(lambda self: SimpleNamespace(ptr=self._values.ctypes.data))

    def __init__(self, values):
        self._values = values

    def __array__(self, *arguments, **options):
        raise TypeError("a device array is mixed with host arrays")

    def __len__(self):
        return len(self._values)

    def __getitem__(self, key):
        return _on_device(self._values[_index(key)])

    def __setitem__(self, key, value):
        self._values[_index(key)] = _operand(value)

    def get(self, out=None, blocking=True):
        if blocking:
            TRAFFIC["waits"] += 1
            return self._values.copy()
        if (out.shape, out.dtype) != (self.shape, self.dtype):
            raise ValueError("the host array doesn't match")
        # As late as a device might.
        cuda.get_current_stream().pending.append(lambda: numpy.copyto(out, self._values))
        return out


def _operand(value):
    if isinstance(value, list | tuple):
        raise TypeError("a host list is mixed with device arrays")
    return on_host(value)


def _operator(name):
    function = getattr(numpy.ndarray, name)
    return lambda self, *others: _on_device(function(self._values, *map(_operand, others)))


for _name in _METHODS.split():
    setattr(ndarray, _name, lifted(getattr(numpy.ndarray, _name)))
for _name in _OTHER_OPERATORS.split() + [
    kind + name for name in _ARITHMETIC.split() for kind in ("", "r", "i")
]:
    setattr(ndarray, f"__{_name}__", _operator(f"__{_name}__"))
