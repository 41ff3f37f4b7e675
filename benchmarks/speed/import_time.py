"""What having this package installed adds to `import spacy; spacy.blank("en")`.

The difference between two whole runs drowns in the noise of importing spaCy, so this times the
loading of our entry points within each run.

    python -m benchmarks.speed.import_time [--runs N]
"""

import argparse
import statistics
import subprocess
import sys

BUDGET_MS = 50
RUN = """
from importlib.metadata import EntryPoint
from time import perf_counter

load, ours = EntryPoint.load, []

def timed_load(point):
    start = perf_counter()
    loaded = load(point)
    if point.value.startswith("spacy_fastdep"):
        ours.append(perf_counter() - start)
    return loaded

EntryPoint.load = timed_load
start = perf_counter()
import spacy
spacy.blank("en")
assert ours, "spaCy loaded none of spacy-fastdep's entry points"
print(1000 * sum(ours), 1000 * (perf_counter() - start))
"""


def run() -> list[float]:
    """Milliseconds in our entry points and in all, in a new process."""
    return list(map(float, subprocess.check_output([sys.executable, "-c", RUN]).split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    run()  # writes the bytecode and warms the disk cache
    ours, whole = zip(*(run() for _ in range(runs)), strict=True)
    for name, times in (("our entry points", ours), ("import spacy and blank", whole)):
        spread = f"{min(times):.1f} to {max(times):.1f} in {runs} runs"
        print(f"{name}: median {statistics.median(times):.1f} ms ({spread})")
    if statistics.median(ours) >= BUDGET_MS:
        sys.exit(f"over the budget of {BUDGET_MS} ms")


if __name__ == "__main__":
    main()
