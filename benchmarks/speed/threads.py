"""How `Parser` scales over threads from raw text to Arrow, and how much memory a process takes.

    python -m benchmarks.speed.threads TEXT.txt.xz [--model M] [--threads N]...

Every run is a first pass in a new process. Memory is read after 200,000 words.
"""

import argparse
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil

from benchmarks.speed.raw_speed import read_paragraphs

ROUNDS, PARAGRAPHS_A_CALL, WORDS_FOR_MEMORY = 5, 4096, 200_000


def speed(model: str, n_threads: int, texts: list[str]) -> float:
    from spacy_fastdep import Parser

    parser = Parser.load(model, threads=n_threads)
    parser.parse([]).to_arrow("words")
    started = time.perf_counter()
    n_words = sum(
        len(parser.parse(texts[first : first + PARAGRAPHS_A_CALL]).to_arrow("words"))
        for first in range(0, len(texts), PARAGRAPHS_A_CALL)
    )
    return n_words / (time.perf_counter() - started)


def megabytes(model: str, makes_docs: bool, texts: list[str]) -> float:
    import spacy_fastdep

    opened = spacy_fastdep.load(model) if makes_docs else spacy_fastdep.Parser.load(model)
    for first in range(0, len(texts), 256):
        batch = texts[first : first + 256]
        list(opened.pipe(batch)) if makes_docs else opened.parse(batch)
    return psutil.Process().memory_info().rss / 2**20


def in_new_process(*call: object) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(*call).result()


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("text", type=Path)
    arguments.add_argument("--model", default="en_ewt_fast")
    arguments.add_argument("--threads", type=int, action="append")
    args = arguments.parse_args()
    texts, counts = read_paragraphs(args.text), [1, *(args.threads or [2])]
    rounds = [[in_new_process(speed, args.model, n, texts) for n in counts] for _ in range(ROUNDS)]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    for n_threads, median in zip(counts, medians, strict=True):
        print(f"{n_threads:>3} threads{median:>14,.0f} words/s{median / medians[0]:>7.2f}")
    few = read_paragraphs(args.text, WORDS_FOR_MEMORY)
    for name, makes_docs in ("Parser", False), ("load", True):
        print(f"{name:11}{in_new_process(megabytes, args.model, makes_docs, few):>14.0f} MB")


if __name__ == "__main__":
    main()
