"""One record of documents that several models have parsed, in the documents' own order."""

from collections.abc import Sequence
from itertools import accumulate

import numpy

from ..annotations import Annotations, Column, Document, PackedStrings, Surface, Texts

# For each part, which of all the words are its own.
Masks = Sequence[numpy.ndarray]


def merged(
    parts: Sequence[Annotations],
    numbers: Sequence[Sequence[int]],
    documents: Sequence[Document] | None = None,
) -> Annotations:
    """`numbers` gives the rising places of each part's documents. All have the same columns.

    `documents` stand in for the parts' own, if they are already at hand in order.
    """
    surfaces = [part.surface for part in parts if part.surface]
    places = [numpy.array(own) for own in numbers]
    order = numpy.argsort(numpy.concatenate(places), kind="stable")
    counts = [numpy.diff(part.bounds) for part in parts]
    sizes = numpy.concatenate([numpy.diff(surface.ends, prepend=0) for surface in surfaces])
    bounds = numpy.append(0, numpy.concatenate(counts)[order].cumsum())
    edges = numpy.append(0, sizes[order].cumsum())
    owners = numpy.arange(len(parts), dtype="uint8").repeat([len(own) for own in places])
    owners = owners[order].repeat(numpy.diff(bounds))
    masks = [owners == number for number in range(len(parts))]

    heads, spans = [], []
    for part, surface, own, n_words in zip(parts, surfaces, places, counts, strict=True):
        word_shifts = (bounds[own] - part.bounds[:-1]).astype("int32")
        byte_shifts = (edges[own] - [0, *surface.ends[:-1]]).astype("int32")
        heads.append(part.heads + word_shifts.repeat(n_words))
        # A span is moved as one 64-bit value.
        spans.append((surface.spans.ravel() + byte_shifts.repeat(2 * n_words)).view("int64"))

    texts = Texts(b"".join(surface.data for surface in surfaces), sizes.cumsum()).take(order)
    if documents is None:
        end_to_end = [one for surface in surfaces for one in surface.documents]
        documents = [end_to_end[at] for at in order.tolist()]
    surface = Surface(
        documents,
        texts.data,
        edges[1:].tolist(),
        _interleaved(spans, masks).view("int32").reshape(-1, 2),
        _interleaved([surface.token_starts for surface in surfaces], masks),
        _forms(parts, masks),
    )
    columns = {
        name: _joined([one.columns[name] for one in parts], masks) for name in parts[0].columns
    }
    starts = _interleaved([part.starts for part in parts], masks)
    whole = Annotations(bounds.tolist(), starts, _interleaved(heads, masks), columns)
    whole.surface = surface
    if parts[0].probabilities is not None:
        whole.probabilities = _interleaved([part.probabilities for part in parts], masks)
    return whole


def _interleaved(arrays: Sequence, masks: Masks) -> numpy.ndarray:
    """NumPy copies each run of a mask at once, which is far quicker than a list of indices."""
    whole = numpy.empty(len(masks[0]), arrays[0].dtype)
    for array, mask in zip(arrays, masks, strict=True):
        whole[mask] = array
    return whole


def _joined(columns: Sequence[Column], masks: Masks) -> Column:
    firsts = accumulate((len(column.values) for column in columns), initial=0)
    moved = [one.codes + n if n else one.codes for one, n in zip(columns, firsts, strict=False)]
    codes = _interleaved(moved, masks)
    packed = [one.values for one in columns if isinstance(one.values, PackedStrings)]
    if len(packed) < len(columns):
        return Column(codes, tuple(value for one in columns for value in one.values))
    sizes = numpy.concatenate([[0], *(numpy.diff(one.offsets) for one in packed)])
    data = b"".join(one.data[one.offsets[0] : one.offsets[-1]] for one in packed)
    return Column(codes, PackedStrings(data, sizes.cumsum().astype("int32")))


def _forms(parts: Sequence[Annotations], masks: Masks) -> Column | None:
    """Code 0 stays that of a word which its token spells."""
    codes, values = numpy.zeros(len(masks[0]), "int32"), [""]
    for part, mask in zip(parts, masks, strict=True):
        if own := part.surface and part.surface.forms:
            codes[mask] = numpy.where(own.codes, own.codes + (len(values) - 1), 0)
            values += own.values[1:]
    return Column(codes, values) if len(values) > 1 else None
