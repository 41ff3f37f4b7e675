import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST, create_evaluation_callback
from spacy.util import resolve_dot_names

from ..errors import UserError
from ..files.faults import Faults
from ..files.outputs import output_pipeline, refuse_inputs_as_outputs
from ..formats.conllu.entities import entity_tags, with_entity_comments
from ..formats.conllu.reader import read_conllu
from ..formats.conllu.sentence import Sentence
from ..pipeline.callbacks import trained_parsers
from ..pipeline.devices import select_device
from ..pipeline.loading import load_pipeline, needs_tags
from ..progress import Progress, count, reported_faults, say
from ..storage.parts import MORPHOLOGY, REPAIRS
from ..treebanks.holding_out import hold_out
from ..treebanks.statistics import Statistics
from . import fine_tuning, train_config
from .convert import write_treebank
from .finishing import finish, kept_if_interrupted, named_files
from .tokenizer_training import add_tokenizer
from .training_report import conclude, train_aloud

SENTENCES_PER_DOC = 10


def run(
    treebanks: Sequence[Path],
    devs: Sequence[Path],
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
    refuse_inputs_as_outputs([*treebanks, *devs, *named_files(config_name, None)], [output])
    select_device(gpu_id)
    config = train_config.read_config(config_name)
    base_nlp = None if base is None else load_pipeline(base)
    if not (lang := lang or (base_nlp.lang if base_nlp else None)):
        raise UserError("--lang is needed: a spaCy language code such as fr, or xx for any")
    train_config.set_language(config, lang, learns_tokenizer=True)

    with output_pipeline(output, overwrite) as draft, tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with reported_faults(skip_bad) as faults:
            sentences, dev = _read_all(treebanks, devs, faults, base_nlp)
        for name, part in (("train", sentences), ("dev", dev)):
            write_treebank(part, work / f"{name}.spacy", SENTENCES_PER_DOC, overwrite=False)
        config["paths"].update(train=str(work / "train.spacy"), dev=str(work / "dev.spacy"))
        if config_name in train_config.bundled_configs():
            n_words = sum(len(sentence.words) for sentence in sentences)
            scaled = train_config.scale_steps(config, n_words, base is not None)
            max_steps = max_steps or scaled
            if base is None and any(map(entity_tags, sentences)):
                config["initialize"]["components"]["fast_dep"]["entities"] = True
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
            train_aloud(nlp, work, gpu_id)
            best = _best_of([spacy.load(work / name) for name in _checkpoints(nlp)])
            finish(best, sentences, dev)
        for_saving(best).to_disk(draft)
    say(f"Saved the best checkpoint to {output}")
    conclude(best, output, dev, gpu_id)


def _read_all(
    treebanks: Sequence[Path], devs: Sequence[Path], faults: Faults, base: Language | None
) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to train on, and the dev data."""
    sentences: list[Sentence] = []
    dev: list[Sentence] = []
    for path in treebanks:
        own = _read(path, faults, base)
        kept, held = (own, []) if devs else hold_out(own)
        sentences += kept
        dev += held
    if devs:
        return sentences, [sentence for path in devs for sentence in _read(path, faults)]
    if not all(any(any(sentence.heads) for sentence in part) for part in (sentences, dev)):
        raise UserError("there are too few trees to hold any out as dev data: give --dev")
    say(f"There is no --dev, so {count(len(dev), 'sentence')} will be held out in its place.")
    return sentences, dev


def _read(path: Path, faults: Faults, base: Language | None = None) -> list[Sentence]:
    statistics = Statistics()
    read = statistics.count(Progress("Reading")(with_entity_comments(read_conllu(path, faults))))
    sentences = list(
        read if base is None or needs_tags(base) else fine_tuning.tagged_by(base, read)
    )
    if not statistics.n_labelled_arcs:
        raise UserError(f"{path} has no labelled arcs: it needs HEAD and DEPREL values")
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
