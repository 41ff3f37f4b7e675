"""Choosing what a finished model can do without: the rows of rare words, and unlikely labels."""

from collections.abc import Iterator, Mapping, Sequence, Set

import numpy

from ..runtime.engine.arrays import Feature, LabelSets, Outputs, Weights
from ..runtime.engine.fixed_point import RANGE_IN_RMS, unit_range
from ..runtime.pruning import Pruning, SharedRows, head_groups
from ..runtime.weights import Exporter
from ..storage import compaction
from ..storage.inventory import Inventory
from ..storage.model_files import SavedModel
from ..storage.parts import PRUNING

# The rows that are an item's own, and those that classes share.
WORD_ROWS, AFFIX_ROWS = (4000, 3000), (1500, 1500)
# This share of the own rows goes not to the commonest items, but to those that fit a class worst.
MISFIT_SHARE = 0.4
N_PASSES = 8
# A pair of tags keeps every label unless it is this sure to have shown those that it takes. Then
# it loses its rarest, up to this share of its arcs.
MAX_UNSEEN, MAX_LOST = 0.01, 0.0005


def prune(
    saved: SavedModel,
    parsed: Outputs,
    earlier: Pruning | None = None,
    bits: int = 8,
    kept: Set[str] = frozenset(),
    factor: float = 1,
) -> Pruning:
    """`parsed` is what the model's engine made of some text, the more the better.

    With an `earlier` pruning of the same trees, the model has since learned entities. The
    words in `kept` have rows of their own, however rare they are. `factor` scales the numbers
    of rows.
    """
    inventory, exporter = saved.inventory, Exporter(saved)
    assert inventory
    weights, counts = exporter.weights(), numpy.array(inventory.word_counts, "float64")
    counts[[word in kept for word in inventory.words]] = counts.max()
    sizes = [[round(factor * n_rows) for n_rows in own] for own in (WORD_ROWS, AFFIX_ROWS)]
    words = _share(weights, exporter.tables["words"], counts + 1, sizes[0], bits)
    # Only unknown words read affixes, and those are spelled most like the rare ones.
    uses = numpy.bincount(exporter.own_affixes.ravel(), minlength=len(inventory.affixes)) + 1.0
    # Shapes are read for every word. Affixes with marks tell of abbreviations, which few words are.
    uses[[affix[:1] == "#" or not affix[1:].isalnum() for affix in inventory.affixes]] = uses.max()
    affixes = _share(weights, exporter.tables["affixes"], uses, sizes[1], bits)
    sets = _label_sets(inventory, parsed) if saved.settings.predicts_tags else None
    return Pruning(
        {"words": words, "affixes": affixes}, earlier.label_sets if earlier else sets, True
    )


def needed_rows(saved: SavedModel) -> dict[str, numpy.ndarray]:
    """Those of the network's tables of words and affixes that a pruned model still reads."""
    assert saved.inventory
    pruning = Pruning.from_saved(saved.inventory, *saved.parts[PRUNING])
    exporter = Exporter(saved, pruning)
    return {
        "words": numpy.union1d(exporter.own, saved.inventory.trained_rows[exporter.own]),
        "affixes": numpy.union1d(pruning.shared["affixes"].own, exporter.own_affixes),
    }


def _share(
    weights: Weights,
    tables: Mapping[str, numpy.ndarray],
    counts: numpy.ndarray,
    sizes: Sequence[int],
    bits: int,
) -> SharedRows:
    n_own, n_classes = sizes
    rows = numpy.arange(len(counts))
    if len(counts) <= n_own + n_classes:
        return SharedRows(rows, len(counts), {})
    # Row 0 stands for no item, and is always its own.
    ranked = 1 + numpy.argsort(-counts[1:], kind="stable")
    effects = numpy.hstack([_effects(weights, table) for table in tables.values()]).astype(
        "float32"
    )
    n_common = n_own - int(n_own * MISFIT_SHARE)
    common, rare = ranked[: n_common - 1], ranked[n_common - 1 :]
    classes = _cluster(effects[rare], counts[rare], n_classes)
    gaps = effects[rare] - _means(effects[rare], counts[rare], classes)[classes]
    is_misfit = numpy.zeros(len(rare), bool)
    is_misfit[numpy.argsort(-counts[rare] * (gaps * gaps).sum(axis=1))[: n_own - n_common]] = True
    own, rare = numpy.sort([0, *common, *rare[is_misfit]]), rare[~is_misfit]
    classes = numpy.unique(classes[~is_misfit], return_inverse=True)[1]
    rows[own], rows[rare] = numpy.arange(n_own), n_own + classes
    means = {name: _means(table[rare], counts[rare], classes) for name, table in tables.items()}
    rounded = compaction.rounded({f"{name}.E": table for name, table in means.items()}, bits)
    return SharedRows(rows, n_own, dict(zip(means, rounded.values(), strict=True)))


def _effects(weights: Weights, table: numpy.ndarray) -> numpy.ndarray:
    """The vectors, scaled so that their distances are those of the sums that they lead to."""
    gram = numpy.zeros((table.shape[1],) * 2)
    for feature, scale in _readers(weights):
        if feature.vectors is table:
            scaled = numpy.hstack(list(feature.weights * scale))
            gram += scaled @ scaled.T
    values, axes = numpy.linalg.eigh(gram)
    return table @ (axes * numpy.sqrt(values.clip(0)))


def _readers(weights: Weights) -> Iterator[tuple[Feature, numpy.ndarray | float]]:
    """Each first layer's features, and the scale that makes its sums about 1."""
    for hidden in filter(None, (weights.segmenter, weights.tagger, weights.parser)):
        scale = RANGE_IN_RMS / unit_range(hidden)
        yield from ((feature, scale) for feature in hidden.features.values())
    if encoder := weights.scan or weights.encoder:
        yield from ((feature, 0.5) for feature in encoder.features.values())


def _cluster(points: numpy.ndarray, counts: numpy.ndarray, n_classes: int) -> numpy.ndarray:
    """By k-means, from the commonest points. No class is empty."""
    centres = points[:n_classes]
    for _ in range(N_PASSES):
        halves = (centres * centres).sum(axis=1) / 2
        runs = numpy.array_split(points, 1 + len(points) // 1024)
        nearest = numpy.concatenate([(run @ centres.T - halves).argmax(axis=1) for run in runs])
        classes = numpy.unique(nearest, return_inverse=True)[1]
        centres = _means(points, counts, classes)
    return classes


def _means(points: numpy.ndarray, counts: numpy.ndarray, classes: numpy.ndarray) -> numpy.ndarray:
    sums = numpy.stack([numpy.bincount(classes, column * counts) for column in points.T], axis=1)
    return (sums / numpy.bincount(classes, counts)[:, None]).astype("float32")


def _label_sets(inventory: Inventory, parsed: Outputs) -> LabelSets:
    groups, (tags, heads) = head_groups(inventory.tags), (parsed["tags"], parsed["heads"])
    words = numpy.flatnonzero(parsed["labels"])
    counts = numpy.zeros((len(groups), groups.max() + 1, 2, len(inventory.labels)), int)
    sides = (heads[words] < words).astype(int)
    places = tags[words], groups[tags[heads[words]]], sides, parsed["labels"][words] - 1
    numpy.add.at(counts, places, 1)
    totals = counts.sum(axis=-1, keepdims=True)
    # Good and Turing's estimate of the arcs whose label has not been seen.
    is_unsure = (counts == 1).sum(axis=-1, keepdims=True) + 1 > MAX_UNSEEN * totals
    as_rare = (counts[..., None, :] * (counts[..., None, :] <= counts[..., None])).sum(axis=-1)
    return LabelSets(groups, is_unsure | (as_rare > MAX_LOST * totals))
