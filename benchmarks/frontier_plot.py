"""Speed against accuracy."""

from pathlib import Path
from typing import NamedTuple

# On EWT's test set from gold words, in older releases of it. Nobody here has run or timed them.
PUBLISHED = {"UDPipe 2 with mBERT, UD 2.17": 92.36, "UDPipe 1, UD 2.5": 81.1}


class Point(NamedTuple):
    name: str
    words_a_second: float
    las: float
    is_distilled: bool


def draw(points: list[Point], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    measured, published = figure.subplots(1, 2, sharey=True, width_ratios=[4, 1])
    kinds = {True: "also learned from text that a pretrained teacher parsed", False: "EWT alone"}
    for is_distilled, kind in kinds.items():
        own = [point for point in points if point.is_distilled == is_distilled]
        measured.scatter([p.words_a_second for p in own], [p.las for p in own], label=kind)
    for point in points:
        _name(measured, point.name, point.words_a_second, point.las)
    measured.set(xscale="log", xlabel="words a second, one thread", ylabel="LAS on EWT test")
    measured.set_title("measured in one run", fontsize=10)
    measured.margins(x=0.15, y=0.1)
    measured.legend(loc="upper left", fontsize=8)
    for name, las in PUBLISHED.items():
        published.scatter(0, las, color="grey", marker="x")
        _name(published, name.replace(", ", "\n").replace(" with", "\nwith"), 0, las, below=True)
    published.set(xticks=[], xlabel="not timed")
    published.set_title("published", fontsize=10)
    for axes in (measured, published):
        axes.grid(alpha=0.25)
    figure.savefig(path, dpi=110)


def _name(axes, name: str, x: float, y: float, below: bool = False) -> None:
    place = {"xytext": (0, -6), "va": "top"} if below else {"xytext": (0, 6)}
    text = name.replace("$", r"\$")
    axes.annotate(text, (x, y), textcoords="offset points", ha="center", fontsize=8, **place)
