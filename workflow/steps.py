"""The steps that every corpus shares. Each shows the command that it runs."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from spacy_fastdep.errors import UserError
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline, needs_tags
from spacy_fastdep.progress import say
from spacy_fastdep.storage import compaction, model_files, trimming
from spacy_fastdep.storage.parts import PRUNING
from spacy_fastdep.training.pruning import needed_rows

from .corpus import Corpus


def run_module(module: str, *arguments: object, capture: bool = False) -> str:
    command = ["-m", module, *map(str, arguments)]
    say(f"$ python {shlex.join(command)}")
    stdout = subprocess.PIPE if capture else None
    result = subprocess.run([sys.executable, *command], stdout=stdout, text=True)
    if result.returncode:
        raise UserError(f"{module} {arguments[0]} failed")
    return result.stdout


def _suits_spacy(corpus: Corpus, command: str) -> bool:
    if is_unsuited := needs_tags(load_pipeline(str(corpus.pipeline))):
        say(f"Skipping `spacy {command}`: it gives no tags, and this model reads them.")
    return not is_unsuited


def evaluate(corpus: Corpus, trained: Corpus) -> None:
    gold, metrics = corpus.file("test.conllu"), Path("metrics", trained.name)
    metrics.mkdir(parents=True, exist_ok=True)
    scores = run_module("spacy_fastdep", "evaluate", gold, "-m", trained.pipeline, capture=True)
    (metrics / "conll2018.txt").write_text(scores)
    print(f"From gold words and sentences, as CoNLL 2018 counts:\n{scores}", flush=True)
    if not needs_tags(load_pipeline(str(trained.pipeline))):
        given = gold, "--raw", "-m", trained.pipeline
        (metrics / "raw.txt").write_text(
            run_module("spacy_fastdep", "evaluate", *given, capture=True)
        )
    if _suits_spacy(trained, "evaluate"):
        test = corpus.file("test.spacy")
        run_module("spacy", "evaluate", trained.pipeline, test, "--output", metrics / "spacy.json")


def benchmark(corpus: Corpus, batch_size: int, gpu_id: int) -> None:
    if _suits_spacy(corpus, "benchmark speed"):
        test = corpus.file("test.spacy")
        options = "--batch-size", batch_size, "--gpu-id", gpu_id
        run_module("spacy", "benchmark", "speed", corpus.pipeline, test, *options)


def bundle(corpus: Corpus, name: str, bits: int) -> None:
    if not 2 <= bits <= 8:
        raise UserError(f"bundled_bits must be from 2 to 8, not {bits}")
    if not (corpus.name and name):
        raise UserError("set --vars.bundled_from to a name in training/, and --vars.bundled_name")
    nlp, folder = load_pipeline(str(corpus.pipeline)), Path("spacy_fastdep", "pretrained", name)
    if not re.fullmatch(rf"{nlp.lang}_\w+", name):
        raise UserError(
            f"{corpus.pipeline} is in {nlp.lang}, so its name must start with {nlp.lang}_"
        )
    saved = fast_parsers(nlp)[0].trainable.to_saved()
    if bits < 8:
        saved = saved._replace(arrays=compaction.rounded(saved.arrays, bits))
    if PRUNING in saved.parts:
        saved = saved._replace(arrays=trimming.trimmed(saved.arrays, needed_rows(saved)))
    model_files.write_folder(saved, folder, compress=True)
    for file in folder.glob("*.npz"):
        if file.stem not in ("network", *saved.parts):
            # It is a part of the model that this one replaces.
            file.unlink()
            file.with_suffix(".json").unlink()
    say(f"Wrote {folder}. Bring its model card up to date.")
