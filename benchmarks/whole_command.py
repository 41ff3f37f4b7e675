"""Times `parse` from start to end, beside the obvious spaCy script.

    python benchmarks/whole_command.py TEXT_FOLDER --peer SPACY_PIPELINE [--long]

The folder's .txt.xz files hold a paragraph on each line. Our CoNLL-U output, as one file, is the
input of the runs from CoNLL-U.
"""

import argparse
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

SCRIPT = Path(__file__).with_name("spacy_script.py")
LONG_RUN = 10


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the most that any one process held


def timed(*command: object) -> Run:
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    arguments, most = [sys.executable, *map(str, command)], 0
    with tempfile.TemporaryFile() as said:
        started = time.perf_counter()
        process = psutil.Popen(arguments, env=environment, stderr=said)
        while process.poll() is None:
            with suppress(psutil.Error):
                most = max(most, *map(peak_bytes, [process, *process.children()]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        seconds = time.perf_counter() - started
        if process.returncode:
            said.seek(0)
            raise SystemExit(said.read().decode())
    return Run(seconds, most / 1e6)


def peak_bytes(process: psutil.Process) -> int:
    """Linux keeps the high-water mark. Elsewhere this is only a sample."""
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])
    return process.memory_info().rss


def count_words(path: Path) -> int:
    files = sorted(path.glob("*.conllu")) if path.is_dir() else [path]
    n_words = 0
    for file in files:
        with file.open("rb") as lines:
            # A multiword token's range is no word.
            n_words += sum(line.partition(b"\t")[0].isdigit() for line in lines)
    return n_words


def blocks(path: Path):
    with path.open("rb") as stream:
        yield from iter(lambda: stream.read(1 << 22), b"")


def ours(source: Path, output: Path, *options: object) -> Run:
    shutil.rmtree(output, ignore_errors=True)
    return timed("-m", "spacy_fastdep", "parse", source, "-o", f"{output}/", *options)


def report(name: str, n_words: int, run: Run, baseline: float | None = None) -> float:
    speed = n_words / run.seconds
    ratio = f"{speed / baseline:.1f}" if baseline else ""
    print(
        f"{name:34}{n_words:>12,}{run.seconds:>8.1f}{speed:>11,.0f}{ratio:>7}{run.megabytes:>6.0f}"
    )
    return speed


def spacy_speed(name: str, peer: str, sample: Path, empty: Path, n_words: int) -> float:
    """From a sample, with its start-up spread over as many words as ours is."""
    output = sample.with_name("peer.conllu")
    start_up = timed(SCRIPT, peer, empty, output).seconds
    run = timed(SCRIPT, peer, sample, output)
    seconds = start_up + (run.seconds - start_up) * n_words / count_words(output)
    return report(f"{name} (scaled up)", n_words, run._replace(seconds=seconds))


def compare(name: str, source: Path, sample: Path, args: argparse.Namespace, *options) -> Path:
    output = sample.with_name(f"from {name}")
    runs = {n: [ours(source, output, "--processes", n, *options)] for n in (1, 2)}
    n_words, empty = count_words(output), sample.with_stem("empty")
    empty.touch()
    baseline = spacy_speed(f"spaCy from {name}", args.peer, sample, empty, n_words)
    for n in [1, 2] * (args.rounds - 1):
        runs[n].append(ours(source, output, "--processes", n, *options))
    for n, found in runs.items():
        report(f"ours from {name}, {n} at once", n_words, sorted(found)[len(found) // 2], baseline)
    return output


def one_line(work: Path, runs: int = 9) -> None:
    (source := work / "line.txt").write_text("The nurse gave a towel to the boy.\n")
    command = [sys.executable, "-m", "spacy_fastdep", "parse", source]
    times = timeit.repeat(
        lambda: subprocess.run(command, check=True, capture_output=True), repeat=runs, number=1
    )
    print(f"one line: median {sorted(times)[runs // 2]:.2f} s, and at best {min(times):.2f} s")


def long_run(lines: list[str], work: Path) -> None:
    """One file of all the text, and then of ten copies that each bring new rare words."""
    for copies in (1, LONG_RUN):
        with (work / "long.txt").open("w", encoding="utf-8") as out:
            for copy in range(copies):
                out.writelines(f"{line} {copy}x{n}\n" for n, line in enumerate(lines))
        run = ours(work / "long.txt", work / "long", "--input-format", "lines")
        report(f"ours, one file of {copies} copies", count_words(work / "long"), run)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--peer", help="a pipeline with a parser")
    arguments.add_argument("--sample", type=int, default=40, help="spaCy reads one line in these")
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--long", action="store_true", help="run on ten times the text")
    args = arguments.parse_args()
    files = sorted(args.folder.glob("*.txt.xz"))
    lines = [
        line
        for file in files
        for line in lzma.decompress(file.read_bytes()).decode().split("\n")
        if line
    ]

    print(f"{'':34}{'words':>12}{'s':>8}{'words/s':>11}{'ratio':>7}{'MB':>6}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        one_line(work)
        if args.peer:
            sample, whole = work / "sample.txt", work / "all.conllu"
            sample.write_text("\n".join(islice(lines, 0, None, args.sample)), "utf-8")
            parsed = compare("text", args.folder, sample, args, "--input-format", "lines")
            with whole.open("wb") as out:
                out.writelines(b for file in sorted(parsed.glob("*.conllu")) for b in blocks(file))
            ours(sample, work / "sample", "--input-format", "lines")
            compare(
                "CoNLL-U", whole, (work / "sample/sample.conllu").rename(work / "s.conllu"), args
            )
        if args.long:
            long_run(lines, work)


if __name__ == "__main__":
    main()
