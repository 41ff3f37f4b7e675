"""Speed against accuracy."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple


class Point(NamedTuple):
    name: str
    words_a_second: float
    las: float
    model: str  # a line joins the points of one model


def draw(points: list[Point], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for _, own in groupby(points, key=lambda point: point.model):
        axes.plot(*zip(*((point.words_a_second, point.las) for point in own), strict=True), "o-")
    for name, speed, las, model in points:
        # A model's name goes below its point, so that it is clear of its variants'.
        place = {"xytext": (0, -14 if name == model else 7), "textcoords": "offset points"}
        axes.annotate(name, (speed, las), parse_math=False, ha="center", fontsize=9, **place)
    axes.set(xscale="log", xlabel="words a second from raw text, on one core")
    axes.set(ylabel="LAS from raw text, on EWT's test set")
    axes.margins(x=0.18, y=0.12)
    axes.grid(alpha=0.25)
    figure.savefig(path, dpi=110)
