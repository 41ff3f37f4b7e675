"""Runs the GPU tests, and times training and parsing on the GPU and on one CPU core.

    python benchmarks/gpu_check.py [DATA]

DATA, or else FASTDEP_DATA, is a folder with ud/UD_English-EWT in it. This needs the installed
package, CuPy, pytest and hypothesis, and no network. Each figure is measured in a process of
its own, so that one failure doesn't cost the others.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy
import spacy
from common import fresh_docs, read_gold, ten_sentence_texts
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import NumpyOps, set_current_ops
from thinc.compat import cupy

from spacy_fastdep.cli.train_config import read_config
from spacy_fastdep.errors import UserError
from spacy_fastdep.pipeline.devices import select_device
from spacy_fastdep.pipeline.docs.conllu import gold_docs
from spacy_fastdep.pipeline.loading import load_pipeline
from spacy_fastdep.text.words import Words

ROOT = Path(__file__).resolve().parents[1]
SECONDS = 3
TRAINING_BATCH = 2000
# A CPU is fastest on batches that stay in its cache, and a GPU on large ones.
BATCH_SIZES = {"CPU": (32, 1000), "GPU": (256, 4000)}

Work = Callable[[], int]


def rate(prepare: Callable[[], Work], device: str) -> float:
    """Words/s over runs of what `prepare` returns. The first, which compiles, isn't counted."""
    prepare()()
    seconds, n_words = 0.0, 0
    while seconds < SECONDS:
        work, started = prepare(), time.perf_counter()
        n_words += work()
        if device == "GPU":
            cupy.cuda.get_current_stream().synchronize()
        seconds += time.perf_counter() - started
    return n_words / seconds


def untrained(name: str, dev: Path) -> tuple[Language, list[Example]]:
    if name == "spaCy":
        nlp = spacy.blank("en")
        nlp.add_pipe("parser")
    else:
        nlp = spacy.util.load_model_from_config(read_config(name).interpolate(), auto_fill=True)
    golds = gold_docs(nlp.vocab, read_gold(dev), 2)
    examples = [Example(nlp.make_doc(gold.text), gold) for gold in golds]
    nlp.initialize(lambda: examples)
    return nlp, examples


def training(name: str, dev: Path, device: str, copies: int) -> float:
    nlp, examples = untrained(name, dev)
    batches, optimizer = cycle(minibatch_by_words(examples, TRAINING_BATCH)), nlp.create_optimizer()

    def step() -> int:
        nlp.update(batch := next(batches), drop=0.1, sgd=optimizer)
        return sum(map(len, batch))

    return rate(lambda: step, device)


def from_docs(name: str, dev: Path, device: str, copies: int) -> float:
    """spaCy's parser is its default one, untrained: training changes its speed little."""
    nlp = untrained(name, dev)[0] if name == "spaCy" else load_pipeline(name)
    texts = ten_sentence_texts(read_gold(dev)) * (min(copies, 8) if device == "GPU" else 1)

    def at(size: int) -> float:
        def prepare() -> Work:
            docs = fresh_docs(nlp, texts)
            return lambda: sum(map(len, nlp.pipe(docs, batch_size=size)))

        return rate(prepare, device)

    return max(map(at, BATCH_SIZES[device]))


def from_arrays(name: str, dev: Path, device: str, copies: int) -> float:
    """From host arrays to host arrays, so the copies count."""
    nlp = load_pipeline(name)
    doc_parser = nlp.get_pipe("fast_dep").doc_parser
    words = doc_parser.read(fresh_docs(nlp, ten_sentence_texts(read_gold(dev)))).words
    if device == "GPU":
        words = Words(*(numpy.concatenate([array] * copies) for array in words[:3]))
    return rate(lambda: lambda: len(doc_parser.core.engine.parse(words)["heads"]), device)


def measure(task: Callable, name: str, dev: Path, gpu_id: int, copies: int) -> float:
    set_current_ops(NumpyOps(use_blis=False))
    select_device(gpu_id)
    return task(name, dev, "GPU" if gpu_id >= 0 else "CPU", copies)


ROWS = [
    *(("training", training, name) for name in ("fast", "accurate", "spaCy")),
    *(("from arrays", from_arrays, name) for name in ("en_ewt_fast", "en_ewt_accurate")),
    *(("from Docs", from_docs, name) for name in ("en_ewt_fast", "en_ewt_accurate", "spaCy")),
]


def benchmark(dev: Path, gpu_id: int, copies: int) -> bool:
    print(f"\n{'words/s':30}{'CPU':>14}{'GPU':>14}")
    faults = []
    for title, task, name in ROWS:
        cells = []
        for device in (-1, gpu_id):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                done = pool.submit(measure, task, name, dev, device, copies)
            if error := done.exception():
                faults.append(f"{title}, {name}, device {device}: {error!r}")
            cells.append("failed" if error else f"{done.result():,.0f}")
        print(f"{f'{title}, {name}':30}{cells[0]:>14}{cells[1]:>14}", flush=True)
    print(*faults, sep="\n")
    return not faults


def run_tests(data: Path) -> bool:
    # Away from the checkout, whose package may be unbuilt and would hide the installed one.
    with tempfile.TemporaryDirectory() as elsewhere:
        run = [sys.executable, "-m"]
        subprocess.run([*run, "spacy_fastdep", "info"], cwd=elsewhere, check=True)
        options = ["-q", "-o", "pythonpath=tests", "-p", "no:cacheprovider"]
        command = [*run, "pytest", str(ROOT / "tests" / "gpu"), *options]
        environment = os.environ | {"FASTDEP_DATA": str(data)}
        return subprocess.run(command, cwd=elsewhere, env=environment).returncode == 0


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path, nargs="?", default=os.environ.get("FASTDEP_DATA"))
    arguments.add_argument("--copies", type=int, default=160, help="of EWT dev in a GPU's batch")
    args = arguments.parse_args()
    try:
        select_device(0)
    except UserError as error:
        raise SystemExit(f"error: {error}") from None
    data = (args.data or Path()).resolve()
    if not (dev := data / "ud" / "UD_English-EWT" / "en_ewt-ud-dev.conllu").is_file():
        raise SystemExit(f"error: {dev} is missing: set FASTDEP_DATA to the folder that has it")
    passed = [run_tests(data), benchmark(dev, 0, args.copies)]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
