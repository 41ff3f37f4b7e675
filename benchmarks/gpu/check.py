"""Checks and times the GPU code, and writes one report.

    python benchmarks/gpu/check.py [DATA] [--report FILE]

DATA, or else FASTDEP_DATA, is a folder with ud/UD_English-EWT in it. This needs the installed
package, CuPy, pyarrow, pytest and hypothesis, and no network. Each step is a process with a time
limit, so that one that fails or hangs doesn't cost the others.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
DEV = Path("ud", "UD_English-EWT", "en_ewt-ud-dev.conllu")


class Step(NamedTuple):
    title: str
    share: float  # of the time that is left
    arguments: list[object]  # Python's


def steps(dev: Path, small: bool) -> Iterator[Step]:
    def script(name: str, part: str) -> list[object]:
        return ["-m", f"benchmarks.gpu.{name}", part, dev, *(["--small"] if small else [])]

    def tests(name: str) -> list[object]:
        options = "-q", "--tb=short", "-o", "pythonpath=tests", "-p", "no:cacheprovider"
        return ["-m", "pytest", ROOT / "tests" / "gpu" / f"test_{name}.py", *options]

    yield Step("The machine", 0.1, ["-m", "spacy_fastdep", "info"])
    # These four need no spaCy.
    yield Step("The CPU's output, in every column", 0.25, script("engine", "output"))
    yield Step("Parsing, in words/s", 0.2, script("engine", "speed"))
    yield Step("Raw text to Arrow, in words/s", 0.25, script("engine", "arrow"))
    yield Step("Pieces and streams, in words/s", 0.15, script("engine", "sweep"))
    yield Step("Training, in words/s", 0.4, script("pipeline", "training"))
    yield Step("Parsing Docs, in words/s", 0.2, script("pipeline", "docs"))
    for name, share in [("parsing", 0.35), ("training", 0.55), ("commands", 1)]:
        yield Step(f"Tests of {name}", share, tests(name))


def run(step: Step, seconds: float) -> tuple[str, str]:
    """The step's verdict, and what it printed."""
    # Away from the checkout, whose package may be unbuilt and would hide the installed one.
    with tempfile.TemporaryDirectory() as elsewhere, tempfile.TemporaryFile() as log:
        Path(elsewhere, "benchmarks").symlink_to(ROOT / "benchmarks")
        command = [sys.executable, "-u", *map(str, step.arguments)]
        options = {"stdout": log, "stderr": log, "cwd": elsewhere, "start_new_session": True}
        with subprocess.Popen(command, **options) as process:
            try:
                verdict = "FAILED" if process.wait(seconds) else "passed"
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                verdict = "RAN OUT OF TIME"
        log.seek(0)
        return verdict, log.read().decode(errors="replace")


def check(all_steps: Iterable[Step], seconds: float, report: Path) -> bool:
    deadline, verdicts = time.monotonic() + seconds, []
    with report.open("w", encoding="utf-8") as out:
        for step in all_steps:
            started = time.monotonic()
            verdict, printed = run(step, step.share * (deadline - started))
            verdicts.append(f"{step.title}: {verdict}")
            for stream in (out, sys.stdout):
                taken = time.monotonic() - started
                print(f"== {verdicts[-1]}, in {taken:.0f} s\n{printed}", file=stream, flush=True)
    print(*verdicts, f"The report is in {report}", sep="\n")
    return all(verdict.endswith("passed") for verdict in verdicts)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path, nargs="?", default=os.environ.get("FASTDEP_DATA"))
    arguments.add_argument("--report", type=Path, default=Path("gpu-report.txt"))
    arguments.add_argument("--seconds", type=float, default=450, help="for all the steps together")
    arguments.add_argument("--small", action="store_true", help="tiny batches, for a rehearsal")
    args = arguments.parse_args()
    data = (args.data or Path()).resolve()
    if not (data / DEV).is_file():
        raise SystemExit(f"error: {data / DEV} is missing: set FASTDEP_DATA to the folder of ud/")
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ["FASTDEP_DATA"] = str(data)
    sys.exit(not check(steps(data / DEV, args.small), args.seconds, args.report))


if __name__ == "__main__":
    main()
