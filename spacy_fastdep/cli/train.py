import sys
import tempfile
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, train

from ..errors import UserError
from ..files.faults import Faults
from ..files.outputs import output_pipeline
from ..formats.conllu.reader import read_conllu
from ..pipeline.corpus import create_corpus_v1
from ..pipeline.devices import select_device
from ..pipeline.loading import fast_parsers, load_pipeline, needs_tags
from ..treebanks.statistics import Statistics
from . import fine_tuning, train_config
from .console import Progress, count, reported_faults, say
from .convert import write_treebank

SENTENCES_PER_DOC = 10


def run(
    treebank: Path,
    dev: Path,
    output: Path,
    lang: str | None,
    config_name: str,
    base: str | None,
    max_steps: int,
    overwrite: bool,
    skip_bad: bool,
    gpu_id: int = -1,
) -> None:
    select_device(gpu_id)
    config = train_config.read_config(config_name)
    base_nlp = None if base is None else load_pipeline(base)
    if not (lang := lang or (base_nlp.lang if base_nlp else None)):
        raise UserError("--lang is needed: a spaCy language code such as fr, or xx for any")
    train_config.set_language(config, lang)

    with output_pipeline(output, overwrite) as draft, tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with reported_faults(skip_bad) as faults:
            n_words = _stage(treebank, work / "train.spacy", faults, base_nlp)
            _stage(dev, work / "dev.spacy", faults)
        config["paths"].update(train=str(work / "train.spacy"), dev=str(work / "dev.spacy"))
        if config_name in train_config.bundled_configs():
            scaled = train_config.scale_steps(config, n_words, base is not None)
            max_steps = max_steps or scaled
        if max_steps:
            train_config.set_steps(config, max_steps)
        if base_nlp is not None:
            fine_tuning.start_from(base_nlp, config, work)

        with train_config.reported_errors(config_name):
            nlp = init_nlp(config, use_gpu=gpu_id)
        train(nlp, work, use_gpu=gpu_id, stdout=sys.stderr)
        best = spacy.load(work / DIR_MODEL_BEST)
        _settle_lowering(best, work / "dev.spacy")
        best.config["paths"].update(train=None, dev=None)
        if base_nlp is not None:
            best = fine_tuning.put_back(best, base_nlp)
        best.to_disk(draft)
    say(f"Saved the best checkpoint to {output}")


def _stage(path: Path, docbin: Path, faults: Faults, base: Language | None = None) -> int:
    """Convert a treebank for spaCy's loop, and return its number of words."""
    statistics = Statistics()
    sentences = statistics.count(Progress("Reading")(read_conllu(path, faults)))
    if base is not None and not needs_tags(base):
        sentences = fine_tuning.tagged_by(base, sentences)
    write_treebank(sentences, docbin, SENTENCES_PER_DOC, overwrite=False)
    if not statistics.n_labelled_arcs:
        raise UserError(f"{path} has no labelled arcs: it needs HEAD and DEPREL values")
    say(
        f"{path}: {count(statistics.n_sentences, 'sentence')}, {count(statistics.n_words, 'word')}"
        f"; {statistics.n_non_projective:,} non-projective; "
        f"{count(statistics.n_headless, 'word')} without a head"
    )
    return statistics.n_words


def _settle_lowering(nlp: Language, dev: Path) -> None:
    """Keep pseudo-projective decoding only if it helps on the dev data."""

    def las() -> float:
        examples: list[Example] = list(create_corpus_v1(dev, with_tags=needs_tags(nlp))(nlp))
        return 100 * (nlp.evaluate(examples)["dep_las"] or 0)

    for parser in fast_parsers(nlp):
        saved = parser.to_bytes()
        if parser._stop_lowering():
            without = las()
            parser.from_bytes(saved)
            lowered = las()
            say(f"Dev LAS is {lowered:.2f} with crossing arcs restored, and {without:.2f} without.")
            if without > lowered:
                parser._stop_lowering()
