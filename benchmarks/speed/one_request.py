"""The time that `nlp(text)` takes for 20 words, and the memory of the whole process.

    python -m benchmarks.speed.one_request TEXT.txt.xz --peer en_core_web_sm [--model en_web_fast]

Each side is a new process, which is given the same requests. None of them repeats.
"""

import argparse
import lzma
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import psutil

N_REQUESTS, WORDS = 2000, 20


def ours(model: str) -> Callable:
    import spacy_fastdep

    return spacy_fastdep.load(model)


def spacy_on_blis(model: str) -> Callable:
    import spacy

    return spacy.load(model)


def spacy_on_openblas(model: str) -> Callable:
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))
    return spacy_on_blis(model)


def serve(load: Callable, model: str, requests: list[str]) -> str:
    nlp, micros = load(model), []
    for text in requests:
        started = time.perf_counter()
        nlp(text)
        micros.append(1e6 * (time.perf_counter() - started))
    centiles, megabytes = (
        statistics.quantiles(micros, n=100),
        psutil.Process().memory_info().rss / 1e6,
    )
    return f"{centiles[49]:>12,.0f}{centiles[98]:>12,.0f}{megabytes:>8.0f}"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("text", type=Path)
    arguments.add_argument("--peer", default="en_core_web_sm")
    arguments.add_argument("--model", default="en_web_fast")
    args = arguments.parse_args()
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    with lzma.open(args.text, "rt", encoding="utf-8") as lines:
        openings = (" ".join(words[:WORDS]) for words in map(str.split, lines) if words[WORDS:])
        requests = list(dict.fromkeys(islice(openings, N_REQUESTS)))
    print(f"{'':20}{'median, us':>12}{'99th, us':>12}{'MB':>8}")
    sides = (spacy_on_blis, args.peer), (spacy_on_openblas, args.peer), (ours, args.model)
    for load, model in sides:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(f"{load.__name__:20}{pool.submit(serve, load, model, requests).result()}")


if __name__ == "__main__":
    main()
