"""Times and scores fast_dep, spaCy's parser and UDPipe 1 in one run.

    python -m benchmarks.speed.compare TEST.conllu --peer SPACY_PIPELINE [--udpipe MODEL] ...

Each parser runs in a process of its own, so that its memory can be told apart, and they take
turns, so that a noisy machine slows them all. Every timed pass parses newly made Docs.
"""

import os

# Before NumPy loads. These are spaCy's fastest settings on one core.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import argparse
import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.speed import contenders
from benchmarks.speed.contenders import Ours, Setting, Spacy, Udpipe
from spacy_fastdep.runtime.engine.cpu.instruction_sets import supported_kernels
from spacy_fastdep.runtime.engine.cpu.runner import choose_kernel

PEER_BATCH_SIZES = (16, 32, 64, 256)
# fast_dep reads the test set in hundredths of a second, so one of its timings is many passes.
OUR_PASSES = 8
DISTILLED = ("en_ewt_fast", "en_ewt_accurate")


class Contender:
    def __init__(self, kind: type, model: str, gold: Path, option: object = None) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.pool.submit(contenders.start, kind, model, gold, option).result()
        self.first_pass = self.ask("words_a_second", Setting())
        self.costs = self.ask("costs") if kind is not Udpipe else None

    def ask(self, *call: object) -> Any:
        return self.pool.submit(contenders.call, *call).result()


class Row:
    def __init__(
        self, name: str, contender: Contender, setting: Setting, *scored_on: Path | None
    ) -> None:
        self.name, self.contender, self.setting = name, contender, setting
        self.scores = [contender.ask("las", path, setting) for path in scored_on if path]
        self.timings: list[float] = []

    @property
    def speed(self) -> float:
        return statistics.median(self.timings)


def spacy_rows(name: str, model: str, gold: Path, *scored_on: Path | None) -> list[Row]:
    """As it ships, at its fastest, and at its fastest on single sentences."""
    shipped, fastest = (Contender(Spacy, model, gold, is_fastest) for is_fastest in (False, True))
    size = max(PEER_BATCH_SIZES, key=lambda size: fastest.ask("words_a_second", Setting(size)))
    return [
        Row(f"{name}, as it ships", shipped, Setting()),
        Row(f"{name}, at its fastest", fastest, Setting(size), *scored_on),
        Row(f"{name}, nlp(sentence)", fastest, Setting(None)),
    ]


def our_rows(model: str, gold: Path, *scored_on: Path | None) -> list[Row]:
    name, ours, batched = Path(model).name, Contender(Ours, model, gold), Setting(passes=OUR_PASSES)
    rows = [
        Row(name, ours, batched, *scored_on),
        Row(f"{name}, beam 4", ours, batched._replace(beam=4), *scored_on),
        Row(f"{name}, no lemmas", ours, batched._replace(analyzes=False)),
    ]
    if "avx2" in supported_kernels() and choose_kernel() != "avx2":
        rows.append(Row(f"{name}, AVX2", Contender(Ours, model, gold, "avx2"), batched))
    rows.append(Row(f"{name}, two threads", ours, batched._replace(threads=2)))
    return [*rows, Row(f"{name}, nlp(sentence)", ours, Setting(None, passes=2))]


def print_table(rows: list[Row], *score_names: str) -> None:
    """The first three rows are those of `spacy_rows`."""
    print(f"\n{'':36}{'words/s':>10}{'x ships':>9}{'x fastest':>10}", end="")
    print(*(f"{name:>9}" for name in score_names), f"{'MB':>5}{'load s':>7}{'1st pass':>10}")
    for row in rows:
        is_batched = row.setting.batch_size is not None
        shipped = f"{row.speed / rows[0].speed:.1f}" if is_batched else ""
        fastest = row.speed / rows[1 if is_batched else 2].speed
        print(f"{row.name:36}{row.speed:>10,.0f}{shipped:>9}{fastest:>10.1f}", end="")
        print(*(f"{las:>9.2f}" for las in row.scores), end=" ")
        if row.scores and (costs := row.contender.costs):
            print(f"{costs[0]:>5.0f}{costs[1]:>7.2f}{row.contender.first_pass:>10,.0f}", end="")
        print()


def read_arguments() -> argparse.Namespace:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = arguments.add_argument
    add("gold", type=Path)
    add("--peer", required=True, help="a pipeline with tok2vec and parser")
    add("--model", action="append", help=f"repeatable; default: {' and '.join(DISTILLED)}")
    add("--udpipe", help="a model from train_udpipe.py")
    add("--other", type=Path, help="a second test set: a CoNLL-U file, or a folder of them")
    add("--rounds", type=int, default=5)
    return arguments.parse_args()


def main() -> None:
    args = read_arguments()
    tests = args.gold, args.other
    rows = spacy_rows("spaCy", args.peer, args.gold, *tests)
    for model in args.model or DISTILLED:
        rows += our_rows(model, args.gold, *tests)
    for beam in (5, 1) if args.udpipe else ():
        udpipe = Contender(Udpipe, args.udpipe, args.gold, beam)
        rows.append(Row(f"UDPipe 1, beam {beam}", udpipe, Setting(), *tests))
    for row in rows * args.rounds:
        row.timings.append(row.contender.ask("words_a_second", row.setting))

    print(f"kernel {choose_kernel()}; median of {args.rounds} rounds; LAS from gold sentences")
    print_table(rows, *(["LAS", "other"] if args.other else ["LAS"]))
    print(f"\nspaCy's tokenizer, first pass: {rows[3].contender.ask('tokenizer_speed'):,.0f}")


if __name__ == "__main__":
    main()
