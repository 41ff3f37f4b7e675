"""Speed against accuracy, and the tag and label embeddings in two dimensions."""

from pathlib import Path

import numpy
import spacy
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from spacy_fastdep.model import parameters
from spacy_fastdep.pipeline.loading import fast_parsers

from .report import Runs, mean
from .variants import VARIANTS

PLOTTED = ["main", "grandchildren", "no_arcs", "combined", "no_tags", "pos_bilstm", "fast"]
PLOTTED += ["thesis_main", "thesis_bilstm", "chen_manning"]
# Where a label may go, in points from its dot, in order of preference.
_OFFSETS = [(dx, dy) for dy in (0, 9, -9, 18, -18, 27, -27) for dx in (6, -6)]


def speed_against_accuracy(runs: Runs, speeds: dict[str, float], path: Path) -> None:
    points = [(speeds[name] / 1e6, mean(runs[name], "predicted_tags", "LAS")) for name in PLOTTED]
    axes = Figure((9, 5.5), layout="constrained").subplots()
    axes.set(xlabel="million words a second, on one thread", ylabel="test LAS, predicted tags")
    axes.grid(alpha=0.25)
    _scatter(axes, numpy.array(points), [VARIANTS[name].title for name in PLOTTED], path)


def embeddings(pipeline: Path, folder: Path) -> None:
    parser = fast_parsers(spacy.load(pipeline))[0]
    params, inventory = parameters.dump(parser.model), parser.trainable.inventory
    rows = {
        "tags": inventory.outside_tag_rows(parser.settings.tags.source),
        "labels": {name: row for row, (name, lift) in enumerate(inventory.labels, 1) if not lift},
    }
    for kind, row_of in rows.items():
        vectors = params[f"parser.{kind}.E"][list(row_of.values())]
        perplexity = min(6, len(vectors) - 1)
        points = TSNE(perplexity=perplexity, metric="cosine", random_state=0).fit_transform(vectors)
        axes = Figure((8, 6), layout="constrained").subplots()
        axes.set(xticks=[], yticks=[], title=f"Embeddings of the {kind} (t-SNE)")
        _scatter(axes, points, list(row_of), folder / f"{kind}.png")


def _scatter(axes: Axes, points: numpy.ndarray, names: list[str], path: Path) -> None:
    """Each name takes the first place by its point that covers nothing else."""
    axes.scatter(*points.T, s=16)
    axes.margins(0.1)
    axes.figure.draw_without_rendering()
    dots, frame, taken = axes.transData.transform(points), axes.get_window_extent(), []
    for point, name in zip(points, names, strict=True):
        label = axes.annotate(name, point, (0, 0), textcoords="offset points", va="center")
        label.set(fontsize=9, parse_math=False, in_layout=False)
        for offset in [*_OFFSETS, _OFFSETS[0]]:
            label.set(position=offset, ha="left" if offset[0] > 0 else "right")
            box = label.get_window_extent().padded(1.5)
            is_inside = frame.x0 < box.x0 and box.x1 < frame.x1
            if (
                is_inside
                and not box.count_overlaps(taken)
                and not box.padded(1).count_contains(dots)
            ):
                break
        taken.append(box)
    axes.figure.savefig(path, dpi=110)
