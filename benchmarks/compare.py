"""Times fast_dep and spaCy's parser on the same Docs, in the same run.

    python benchmarks/compare.py TEST.conllu --peer SPACY_PIPELINE [--model M]

Each parser runs in a process of its own, so that its memory can be told apart, and the two
take turns, so that a noisy machine slows both. Every timed pass parses newly made Docs.
"""

import os

# Before NumPy loads. These are spaCy's fastest settings on one core.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import argparse
import multiprocessing
import statistics
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import psutil
import spacy
from common import fresh_docs, read_gold, ten_sentence_texts
from thinc.api import NumpyOps, set_current_ops

from spacy_fastdep.engine.cpu.runner import choose_kernel
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline
from spacy_fastdep.treebanks.docs import fill_predictions, unparsed_doc, words_and_spaces
from spacy_fastdep.treebanks.scoring import score

PEER_BATCH_SIZES = (16, 32, 64, 256)
# fast_dep reads the test set in hundredths of a second, so one of its timings is many passes.
OUR_PASSES = 10


class Setting(NamedTuple):
    batch_size: int | None  # None: one sentence a call of nlp(doc)
    threads: int = 1
    passes: int = 1


class Worker:
    """The state of a parser's process."""

    nlp: spacy.Language
    gold: Path
    memory_before: int


def start(model: str, gold: Path, is_peer: bool) -> float:
    Worker.gold, Worker.texts = gold, ten_sentence_texts(read_gold(gold))
    Worker.sentences = [words_and_spaces(sentence) for sentence in read_gold(gold)]
    Worker.memory_before = psutil.Process().memory_info().rss
    started = time.perf_counter()
    if is_peer:
        set_current_ops(NumpyOps(use_blis=False))
        Worker.nlp = spacy.load(model, enable=["tok2vec", "parser"])
    else:
        Worker.nlp = load_pipeline(model)
    return time.perf_counter() - started


def words_a_second(setting: Setting) -> float:
    nlp, seconds, n_words = Worker.nlp, 0.0, 0
    for parser in fast_parsers(nlp):
        parser.n_threads = setting.threads
    for _ in range(setting.passes):
        docs = fresh_docs(nlp, Worker.texts if setting.batch_size else Worker.sentences)
        started = time.perf_counter()
        for _ in (
            nlp.pipe(docs, batch_size=setting.batch_size) if setting.batch_size else map(nlp, docs)
        ):
            pass
        seconds += time.perf_counter() - started
        n_words += sum(map(len, docs))
    return n_words / seconds


def added_megabytes() -> float:
    return (psutil.Process().memory_info().rss - Worker.memory_before) / 1e6


def las() -> float:
    parsed = read_gold(Worker.gold)
    docs = Worker.nlp.pipe((unparsed_doc(Worker.nlp.vocab, s) for s in parsed), batch_size=256)
    for sentence, doc in zip(parsed, docs, strict=True):
        fill_predictions(sentence, doc)
    return score(read_gold(Worker.gold), parsed).metrics["LAS"].f1


def tokenizer_speed() -> float:
    texts = [doc.text for doc in fresh_docs(Worker.nlp, Worker.texts)]
    started = time.perf_counter()
    n_tokens = sum(map(len, Worker.nlp.tokenizer.pipe(texts)))
    return n_tokens / (time.perf_counter() - started)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("gold", type=Path)
    arguments.add_argument("--peer", required=True, help="a pipeline with tok2vec and parser")
    arguments.add_argument("--model", default="en_ewt_fast")
    arguments.add_argument("--rounds", type=int, default=5)
    args = arguments.parse_args()

    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        peer, ours = (stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in range(2))

        def ask(pool: ProcessPoolExecutor, *call: object) -> float:
            return pool.submit(*call).result()

        loads = {
            peer: ask(peer, start, args.peer, args.gold, True),
            ours: ask(ours, start, args.model, args.gold, False),
        }
        first_pass = ask(ours, words_a_second, Setting(1000))
        ask(peer, words_a_second, Setting(PEER_BATCH_SIZES[0]))
        memory = {pool: ask(pool, added_megabytes) for pool in (peer, ours)}
        best = max(PEER_BATCH_SIZES, key=lambda size: ask(peer, words_a_second, Setting(size)))
        rows = {
            f"spaCy, batches of {best}": (peer, Setting(best)),
            "fast_dep, 1 thread": (ours, Setting(1000, 1, OUR_PASSES)),
            "fast_dep, 2 threads": (ours, Setting(1000, 2, OUR_PASSES)),
            "spaCy, nlp(sentence)": (peer, Setting(None)),
            "fast_dep, nlp(sentence)": (ours, Setting(None, 1, OUR_PASSES)),
        }
        timings = defaultdict(list)
        for _ in range(args.rounds):
            for name, (pool, setting) in rows.items():
                timings[name].append(ask(pool, words_a_second, setting))
        scores = {pool: ask(pool, las) for pool in (peer, ours)}
        tokenizer = ask(ours, tokenizer_speed)

    print(f"kernel {choose_kernel()}; median of {args.rounds} rounds; LAS from gold sentences")
    print(f"{'':26}{'words/s':>11}{'ratio':>8}{'LAS':>8}{'MB':>6}{'load s':>8}")
    baselines = {}
    for name, (pool, setting) in rows.items():
        speed = statistics.median(timings[name])
        baseline = baselines.setdefault(setting.batch_size is None, speed)
        print(
            f"{name:26}{speed:>11,.0f}{speed / baseline:>8.1f}"
            f"{scores[pool]:>8.2f}{memory[pool]:>6.0f}{loads[pool]:>8.2f}"
        )
    print(
        f"{'fast_dep, very first pass':26}{first_pass:>11,.0f}{first_pass / baselines[False]:>8.1f}"
    )
    print(f"{'tokenizer, first pass':26}{tokenizer:>11,.0f}")


if __name__ == "__main__":
    main()
