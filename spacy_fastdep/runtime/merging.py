"""One record of documents that several models have parsed, in the documents' own order."""

from collections.abc import Sequence
from itertools import accumulate

import numpy

from ..annotations import Annotations, Column, Document, PackedStrings, Surface, Texts


def merged(
    parts: Sequence[Annotations],
    numbers: Sequence[Sequence[int]],
    documents: Sequence[Document] | None = None,
) -> Annotations:
    """`numbers` gives the places of each part's documents. All have the same columns.

    `documents` stand in for the parts' own, if they are already at hand in order.
    """
    surfaces = [part.surface for part in parts if part.surface]
    order = numpy.argsort(numpy.concatenate(numbers))
    # First as the parts lie end to end, and then in order.
    counts = numpy.concatenate([numpy.diff(part.bounds) for part in parts])
    sizes = numpy.concatenate([numpy.diff(surface.ends, prepend=0) for surface in surfaces])
    bounds, edges = (numpy.append(0, own[order].cumsum()) for own in (counts, sizes))
    first_words = numpy.concatenate([part.bounds[:-1] for part in parts])
    first_bytes = numpy.concatenate([[0, *surface.ends][:-1] for surface in surfaces])
    words = ((counts.cumsum() - counts)[order] - bounds[:-1]).repeat(counts[order])
    words += numpy.arange(bounds[-1])

    def in_order(arrays: Sequence) -> numpy.ndarray:
        return numpy.concatenate(arrays)[words]

    def moved(arrays: Sequence, old_firsts: numpy.ndarray, firsts: numpy.ndarray) -> numpy.ndarray:
        shifts = (firsts[:-1] - old_firsts[order]).repeat(counts[order])
        return numpy.ascontiguousarray((in_order(arrays).T + shifts).T, "int32")

    texts = Texts(b"".join(surface.data for surface in surfaces), sizes.cumsum()).take(order)
    if documents is None:
        end_to_end = [one for surface in surfaces for one in surface.documents]
        documents = [end_to_end[at] for at in order.tolist()]
    surface = Surface(
        documents,
        texts.data,
        edges[1:].tolist(),
        moved([surface.spans for surface in surfaces], first_bytes, edges),
        in_order([surface.token_starts for surface in surfaces]),
        _forms(parts, words),
    )
    columns = {
        name: _joined([one.columns[name] for one in parts], words) for name in parts[0].columns
    }
    whole = Annotations(
        bounds.tolist(),
        in_order([part.starts for part in parts]),
        moved([part.heads for part in parts], first_words, bounds),
        columns,
        surface=surface,
    )
    if parts[0].probabilities is not None:
        whole.probabilities = in_order([part.probabilities for part in parts])
    return whole


def _joined(columns: Sequence[Column], words: numpy.ndarray) -> Column:
    firsts = accumulate((len(column.values) for column in columns), initial=0)
    codes = numpy.concatenate([one.codes + n for one, n in zip(columns, firsts, strict=False)])
    packed = [one.values for one in columns if isinstance(one.values, PackedStrings)]
    if len(packed) < len(columns):
        return Column(codes[words], tuple(value for one in columns for value in one.values))
    sizes = numpy.concatenate([[0], *(numpy.diff(one.offsets) for one in packed)])
    data = b"".join(one.data[one.offsets[0] : one.offsets[-1]] for one in packed)
    return Column(codes[words], PackedStrings(data, sizes.cumsum().astype("int32")))


def _forms(parts: Sequence[Annotations], words: numpy.ndarray) -> Column | None:
    """Code 0 stays that of a word which its token spells."""
    codes, values = [], [""]
    for part in parts:
        own = part.surface and part.surface.forms
        own = own or Column(numpy.zeros(part.n_words, "int32"), [""])
        codes.append(numpy.where(own.codes, own.codes + (len(values) - 1), own.codes))
        values += own.values[1:]
    return Column(numpy.concatenate(codes)[words], values) if len(values) > 1 else None
