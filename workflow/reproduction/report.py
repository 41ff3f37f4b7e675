"""The results as Markdown tables."""

import json
import statistics
from collections.abc import Iterable

from .runs import Run
from .variants import COMPARISONS, PUBLISHED_MINUTES, TABLES, VARIANTS

Runs = dict[str, list[Run]]
_TAGS = ("gold_tags", "predicted_tags")


def _values(runs: list[Run], *keys: str) -> list[float]:
    values = [json.loads(run.record.read_text()) for run in runs]
    for key in keys:
        values = [value[key] for value in values]
    return values


def mean(runs: list[Run], *keys: str) -> float:
    return statistics.mean(_values(runs, *keys))


def tables(runs: Runs, speeds: dict[str, float]) -> str:
    parts = []
    for title, published in TABLES.items():
        header = ["variant", "seeds", "gold tags", "predicted tags", "words/s", "minutes"]
        header += ["thesis", "its words/s", "its minutes"]
        rows = [
            _row(name, runs[name], speeds[name], theirs)
            for name, theirs in published.items()
            if name in runs
        ]
        parts.append(f"### {title}\n\n{_table(header, rows)}")
    header = ["first", "second", "LAS gain, gold tags", "predicted tags", "by seed", "speed ratio"]
    rows = [_comparison(runs, speeds, *pair) for pair in COMPARISONS]
    parts.append(f"### Differences\n\n{_table(header, rows)}")
    short, long = (mean(runs[name], "dev", "LAS") for name in ("main", "main_long"))
    parts.append(
        f"Main's dev LAS is {short:.2f} at the budget of {runs['main'][0].plan.budget:,} steps, "
        f"and {long:.2f} in the long run.\n"
    )
    return "\n".join(parts)


def _row(name: str, runs: list[Run], speed: float, published: tuple[float, ...]) -> list[str]:
    return [
        VARIANTS[name].title,
        str(len(runs)),
        *(f"{mean(runs, tags, 'UAS'):.2f} / {mean(runs, tags, 'LAS'):.2f}" for tags in _TAGS),
        f"{round(speed, -3):,.0f}",
        f"{mean(runs, 'training_seconds') / 60:.1f}",
        " / ".join(f"{score:.2f}" for score in published[:2]),
        "".join(f"{theirs:,}" for theirs in published[2:]),
        str(PUBLISHED_MINUTES.get(name, "")) if published else "",
    ]


def _comparison(runs: Runs, speeds: dict[str, float], first: str, second: str) -> list[str]:
    def gains(tags: str) -> list[float]:
        ours, theirs = (_values(runs[name], tags, "LAS") for name in (first, second))
        return [a - b for a, b in zip(ours, theirs, strict=False)]

    return [
        VARIANTS[first].title,
        VARIANTS[second].title,
        *(f"{statistics.mean(gains(tags)):+.2f}" for tags in _TAGS),
        ", ".join(f"{gain:+.2f}" for gain in gains("predicted_tags")),
        f"{speeds[first] / speeds[second]:.2f}",
    ]


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
