"""From examples' feature keys to the integer weights that the tokenizer adds up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from .svm import fit

# The margin, in the weights' units.
SCALE = 1000
# Smaller weights are dropped: they are most of the table, and change almost no answer.
MIN_WEIGHT = 15
N_PASSES = 21


class Weights(NamedTuple):
    keys: numpy.ndarray  # uint32
    values: numpy.ndarray  # int16 (keys, 2)


def learn_weights(
    examples: Sequence[bytes], *questions: tuple[numpy.ndarray, numpy.ndarray]
) -> Weights:
    """An example is its keys. Each of up to two questions has its answers and their costs."""
    bounds = numpy.cumsum([0, *map(len, examples)], dtype="int64") // 4
    keys, features = _numbered(numpy.frombuffer(b"".join(examples), "uint32"))
    values = numpy.zeros((len(keys), 2), "int16")
    for column, (answers, costs) in enumerate(questions):
        weights = fit(features, bounds, answers.astype("uint8"), costs, len(keys), N_PASSES)
        values[:, column] = (SCALE * weights).round().clip(-(2**15) + 1, 2**15 - 1)
    is_kept = abs(values).max(1) >= MIN_WEIGHT
    return Weights(keys[is_kept], values[is_kept])


def merged(*parts: Weights) -> Weights:
    keys, firsts = numpy.unique(numpy.concatenate([part.keys for part in parts]), return_index=True)
    return Weights(keys, numpy.concatenate([part.values for part in parts])[firsts])


def _numbered(keys: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """As `numpy.unique` with its inverse, whose `argsort` is several times slower than this."""
    packed = keys.astype("uint64") << numpy.uint64(32) | numpy.arange(len(keys), dtype="uint64")
    packed.sort()
    ordered = (packed >> numpy.uint64(32)).astype("uint32")
    is_first = numpy.append(True, ordered[1:] != ordered[:-1])[: len(keys)]
    numbers = numpy.empty(len(keys), "int32")
    numbers[packed.astype("uint32")] = is_first.cumsum(dtype="int32") - 1
    return ordered[is_first], numbers
