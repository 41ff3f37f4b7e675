from pathlib import Path

from ..errors import UserError
from ..evaluation import score_from_text, score_from_words
from ..files.outputs import STDOUT, refuse_inputs_as_outputs
from ..formats.conllu.reader import read_conllu
from ..pretrained import DEFAULT
from ..progress import Progress, count, printable, reported_faults, say
from ..treebanks.scoring import Report, Tally, score


def run(
    gold_path: Path,
    model: str | None,
    raw: bool,
    system: Path | None,
    threads: int,
    skip_bad: bool,
    beam: int | None = None,
) -> None:
    if system and (model or raw or skip_bad or beam):
        raise UserError(
            "--system scores a whole file, so it takes no --model, --raw, --beam or --skip-bad"
        )
    refuse_inputs_as_outputs([gold_path, system], [STDOUT])
    with reported_faults(skip_bad) as faults:
        gold = list(Progress("Reading")(read_conllu(gold_path, faults)))
        heads = [head for sentence in gold for head in sentence.heads]
        if heads.count(None) == len(heads):
            raise UserError(f"{gold_path} has no trees to score against")
        if None in heads:
            say(f"UAS and LAS leave out {count(heads.count(None), 'word')} with no gold head.")
        if system:
            report = score(gold, read_conllu(system, faults, one_root=False), complete=True)
            print_metrics(report.metrics)
            _print_labels(report)
            return
    measure = score_from_text if raw else score_from_words
    metrics, speed = measure(DEFAULT if model is None else model, threads, beam, gold)
    print_metrics(metrics)
    print(f"{'words/s':<10}{speed:>10,.0f}")


def print_metrics(metrics: dict[str, Tally]) -> None:
    """Where words may differ between the two sides, each figure is an F1."""
    for name, tally in metrics.items():
        print(f"{name:<10}{tally.f1:>10.2f}")


def _print_labels(report: Report) -> None:
    def rank(entry: tuple[str, Tally]) -> tuple[int, str]:
        return -entry[1].gold, entry[0]

    print(f"\n{'label':<14}{'gold':>8}{'system':>8}{'precision':>11}{'recall':>8}{'F1':>8}")
    for label, tally in sorted(report.by_label.items(), key=rank):
        print(
            f"{printable(label):<14}{tally.gold:>8}{tally.system:>8}"
            f"{tally.precision:>11.2f}{tally.recall:>8.2f}{tally.f1:>8.2f}"
        )
