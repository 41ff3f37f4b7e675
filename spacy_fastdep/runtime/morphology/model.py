"""What is learned of lemmas and features, as plain data. `docs/model.md` explains it."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy

# Scores are log-probabilities times this, in one byte.
SCALE = 12
MAX_CANDIDATES, N_COLUMNS, MAX_FORM = 15, 32, 128
# The columns of `form_keys`, as in forms.pxd. Suffixes of ever fewer characters follow.
EXACT, CASELESS, BY_UPOS, SHAPE, LONGEST_SUFFIX = range(5)
TABLES = ("edits", "casings", "known", "features")


class Casing(IntEnum):
    """Of the part of a word that its lemma keeps."""

    LOWER = 0
    UNCHANGED = 1
    TITLE = 2
    UPPER = 3


class Role(IntEnum):
    """What a child can be to its head."""

    OTHER = 0
    SUBJECT = 1
    OBJECT = 2
    AUXILIARY = 3
    MARKER = 4
    DETERMINER = 5
    MODIFIER = 6
    CONJUNCT = 7
    SEQUEL = 8  # a later word of a name or a fixed expression


class Edit(NamedTuple):
    """From a word in lower case to its lemma."""

    old_prefix: str
    new_prefix: str
    old_suffix: str
    new_suffix: str


class Analysis(NamedTuple):
    feats: str
    lemma: str = ""  # only where the context decides it, as for "'s" in "it's gone"


def shortened(key: int) -> int:
    """Keys are most of a table's size, and these few bits confuse one word in thousands."""
    return key & 0xFFFFFFFF


class Table(NamedTuple):
    """For each key, some candidates: classes and their scores, with the likeliest first."""

    keys: numpy.ndarray
    sizes: numpy.ndarray
    classes: numpy.ndarray
    scores: numpy.ndarray

    @classmethod
    def of(
        cls, entries: Mapping[int, Sequence[tuple[int, int]]], by_candidates: bool = False
    ) -> "Table":
        """Sorted keys compress well, but where the lists are long, sorting those gains more."""
        entries = {shortened(key): own for key, own in entries.items()}
        keys = sorted(entries, key=lambda key: (entries[key], key) if by_candidates else key)
        pairs = numpy.array([pair for key in keys for pair in entries[key]], int).reshape(-1, 2)
        classes = pairs[:, 0].astype(numpy.min_scalar_type(pairs[:, 0].max(initial=0)))
        sizes = numpy.array([len(entries[key]) for key in keys], "uint8")
        scores = pairs[:, 1].clip(-127, 127).astype("int8")
        return cls(numpy.array(keys, "uint32"), sizes, classes, scores)

    def entries(self) -> dict[int, list[tuple[int, int]]]:
        """By their shortened keys."""
        pairs = zip(self.classes.tolist(), self.scores.tolist(), strict=True)
        sizes = zip(map(shortened, self.keys.tolist()), self.sizes.tolist(), strict=True)
        return {key: [next(pairs) for _ in range(size)] for key, size in sizes}

    def fits(self, n_classes: int) -> bool:
        return (
            all(array.ndim == 1 for array in self)
            and self.keys.dtype in ("u4", "u8")
            and (self.sizes.dtype, self.scores.dtype) == ("u1", "i1")
            and self.classes.dtype.kind == "u"
            and len(self.keys) == len(self.sizes)
            and self.sizes.sum() == len(self.classes) == len(self.scores) < 1 << 28
            and bool(((self.sizes > 0) & (self.sizes <= MAX_CANDIDATES)).all())
            and bool((self.classes < n_classes).all())
        )


class Morphology(NamedTuple):
    """The lists number things in the model's own way, so that the network's may grow."""

    gives: Sequence[str]  # "lemmas", "feats" or both
    tags: Sequence[tuple[str, str]]  # UPOS and XPOS, the commonest first
    upos: Sequence[str]
    cases: Sequence[str]
    relations: Sequence[tuple[str, int]]  # each with its role
    edits: Sequence[Edit]
    analyses: Sequence[Analysis]  # the first is blank
    tables: Mapping[str, Table]
    columns: numpy.ndarray  # uint32: for each analysis, a bit for each of its columns of `weights`
    weights: numpy.ndarray  # int8 (a power of two, N_COLUMNS)
    # Whether a form that is known as a lemma is preferred to a guess that is not.
    keeps_known_forms: bool = False
    # Whether an unknown verb may be read as a prefix and a known verb.
    splits_verbs: bool = False

    def to_saved(self) -> tuple[dict[str, Any], dict[str, numpy.ndarray]]:
        meta: dict[str, Any] = {name: list(getattr(self, name)) for name in _LISTS}
        meta |= {name: getattr(self, name) for name in _FLAGS}
        arrays = {"columns": self.columns, "weights": self.weights}
        for name, table in self.tables.items():
            arrays |= {f"{name}.{field}": array for field, array in table._asdict().items()}
        return meta, arrays

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> "Morphology":
        """Raises a ValueError that says what is wrong. The native code trusts the result."""
        for name, is_valid in _LISTS.items():
            if not isinstance(meta.get(name), list) or not all(map(is_valid, meta[name])):
                raise ValueError(f"its list of {name} is missing or malformed")
        try:
            tables = {
                name: Table(*(arrays[f"{name}.{field}"] for field in Table._fields))
                for name in TABLES
            }
            columns, weights = arrays["columns"], numpy.ascontiguousarray(arrays["weights"])
        except KeyError as error:
            raise ValueError(f"the array {error} is missing") from None
        edits = [Edit(*parts) for parts in meta["edits"]]
        analyses = [Analysis(*parts) for parts in meta["analyses"]]
        counts = len(edits), len(Casing), 1, len(analyses)
        for (name, table), n_classes in zip(tables.items(), counts, strict=True):
            if not table.fits(n_classes):
                raise ValueError(f"its table of {name} is malformed")
        if not analyses or columns.dtype != "uint32" or columns.shape != (len(analyses),):
            raise ValueError("its columns do not fit its analyses")
        fits = weights.dtype == "int8" and weights.shape[1:] == (N_COLUMNS,)
        if not fits or len(weights).bit_count() != 1:
            raise ValueError("its weights have the wrong shape or type")
        tags, relations = ([tuple(pair) for pair in meta[name]] for name in ("tags", "relations"))
        lists = meta["gives"], tags, meta["upos"], meta["cases"], relations, edits, analyses
        flags = (meta.get(name) is True for name in _FLAGS)
        return cls(*lists, tables, columns, weights, *flags)


def tag_ids(model: Morphology, tags: Sequence[tuple[str, str, str]]) -> numpy.ndarray:
    """Each tag's own ids: without its case, of its UPOS, and with its case.

    A tag that the model has not met stands for the commonest that shares its XPOS or UPOS.
    """
    ids: dict[tuple[str, str], int] = {}
    for number, (upos, xpos) in reversed(list(enumerate(model.tags))):
        ids |= {(upos, ""): number, ("", xpos): number}
    ids.pop(("", ""), None)
    ids |= {tag: number for number, tag in enumerate(model.tags)}
    upos_ids, case_ids = ({name: n for n, name in enumerate(own)} for own in model[2:4])
    rows = []
    for upos, xpos, case in tags:
        own = ids.get((upos, xpos), ids.get((upos, "") if upos else ("", xpos), len(model.tags)))
        with_case = own * 64 + case_ids.get(case, -1) + 1
        rows.append((own, upos_ids.get(upos, len(upos_ids)), with_case))
    return numpy.array(rows, "int32").reshape(-1, 3)


def _is_cell(item: Any) -> bool:
    """Whether CoNLL-U could hold it: its only whitespace is the space."""
    return isinstance(item, str) and (item.isprintable() or all(map(_is_kept, item)))


def _is_kept(character: str) -> bool:
    return character == " " or not (character.isspace() or "\ud800" <= character <= "\udfff")


def _are_cells(item: Any, count: int) -> bool:
    return isinstance(item, list | tuple) and len(item) == count and all(map(_is_cell, item))


def _is_relation(item: Any) -> bool:
    is_pair = isinstance(item, list | tuple) and len(item) == 2 and _is_cell(item[0])
    return is_pair and isinstance(item[1], int) and 0 <= item[1] < len(Role)


_FLAGS = "keeps_known_forms", "splits_verbs"
_LISTS = {
    "gives": lambda item: item in ("lemmas", "feats"),
    "tags": lambda item: _are_cells(item, 2),
    "upos": _is_cell,
    "cases": _is_cell,
    "relations": _is_relation,
    "edits": lambda item: _are_cells(item, 4) and len("".join(item[1::2]).encode()) <= 2 * MAX_FORM,
    "analyses": lambda item: _are_cells(item, 2),
}
