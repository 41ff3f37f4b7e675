import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST, create_evaluation_callback, train
from spacy.util import resolve_dot_names

from ..errors import UserError
from ..files.faults import Faults
from ..files.outputs import output_pipeline, refuse_inputs_as_outputs
from ..formats.conllu.reader import read_conllu
from ..formats.conllu.sentence import Sentence
from ..parser.parts import MORPHOLOGY, REPAIRS
from ..pipeline.callbacks import trained_parsers
from ..pipeline.devices import select_device
from ..pipeline.loading import load_pipeline, needs_tags
from ..treebanks.statistics import Statistics
from . import fine_tuning, train_config
from .console import Progress, count, reported_faults, say
from .convert import write_treebank
from .finishing import finish, kept_if_interrupted, named_files
from .tokenizer_training import add_tokenizer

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
    # Fine-tuning a pipeline in place is allowed: it is an update, and needs --overwrite.
    refuse_inputs_as_outputs([treebank, dev, *named_files(config_name, None)], [output])
    select_device(gpu_id)
    config = train_config.read_config(config_name)
    base_nlp = None if base is None else load_pipeline(base)
    if not (lang := lang or (base_nlp.lang if base_nlp else None)):
        raise UserError("--lang is needed: a spaCy language code such as fr, or xx for any")
    train_config.set_language(config, lang, learns_tokenizer=True)

    with output_pipeline(output, overwrite) as draft, tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with reported_faults(skip_bad) as faults:
            sentences = _stage(treebank, work / "train.spacy", faults, base_nlp)
            dev_sentences = _stage(dev, work / "dev.spacy", faults)
        config["paths"].update(train=str(work / "train.spacy"), dev=str(work / "dev.spacy"))
        if config_name in train_config.bundled_configs():
            n_words = sum(len(sentence.words) for sentence in sentences)
            scaled = train_config.scale_steps(config, n_words, base is not None)
            max_steps = max_steps or scaled
        with train_config.reported_errors(config_name):
            train_config.set_steps(config, max_steps)
        if base_nlp is not None:
            fine_tuning.start_from(base_nlp, config, work)
        with train_config.reported_errors(config_name):
            nlp = init_nlp(config, use_gpu=gpu_id)
        if base_nlp is None or base_nlp.lang != lang:
            add_tokenizer(nlp, sentences)
            for parser in trained_parsers(nlp):
                parser.trainable = parser.trainable.without_parts(MORPHOLOGY, REPAIRS)

        def for_saving(trained: Language) -> Language:
            trained.config["paths"].update(train=None, dev=None)
            return trained if base_nlp is None else fine_tuning.put_back(trained, base_nlp)

        with kept_if_interrupted(output, lambda: (best := _salvaged(work)) and for_saving(best)):
            train(nlp, work, use_gpu=gpu_id, stdout=sys.stderr)
            best = _best_of([spacy.load(work / name) for name in _checkpoints(nlp)])
            finish(best, sentences, dev_sentences)
        for_saving(best).to_disk(draft)
    say(f"Saved the best checkpoint to {output}")


def _stage(
    path: Path, docbin: Path, faults: Faults, base: Language | None = None
) -> list[Sentence]:
    """Read a treebank, and convert it for spaCy's loop."""
    statistics = Statistics()
    read = statistics.count(Progress("Reading")(read_conllu(path, faults)))
    sentences = list(
        read if base is None or needs_tags(base) else fine_tuning.tagged_by(base, read)
    )
    if not statistics.n_labelled_arcs:
        raise UserError(f"{path} has no labelled arcs: it needs HEAD and DEPREL values")
    write_treebank(sentences, docbin, SENTENCES_PER_DOC, overwrite=False)
    say(
        f"{path}: {count(statistics.n_sentences, 'sentence')}, {count(statistics.n_words, 'word')}"
        f"; {statistics.n_non_projective:,} non-projective; "
        f"{count(statistics.n_headless, 'word')} without a head"
    )
    return sentences


def _checkpoints(nlp: Language) -> list[str]:
    """spaCy's best checkpoint is only the best that it scored, which may be that of step 0."""
    own = nlp.config.interpolate()["training"]
    ends_on_a_score = own["max_epochs"] < 1 and own["max_steps"] % own["eval_frequency"] == 0
    return [DIR_MODEL_BEST] if ends_on_a_score else [DIR_MODEL_LAST, DIR_MODEL_BEST]


def _salvaged(work: Path) -> Language | None:
    whole = []
    for name in (DIR_MODEL_LAST, DIR_MODEL_BEST):
        # The interruption may have come while this one was being written.
        with suppress(Exception):
            whole.append(spacy.load(work / name))
    return _best_of(whole) if whole else None


def _best_of(checkpoints: list[Language]) -> Language:
    def dev_score(nlp: Language) -> float:
        config = nlp.config.interpolate()
        (corpus,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
        weights = config["training"]["score_weights"]
        total, scores = create_evaluation_callback(nlp, corpus, weights)()
        nlp.meta["performance"] = {name: scores.get(name, 0.0) for name in weights}
        return total

    return max(checkpoints, key=dev_score) if len(checkpoints) > 1 else checkpoints[0]
