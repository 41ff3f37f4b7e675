"""What a finished model leaves out to be small and fast. `training/pruning.py` chooses it.

The network keeps all its weights, so training can go on from it. That drops this part.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy

from ..storage.inventory import Inventory
from ..storage.parts import ModelPart
from .engine.arrays import LabelSets
from .text.speller import Speller

KINDS = ("words", "affixes")


class SharedRows(NamedTuple):
    """The commonest items keep their own rows, in order. After those comes a row for each class."""

    rows: numpy.ndarray  # of each item
    n_own: int
    classes: Mapping[str, numpy.ndarray]  # their vectors, in each of the network's tables

    @property
    def own(self) -> numpy.ndarray:
        return numpy.flatnonzero(self.rows < self.n_own)

    @property
    def n_classes(self) -> int:
        return int(self.rows.max()) + 1 - self.n_own


class Pruning(NamedTuple):
    shared: Mapping[str, SharedRows]  # for each of KINDS
    label_sets: LabelSets | None
    skips_starts: bool  # whether the segmenter is left out in the middle of written sentences

    def speller(self, inventory: Inventory) -> Speller:
        words, affixes = (
            dict(zip(getattr(inventory, kind), self.shared[kind].rows.tolist(), strict=True))
            for kind in KINDS
        )
        return Speller(words, affixes)

    def to_part(self) -> ModelPart:
        meta: dict[str, Any] = {"skips_starts": self.skips_starts}
        arrays = {}
        for kind, (rows, n_own, classes) in self.shared.items():
            meta[f"own_{kind}"] = n_own
            arrays[kind] = rows.astype(numpy.min_scalar_type(rows.max()))
            arrays |= {f"{kind}.{table}.E": vectors for table, vectors in classes.items()}
        if self.label_sets:
            arrays["labels"] = numpy.packbits(self.label_sets.allowed, axis=-1)
        return ModelPart(meta, arrays)

    @classmethod
    def from_saved(cls, inventory: Inventory, meta: dict[str, Any], arrays: Any) -> "Pruning":
        """Raises a ValueError that says what is wrong. The native code trusts the result."""
        part = ModelPart(meta, arrays)
        if not isinstance(skips_starts := part.meta.get("skips_starts"), bool):
            raise ValueError("it does not say whether it skips starts")
        shared = {kind: _shared(part, kind, len(getattr(inventory, kind))) for kind in KINDS}
        if (bits := part.arrays.get("labels")) is None:
            return cls(shared, None, skips_starts)
        groups, n_labels = head_groups(inventory.tags), len(inventory.labels)
        shape = len(groups), groups.max() + 1, 2, -(-n_labels // 8)
        if bits.dtype != "uint8" or bits.shape != shape:
            raise ValueError("its sets of labels do not fit the model")
        allowed = numpy.unpackbits(bits, axis=-1, count=n_labels).view(bool)
        if not allowed.any(axis=-1).all():
            raise ValueError("one of its sets of labels is empty")
        return cls(shared, LabelSets(groups, allowed), skips_starts)


def head_groups(tags: Sequence[tuple[str, str]]) -> numpy.ndarray:
    """Heads are told apart by their UPOS alone, if they have one."""
    groups: dict[str, int] = {}
    return numpy.array([groups.setdefault(upos or xpos, len(groups)) for upos, xpos in tags])


def _shared(part: ModelPart, kind: str, n_items: int) -> SharedRows:
    rows, n_own = part.arrays.get(kind), part.meta.get(f"own_{kind}")
    if rows is None or rows.dtype.kind != "u" or rows.shape != (n_items,) or type(n_own) is not int:
        raise ValueError(f"its rows of {kind} do not fit the model")
    own = rows[rows < n_own]
    if rows[0] or not 0 < n_own == len(own) or (own != numpy.arange(n_own)).any():
        raise ValueError(f"its rows of {kind} are out of order")
    prefix = f"{kind}."
    classes = {
        name.removeprefix(prefix).removesuffix(".E"): array
        for name, array in part.arrays.items()
        if name.startswith(prefix)
    }
    return SharedRows(rows, n_own, classes)
