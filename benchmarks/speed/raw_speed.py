"""Words a second from raw text, on one thread, in a first pass, beside spaCy's parser.

    python -m benchmarks.speed.raw_speed TEXT.txt.xz --peer SPACY_PIPELINE [--whole] [--model M]...

The file holds a paragraph on each line. Every run is a new process that has parsed nothing, so
no cache is warm. Loading is not timed. With --test, each side is also scored from raw text.
"""

import argparse
import lzma
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

WORDS = 1_000_000
PARAGRAPHS_A_CALL = 256
PEER_BATCH_SIZES = (16, 64, 256)
BEAM = 4
Parse = Callable[[list[str]], int]  # gives the number of words that it found


def spacy_pipe(model: str, batch_size: int, is_whole: bool) -> Parse:
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))
    nlp = spacy.load(model) if is_whole else spacy.load(model, enable=["tok2vec", "parser"])
    return lambda texts: sum(map(len, nlp.pipe(texts, batch_size=batch_size)))


def parser_parse(model: str, batch_size: int, beam: int = 1) -> Parse:
    from spacy_fastdep import Parser

    parser = Parser.load(model, beam=beam)
    return lambda texts: sum(
        parser.parse(texts[first : first + batch_size])._annotations.n_words
        for first in range(0, len(texts), batch_size)
    )


def to_arrow(model: str, batch_size: int) -> Parse:
    from spacy_fastdep import Parser

    parser = Parser.load(model)
    parser.parse([]).to_arrow("words")  # this imports pyarrow
    return lambda texts: sum(
        len(parser.parse(texts[first : first + batch_size]).to_arrow("words"))
        for first in range(0, len(texts), batch_size)
    )


def with_beam(model: str, batch_size: int) -> Parse:
    return parser_parse(model, batch_size, BEAM)


def with_avx2(model: str, batch_size: int) -> Parse:
    os.environ["FASTDEP_ISA"] = "avx2"
    return parser_parse(model, batch_size)


def load_pipe(model: str, batch_size: int) -> Parse:
    import spacy_fastdep

    nlp = spacy_fastdep.load(model)
    return lambda texts: sum(map(len, nlp.pipe(texts, batch_size=batch_size)))


def add_pipe(model: str, batch_size: int) -> Parse:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep", config={"pretrained": model})
    return lambda texts: sum(map(len, nlp.pipe(texts, batch_size=batch_size)))


def first_pass(load: Callable, model: str, batch_size: int, texts: list[str]) -> float:
    parse = load(model, batch_size)
    started = time.perf_counter()
    n_words = parse(texts)
    return n_words / (time.perf_counter() - started)


def in_new_process(*arguments: object) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(first_pass, *arguments).result()


def read_paragraphs(path: Path, limit: int = WORDS) -> list[str]:
    texts, n_words = [], 0
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for text in filter(None, map(str.strip, lines)):
            texts.append(text)
            if (n_words := n_words + len(text.split())) >= limit:
                break
    print(f"{n_words:,} words between spaces, in {len(texts):,} paragraphs")
    return texts


def raw_las(test: Path, model: str, *options: object) -> float:
    command = [sys.executable, "-m", "spacy_fastdep", "evaluate", test, "--raw", "-m", model]
    printed = subprocess.check_output([*command, *map(str, options)], text=True)
    return float(re.findall(r"^LAS +(\S+)", printed, re.M)[0])


def peer_speed(model: str, is_whole: bool, texts: list[str]) -> float:
    """It is slow enough for a fifth of the text to time it well."""
    run = partial(in_new_process, partial(spacy_pipe, is_whole=is_whole), model)
    size = max(PEER_BATCH_SIZES, key=lambda size: run(size, texts[::40]))
    speed = run(size, texts[: len(texts) // 5])
    print(f"{f'spaCy, in batches of {size}':32}{speed:>12,.0f}")
    return speed


def read_arguments() -> argparse.Namespace:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = arguments.add_argument
    add("text", type=Path)
    add("--peer", required=True, help="a spaCy pipeline with a tok2vec and a parser")
    add("--whole", action="store_true", help="run all of the peer's components")
    add("--model", action="append")
    add("--rounds", type=int, default=2, help="before the peer, and again after")
    add("--avx2", action="store_true", help="also with our kernels held to AVX2")
    add("--test", type=Path, help="a treebank to score on")
    add("--plot", type=Path, help="an image of those scores against the speeds")
    return arguments.parse_args()


def main() -> None:
    args = read_arguments()
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    texts, models = read_paragraphs(args.text), args.model or ["en_ewt_fast"]
    loads = [parser_parse, to_arrow, with_beam, *([with_avx2] if args.avx2 else []), load_pipe]
    ways = [*((model, load) for model in models for load in loads), (models[0], add_pipe)]
    speeds: dict[tuple, list[float]] = {way: [] for way in ways}

    def run_ours() -> None:
        for model, load in ways * args.rounds:
            speeds[model, load].append(in_new_process(load, model, PARAGRAPHS_A_CALL, texts))

    run_ours()
    peer = peer_speed(args.peer, args.whole, texts)
    run_ours()
    for (model, load), found in speeds.items():
        speed, spread = statistics.median(found), f"{min(found):,.0f} to {max(found):,.0f}"
        print(f"{model:18}{load.__name__:14}{speed:>12,.0f}{speed / peer:>7.1f}   ({spread})")
    if not args.test:
        return
    from benchmarks.speed.frontier_plot import Point, draw

    points = [Point("spaCy's parser", peer, raw_las(args.test, args.peer), "peer")]
    for model in models:
        for name, load, beam in [(model, parser_parse, 1), (f"beam {BEAM}", with_beam, BEAM)]:
            las = raw_las(args.test, model, "--beam", beam)
            points.append(Point(name, statistics.median(speeds[model, load]), las, model))
    print(*(f"{point.name:32}LAS {point.las:.2f}" for point in points), sep="\n")
    if args.plot:
        draw(points, args.plot)


if __name__ == "__main__":
    main()
