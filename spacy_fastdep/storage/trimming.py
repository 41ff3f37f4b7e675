"""Leaving out of a pruned model the rows that only further training would read.

They are saved as zeros, which compress to nothing, and each is read back as its class's vector.
"""

from collections.abc import Iterator, Mapping

import numpy

from .compaction import Arrays, Unpacked
from .parts import ModelPart

# Each table of the network, its kind of item, and the names that its classes may have.
_TABLES = {
    "window.words.E": ("words", ["window"]),
    "segmenter.words.E": ("words", ["segmenter"]),
    "parser.words.E": ("words", ["parser", "encoder"]),
    **{f"{name}.affixes.E": ("affixes", [name]) for name in ("window", "segmenter", "encoder")},
}


def trimmed(arrays: Arrays, needed: Mapping[str, numpy.ndarray]) -> dict[str, numpy.ndarray]:
    """`needed` has the rows of words and of affixes that the pruned model reads."""
    result = dict(arrays)
    for name in _TABLES.keys() & result.keys():
        rows, table = needed[_TABLES[name][0]], result[name]
        result[name] = numpy.zeros_like(table)
        result[name][rows] = table[rows]
    return result


def restore(arrays: Unpacked, pruning: ModelPart) -> None:
    for name, classes, members in _shared_tables(arrays, pruning):
        arrays.fill_blank_rows(name, classes[:, : arrays.shape(name)[1]], members)


def _shared_tables(
    arrays: Unpacked, pruning: ModelPart
) -> Iterator[tuple[str, numpy.ndarray, numpy.ndarray]]:
    """Each with its classes' vectors, and each row's class or else a negative number.

    A pruning that does not fit is passed over here, and reported when it is checked.
    """
    for name, (kind, sources) in _TABLES.items():
        rows, n_own = pruning.arrays.get(kind), pruning.meta.get(f"own_{kind}")
        if name not in arrays or rows is None or type(n_own) is not int:
            continue
        if rows.dtype.kind != "u" or not 0 < n_own <= rows.size:
            continue
        for source in sources:
            classes, shape = pruning.arrays.get(f"{kind}.{source}.E"), arrays.shape(name)
            if classes is None or classes.dtype != "float32" or not classes.ndim == len(shape) == 2:
                continue
            members = rows.astype("int64") - n_own
            is_whole = rows.shape == shape[:1] and classes.shape[1] >= shape[1]
            if is_whole and members.max() < len(classes):
                yield name, classes, members
