"""How long `Parser.load` takes in a new process, imports included, alone and on a busy machine.

python -m benchmarks.speed.load_time [--model M] [--runs N]
"""

import argparse
import statistics
import subprocess
import sys

RUN = """
import sys, time
start = time.perf_counter()
import spacy_fastdep
spacy_fastdep.Parser.load(sys.argv[1])
print(time.perf_counter() - start)
"""
BUDGET_SECONDS, BUSY_BUDGET_RATIO = 0.3, 3


def median_seconds(model: str, runs: int, n_busy: int) -> float:
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(n_busy)]
    try:
        command = [sys.executable, "-c", RUN, model]
        times = [float(subprocess.check_output(command)) for _ in range(1 + runs)]
    finally:
        for process in busy:
            process.kill()
            process.wait()
    times = times[1:]  # the first run writes the bytecode and warms the disk cache
    median = statistics.median(times)
    print(f"{n_busy} busy processes: median {median:.3f} s ({min(times):.3f} to {max(times):.3f})")
    return median


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("--model", default="en_ewt_fast")
    arguments.add_argument("--runs", type=int, default=9)
    args = arguments.parse_args()
    alone, busy = (median_seconds(args.model, args.runs, n_busy) for n_busy in (0, 2))
    if alone >= BUDGET_SECONDS or busy > BUSY_BUDGET_RATIO * alone:
        sys.exit(
            f"over the budget of {BUDGET_SECONDS} s, or {BUSY_BUDGET_RATIO} times that if busy"
        )


if __name__ == "__main__":
    main()
