from collections import deque
from itertools import combinations
from pathlib import Path

from ..errors import UserError
from ..files.faults import Faults
from ..files.lines import source_name
from ..files.outputs import STDOUT, refuse_inputs_as_outputs
from ..formats.conllu.reader import read_conllu
from ..progress import Progress, count, printable
from ..treebanks.statistics import Statistics

# A label with fewer examples than this is seldom learned.
RARE = 10


def run(paths: list[Path]) -> None:
    refuse_inputs_as_outputs(paths, [STDOUT])
    faults = Faults(skip=True, report=lambda message: _show(message.removeprefix("skipped: ")))
    files, n_unreadable = [], 0
    for path in paths:
        statistics = Statistics()
        try:
            deque(statistics.count(Progress("Checking")(read_conllu(path, faults))), maxlen=0)
        except UserError as error:
            _show(f"{error}\n")
            n_unreadable += 1
        else:
            _describe(source_name(path), statistics)
            files.append((source_name(path), statistics))
    for (first_name, first), (name, statistics) in combinations(files, 2):
        shared = sum(n for text, n in statistics.texts.items() if text in first.texts)
        _show(
            f"{name}: {_share(shared, statistics.n_sentences)} sentences are also in {first_name}"
        )
    for name, statistics in files[1:]:
        if unseen := sorted(set(statistics.labels) - set(files[0][1].labels)):
            _show(f"{name}: labels that {files[0][0]} lacks: {', '.join(unseen)}")
    found = {"damaged sentence": faults.n_skipped, "unreadable file": n_unreadable}
    if any(found.values()):
        raise UserError(f"found {' and '.join(count(n, kind) for kind, n in found.items() if n)}")


def _show(text: str) -> None:
    print(printable(text))


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({part / max(whole, 1):.1%})"


def _describe(name: str, found: Statistics) -> None:
    rare = sorted((n, label) for label, n in found.labels.items() if n < RARE)
    rows = {
        "sentences": f"{found.n_sentences:,}",
        "words": f"{found.n_words:,}",
        "multiword tokens": f"{found.n_multiword_tokens:,}",
        "longest sentence": count(found.longest, "word"),
        "non-projective sentences": _share(found.n_non_projective, found.n_sentences),
        "repeated sentences": _share(found.n_sentences - len(found.texts), found.n_sentences),
        "words without a head": _share(found.n_headless, found.n_words),
        "words without a tag": _share(found.n_untagged, found.n_words),
        "labels": str(len(found.labels)),
        f"labels seen under {RARE} times": ", ".join(f"{x} ({n})" for n, x in rare) or "none",
    }
    _show("\n".join([name, *(f"  {title:<28}{value}" for title, value in rows.items()), ""]))
