"""What the steps of `check.py` share."""

import argparse
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from spacy_fastdep import pretrained
from spacy_fastdep.errors import UserError
from spacy_fastdep.runtime.devices import require_device

SECONDS = 1.0
# Does some work to its end, and gives the number of words.
Work = Callable[[], int]
# A title, and what gives its result.
Row = tuple[str, Callable[[], object]]
DEVICES = {"CPU": -1, "GPU": 0}
# These have every kind of network, and leave room for the libraries in the bundle.
CHECKED_MODELS = (*pretrained.EWT, "en_web_fast", *map(pretrained.DEFAULTS.get, ("fr", "pt", "ja")))


def rate(prepare: Callable[[], Work]) -> int:
    """Words/s over runs of what `prepare` returns. The first, which compiles, isn't counted."""
    prepare()()
    seconds, n_words = 0.0, 0
    while seconds < SECONDS:
        work, started = prepare(), time.perf_counter()
        n_words += work()
        seconds += time.perf_counter() - started
    return round(n_words / seconds)


def print_rows(rows: Iterator[Row]) -> bool:
    """Goes on after a row that fails, and says whether none did."""
    passed = True
    for title, measure in rows:
        try:
            result = measure()
        except Exception:
            result, passed = f"FAILED\n{traceback.format_exc()}", False
        print(f"{title:56}{f'{result:>14,}' if isinstance(result, int) else result}")
    return passed


def run_part(parts: Mapping[str, Callable[[Path, bool], Iterator[Row]]]) -> None:
    arguments = argparse.ArgumentParser()
    arguments.add_argument("part", choices=parts)
    arguments.add_argument("dev", type=Path)
    arguments.add_argument("--small", action="store_true")
    args = arguments.parse_args()
    try:
        require_device(0)
    except UserError as error:
        raise SystemExit(f"error: {error}") from None
    from spacy_fastdep.runtime.engine.cuda import runner

    # Or the CPU would answer for the GPU on a small batch.
    runner.MIN_WORDS = 1
    sys.exit(not print_rows(parts[args.part](args.dev, args.small)))
