"""Words a second from raw text, on one thread, in a first pass, beside spaCy's parser.

    python benchmarks/raw_speed.py TEXT.txt.xz --peer SPACY_PIPELINE [--model M]...

The file holds a paragraph on each line. Every run is a new process that has parsed nothing, so
no cache is warm. Loading is not timed.
"""

import argparse
import lzma
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

WORDS = 1_000_000
PARAGRAPHS_A_CALL = 256
PEER_BATCH_SIZES = (16, 64, 256)
Parse = Callable[[list[str]], int]  # gives the number of words that it found


def spacy_pipe(model: str, batch_size: int) -> Parse:
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))
    nlp = spacy.load(model, enable=["tok2vec", "parser"])
    return lambda texts: sum(map(len, nlp.pipe(texts, batch_size=batch_size)))


def parser_parse(model: str, batch_size: int) -> Parse:
    from spacy_fastdep import Parser

    parser = Parser.load(model)
    return lambda texts: sum(
        parser.parse(texts[first : first + batch_size])._annotations.n_words
        for first in range(0, len(texts), batch_size)
    )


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


def read_paragraphs(path: Path) -> list[str]:
    texts, n_words = [], 0
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for text in filter(None, map(str.strip, lines)):
            texts.append(text)
            if (n_words := n_words + len(text.split())) >= WORDS:
                break
    print(f"{n_words:,} words between spaces, in {len(texts):,} paragraphs")
    return texts


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("text", type=Path)
    arguments.add_argument("--peer", help="a spaCy pipeline with a tok2vec and a parser")
    arguments.add_argument("--model", action="append")
    arguments.add_argument("--rounds", type=int, default=2, help="before the peer, and again after")
    args = arguments.parse_args()
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    texts = read_paragraphs(args.text)
    ways = [
        (model, load)
        for model in args.model or ["en_ewt_fast"]
        for load in (parser_parse, load_pipe, add_pipe)
    ]
    speeds: dict[tuple, list[float]] = {way: [] for way in ways}

    def run_ours() -> None:
        for model, load in ways * args.rounds:
            speeds[model, load].append(in_new_process(load, model, PARAGRAPHS_A_CALL, texts))

    run_ours()
    peer = None
    if args.peer:
        sample = texts[::20]
        size = max(PEER_BATCH_SIZES, key=lambda n: in_new_process(spacy_pipe, args.peer, n, sample))
        peer = in_new_process(spacy_pipe, args.peer, size, texts)
        print(f"{f'spaCy, in batches of {size}':32}{peer:>12,.0f}")
        run_ours()
    for (model, load), found in speeds.items():
        speed, spread = statistics.median(found), f"{min(found):,.0f} to {max(found):,.0f}"
        ratio = f"{speed / peer:.1f}" if peer else ""
        print(f"{model:18}{load.__name__:14}{speed:>12,.0f}{ratio:>7}   ({spread})")


if __name__ == "__main__":
    main()
