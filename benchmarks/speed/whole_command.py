"""Times `parse` from start to end, beside `Parser.parse` and the obvious spaCy script.

    python -m benchmarks.speed.whole_command TEXT_FOLDER [--peer PIPELINE] [--copies N] [--long]

The folder's .txt.xz files hold a paragraph on each line. They are joined into one input, which is
read both plain and in xz. Our CoNLL-U output is the input of the runs from CoNLL-U.

"API" is the share of the speed of `Parser.parse`, which leaves out starting up. "main" is the main
process's share of the CPU time, with its start-up and then without.
"""

import argparse
import lzma
import os
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SCRIPT = Path(__file__).with_name("spacy_script.py")
LONG_RUN = 10
# Runs a module or a script, and then prints the CPU time of its main process and of its workers.
_WRAPPER = """
import atexit, os, runpy, sys
atexit.register(lambda: print(sum(os.times()[:2]), sum(os.times()[2:4])))
del sys.argv[0]
(runpy.run_path if sys.argv[0].endswith(".py") else runpy.run_module)(sys.argv[0], None, "__main__")
"""
_API = """
import sys, time
from spacy_fastdep import Parser
parser, lines = Parser.load(), open(sys.argv[1], encoding="utf-8").read().split("\\n")
wall, cpu = time.perf_counter(), time.process_time()
for first in range(0, len(lines), 10_000):
    parser.parse(lines[first : first + 10_000])
print(time.perf_counter() - wall, time.process_time() - cpu)
"""
_ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Run(NamedTuple):
    seconds: float
    main_cpu: float
    workers_cpu: float = 0
    megabytes: float = 0  # the most that any one process held


def timed(*command: object) -> Run:
    arguments, most = [sys.executable, "-c", _WRAPPER, *map(str, command)], 0
    with tempfile.TemporaryFile() as said:
        started = time.perf_counter()
        process = psutil.Popen(arguments, env=_ENVIRONMENT, stdout=subprocess.PIPE, stderr=said)
        while process.poll() is None:
            with suppress(psutil.Error):
                most = max(most, *map(peak_bytes, [process, *process.children()]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        seconds = time.perf_counter() - started
        said.seek(0)
        if process.returncode:
            raise SystemExit(said.read().decode())
    main_cpu, workers_cpu = map(float, process.stdout.read().split()[-2:])
    return Run(seconds, main_cpu, workers_cpu, most / 1e6)


def peak_bytes(process: psutil.Process) -> int:
    """Linux keeps the high-water mark. Elsewhere this is only a sample."""
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])
    return process.memory_info().rss


def count_words(path: Path) -> int:
    with path.open("rb") as lines:
        # A multiword token's range is no word.
        return sum(line.partition(b"\t")[0].isdigit() for line in lines)


def ours(source: Path, output: Path, processes: int = 1) -> Run:
    output.unlink(missing_ok=True)
    kind = "conllu" if source.suffix == ".conllu" else "lines"
    options = "--processes", processes, "--input-format", kind
    return timed("spacy_fastdep", "parse", source, "-o", output, *options)


def api(source: Path) -> Run:
    said = subprocess.check_output([sys.executable, "-c", _API, source], env=_ENVIRONMENT)
    seconds, cpu = map(float, said.split())
    return Run(seconds, cpu)


def spacy_run(peer: str, sample: Path, n_words: int) -> Run:
    """From a sample, with its start-up spread over as many words as ours is."""
    output, empty = sample.with_name("peer.conllu"), sample.with_stem("empty")
    empty.touch()
    start_up, run = timed(SCRIPT, peer, empty, output), timed(SCRIPT, peer, sample, output)
    scale = n_words / count_words(output)
    seconds, cpu = (a + (b - a) * scale for a, b in zip(start_up[:2], run[:2], strict=True))
    return run._replace(seconds=seconds, main_cpu=cpu)


def median(runs: list[Run]) -> Run:
    return sorted(runs)[len(runs) // 2]


def report(name: str, n_words: int, run: Run, notes: str = "") -> None:
    cpu, speed = run.main_cpu + run.workers_cpu, n_words / run.seconds
    print(f"{name:32}{run.seconds:>8.1f}{cpu:>8.1f}{speed:>11,.0f}{run.megabytes:>6.0f}  {notes}")


def compare(work: Path, lines: list[str], start_up: Run, args: argparse.Namespace) -> None:
    text, packed, trees = work / "in.txt", work / "in.txt.xz", work / "in.conllu"
    text.write_text("\n".join(lines * args.copies), "utf-8")
    packed.write_bytes(lzma.compress(text.read_bytes(), preset=1))
    ours(text, trees, 2)
    n_words = count_words(trees)
    jobs = [(one, work / f"out.{kind}") for one in (text, packed) for kind in ("conllu", "jsonl")]
    jobs.append((trees, work / "out.conllu"))
    runs: dict[tuple, list[Run]] = {(*job, n): [] for job in jobs for n in (1, 2)}
    calls = []
    for _ in range(args.rounds):
        calls.append(api(text))
        for job, found in runs.items():
            found.append(ours(*job))
    print(f"{n_words:,} words\n{'':32}{'s':>8}{'CPU s':>8}{'words/s':>11}{'MB':>6}")
    report("Parser.parse", n_words, call := median(calls))
    peers = {}
    if args.peer:
        (sample := work / "sample.txt").write_text("\n".join(lines[:: args.sample]), "utf-8")
        ours(sample, work / "sample.conllu")
        for name, sources in [("sample.txt", (text, packed)), ("sample.conllu", (trees,))]:
            peers |= dict.fromkeys(sources, run := spacy_run(args.peer, work / name, n_words))
            report(f"spaCy, {name} scaled up", n_words, run)
    for source, output in jobs:
        one, two = (median(runs[source, output, n]) for n in (1, 2))
        name = f"{source.name} to {output.suffix[1:]}"
        notes = (
            f"API {call.seconds / one.seconds:.0%}, or {call.main_cpu / one.main_cpu:.0%} by CPU"
        )
        notes += f"; {peers[source].seconds / one.seconds:.1f} times spaCy" if peers else ""
        report(f"{name}, 1 process", n_words, one, notes)
        shares = [
            own / (own + two.workers_cpu)
            for own in (two.main_cpu, two.main_cpu - start_up.main_cpu)
        ]
        notes = f"{one.seconds / two.seconds:.2f} times one; main {shares[0]:.1%}, {shares[1]:.1%}"
        report(f"{name}, 2 processes", n_words, two, notes)


def one_line(work: Path) -> Run:
    (source := work / "line.txt").write_text("The nurse gave a towel to the boy.\n")
    command = [sys.executable, "-m", "spacy_fastdep", "parse", source]
    times = timeit.repeat(
        lambda: subprocess.run(command, check=True, capture_output=True), repeat=9, number=1
    )
    print(f"one line: median {sorted(times)[4]:.2f} s, and at best {min(times):.2f} s")
    runs = [ours(source, work / "line.conllu", 2) for _ in range(3)]
    return min(runs, key=lambda run: run.main_cpu)


def long_run(lines: list[str], work: Path) -> None:
    """One file of all the text, and then of ten copies that each bring new rare words."""
    for copies in (1, LONG_RUN):
        with (work / "long.txt").open("w", encoding="utf-8") as out:
            for copy in range(copies):
                out.writelines(f"{line} {copy}x{n}\n" for n, line in enumerate(lines))
        run = ours(work / "long.txt", work / "long.conllu")
        report(f"one file of {copies} copies", count_words(work / "long.conllu"), run)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--peer", help="a pipeline with a parser")
    arguments.add_argument("--sample", type=int, default=40, help="spaCy reads one line in these")
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--copies", type=int, default=1, help="of the text in the input")
    arguments.add_argument("--long", action="store_true", help="run on ten times the text")
    args = arguments.parse_args()
    files = sorted(args.folder.glob("*.txt.xz"))
    lines = [
        line
        for file in files
        for line in lzma.decompress(file.read_bytes()).decode().split("\n")
        if line
    ]
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), lines, one_line(Path(folder)), args)
        if args.long:
            long_run(lines, Path(folder))


if __name__ == "__main__":
    main()
