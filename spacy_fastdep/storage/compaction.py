"""Weights in fewer bits. Rounding is a step of its own, so that saving never changes a model."""

from collections.abc import Iterator, Mapping

import numpy

Arrays = Mapping[str, numpy.ndarray]
# The array NAME + this holds, for each row of the int8 array NAME, the power of two of its step.
_EXPONENTS, _GAPS = ":exponents", ":gaps"
# Tables with a row for each word are nearly all of a model, and bear the coarsest rounding.
_TABLES = (".E", ".vectors")
_SMALL_TABLE_ROWS, _MAX_EXPONENT = 1000, 120
# Whoever asks for so few bits wants small files, so the rest of the model is made coarser too.
COMPACT_BITS = 5


def rounded(arrays: Arrays, bits: int = 8) -> dict[str, numpy.ndarray]:
    """Large tables to so many bits a weight, and other matrices to 16, or to 8 if compact.

    Fewer than 8 are still saved in 8, but compress better.
    """
    result = dict(arrays)
    for name, array in arrays.items():
        if name.endswith(_TABLES) and len(array) > _SMALL_TABLE_ROWS:
            result[name] = _from_steps(*_to_steps(array, bits))
        elif array.ndim > 1 and bits <= COMPACT_BITS and numpy.isfinite(array).all():
            result[name] = _from_steps(*_to_steps(array))
        elif array.ndim > 1 and numpy.isfinite(halves := _to_halves(array)).all():
            result[name] = halves.astype("float32")
    return result


def packed(arrays: Arrays) -> dict[str, numpy.ndarray]:
    """Each float32 matrix, and each long list of keys, in the smallest form that is exact."""
    result = dict(arrays)
    for name, array in arrays.items():
        if _holds_sorted_keys(array):
            result[name + _GAPS] = _to_gaps(result.pop(name))
        if array.dtype != "float32" or array.ndim < 2 or not numpy.isfinite(array).all():
            continue
        steps, exponents = _to_steps(array)
        if numpy.array_equal(_from_steps(steps, exponents), array):
            result[name], result[name + _EXPONENTS] = steps, exponents
        elif numpy.array_equal(halves := _to_halves(array), array):
            result[name] = halves
    return result


class Unpacked(Mapping[str, numpy.ndarray]):
    """Keeps the arrays packed, and unpacks one each time that it is asked for.

    Raises a ValueError that says what is wrong with them.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = {
            name.removesuffix(_GAPS): _from_gaps(name, array) if name.endswith(_GAPS) else array
            for name, array in arrays.items()
            if not name.endswith(_EXPONENTS)
        }
        self._exponents = {name: arrays.get(name + _EXPONENTS) for name in self._arrays}
        for name, array in self._arrays.items():
            if (exponents := self._exponents[name]) is not None:
                fits = array.ndim > 1 and exponents.shape == (*array.shape[:-1], 1)
                if not fits or array.dtype != "int8" or exponents.dtype != "int8":
                    raise ValueError(f"{name} does not fit its exponents")
                # Any smaller power of two keeps a byte finite.
                array = self[name] if exponents.max(initial=0) > _MAX_EXPONENT else array
            if array.dtype.kind == "f" and not numpy.isfinite(array).all():
                raise ValueError(f"{name} holds NaN or infinite weights")

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __getitem__(self, name: str) -> numpy.ndarray:
        array, exponents = self._arrays[name], self._exponents[name]
        if exponents is not None:
            return _from_steps(array, exponents)
        return array.astype("float32", copy=False) if self.is_float32(name) else array

    def is_float32(self, name: str) -> bool:
        array = self._arrays[name]
        return self._exponents[name] is not None or (
            array.dtype.kind == "f" and array.itemsize <= 4
        )

    def rows(self, name: str, rows: numpy.ndarray) -> numpy.ndarray:
        """As `self[name][rows]`, but without unpacking the rest."""
        if (exponents := self._exponents[name]) is None:
            return self[name][rows]
        return _from_steps(self._arrays[name][rows], exponents[rows])

    def fill_blank_rows(self, name: str, vectors: numpy.ndarray, choices: numpy.ndarray) -> None:
        """Each row of zeros takes the vector that it has chosen, unless its choice is negative."""
        array, exponents = self._arrays[name], self._exponents[name]
        rows = numpy.flatnonzero(~array.any(axis=1) & (choices >= 0))
        if exponents is None:
            array[rows] = vectors[choices[rows]]
        elif len(rows):
            array[rows], exponents[rows] = (own[choices[rows]] for own in _to_steps(vectors))

    def shape(self, name: str) -> tuple[int, ...]:
        return self._arrays[name].shape


def _holds_sorted_keys(array: numpy.ndarray) -> bool:
    if array.dtype not in ("uint32", "uint64") or array.ndim != 1:
        return False
    return len(array) > _SMALL_TABLE_ROWS and bool((array[1:] >= array[:-1]).all())


def _to_gaps(keys: numpy.ndarray) -> numpy.ndarray:
    """A row for each byte of the gaps between keys. The high bytes are 0, and compress well."""
    gaps = numpy.diff(keys, prepend=keys.dtype.type(0)).astype(f"<u{keys.itemsize}")
    return gaps.view("uint8").reshape(len(keys), -1).T.copy()


def _from_gaps(name: str, rows: numpy.ndarray) -> numpy.ndarray:
    if rows.dtype != "uint8" or rows.ndim != 2 or len(rows) not in (4, 8):
        raise ValueError(f"{name} does not hold 4 or 8 rows of bytes")
    return rows.T.copy().view(f"<u{len(rows)}").cumsum(dtype=f"u{len(rows)}")


def _to_steps(array: numpy.ndarray, bits: int = 8) -> tuple[numpy.ndarray, numpy.ndarray]:
    # A power of two as the step makes every product exact, on every machine.
    largest = numpy.abs(array).max(axis=-1, keepdims=True, initial=0)
    exponents = (numpy.frexp(largest)[1] - (bits - 1)).clip(-_MAX_EXPONENT, _MAX_EXPONENT)
    limit = 2 ** (bits - 1) - 1
    steps = numpy.rint(numpy.ldexp(array, -exponents)).clip(-limit, limit)
    return steps.astype("int8"), exponents.astype("int8")


def _from_steps(steps: numpy.ndarray, exponents: numpy.ndarray) -> numpy.ndarray:
    with numpy.errstate(over="ignore"):
        return steps * numpy.ldexp(numpy.float32(1), exponents)


def _to_halves(array: numpy.ndarray) -> numpy.ndarray:
    with numpy.errstate(over="ignore"):
        return array.astype("float16")
