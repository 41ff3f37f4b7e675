"""The stage that trains the network, and the one that trains its entities alone."""

import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import DocBin
from spacy.training.batchers import minibatch_by_words
from spacy.training.initialize import init_nlp
from spacy.training.loop import create_evaluation_callback, create_train_batches, subdivide_batch
from spacy.util import registry, resolve_dot_names
from spacy.vocab import Vocab
from thinc.api import Config, warmup_linear

from ..formats.conllu.sentence import Sentence
from ..model.optimizers.muon import muon_v1
from ..pipeline.callbacks import trained_parsers
from ..pipeline.component import FastDependencyParser
from ..pipeline.docs.conllu import gold_docs
from ..pipeline.registered_callbacks import dynamic_oracle_v1
from . import configs, fine_tuning
from .data_split import DataSplit
from .loop import Loop, Plan
from .stages import Saved

SENTENCES_A_DOC = 10
MIN_STEPS, BATCH_SIZE = 100, 1600
# Entities alone take so many steps for so many words, and more by the square root.
ENTITY_STEPS, ENTITY_WORDS, ENTITY_RATE = 700, 100_000, 0.025


@contextmanager
def network_loop(
    config: Config,
    data: DataSplit,
    sentences: Sequence[Sentence],
    base: FastDependencyParser | None,
    gpu_id: int,
    is_packed: bool,
) -> Iterator[Loop]:
    """A new pipeline, ready to train. `sentences` are those of `data` that are at hand."""
    with tempfile.TemporaryDirectory() as folder:
        # With a packed corpus, spaCy needs only enough to set everything else up.
        shown = islice((one for one in sentences if any(one.heads)), 50) if is_packed else sentences
        for name, part in ("train", shown), ("dev", data.dev):
            path = config["paths"][name] = str(Path(folder, f"{name}.spacy"))
            DocBin(docs=gold_docs(Vocab(), part, SENTENCES_A_DOC)).to_disk(path)
        with configs.reported_errors():
            nlp = init_nlp(config, use_gpu=gpu_id)
        filled = nlp.config.interpolate()
        config["paths"].update(train=None, dev=None)
        nlp.config["paths"].update(train=None, dev=None)
        parser, counts = trained_parsers(nlp)[0], data.corpus.counts(data.is_used)
        if base:
            fine_tuning.start_from(base, parser, counts)
        elif is_packed:
            options = registry.resolve({"own": filled["initialize"]["components"]})["own"]
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "initialize discards|The training data has no")
                parser.initialize_from_counts(counts, **options.get(parser.name, {}))

        own = registry.resolve(filled["training"], schema=ConfigSchemaTraining)
        corpus, dev = resolve_dot_names(filled, [own["train_corpus"], own["dev_corpus"]])
        max_epochs, learn = own["max_epochs"], _learn_examples(nlp, own)
        if is_packed:
            size = configs.train_reader(filled).get("max_sentences") or SENTENCES_A_DOC
            encoded = parser.trainer.encode(data.corpus, counts)
            max_epochs = -1 if data.silver_parts else max_epochs

            def corpus(_: Language) -> Any:
                if data.silver_parts:
                    return data.mixed(size)
                return [range(*run) for run in data.runs(range(data.n_gold), size)]

            def learn(runs: list[range], dropout: float) -> float:
                return parser.trainer.learn(encoded.batch(runs), dropout)

        if data.silver_parts and not own["before_update"]:
            own["before_update"] = dynamic_oracle_v1(own["max_steps"])
        log_step, finish_log = _logger(nlp, own)
        batches = create_train_batches(nlp, corpus, own["batcher"], max_epochs)
        evaluate = create_evaluation_callback(nlp, dev, own["score_weights"])
        settings = {name: own[name] for name in Plan._fields if name in own}
        yield Loop(nlp, Plan(batches, learn, evaluate, log_step=log_step, **settings))
        finish_log()


def _learn_examples(nlp: Language, training: dict[str, Any]) -> Callable[[Any, float], float]:
    def learn(examples: Any, dropout: float) -> float:
        losses: dict[str, float] = {}
        others = {"exclude": training["frozen_components"]}
        others["annotates"] = training["annotating_components"]
        for part in subdivide_batch(examples, training["accumulate_gradient"]):
            nlp.update(part, drop=dropout, losses=losses, sgd=False, **others)  # type: ignore[arg-type]
        return sum(map(float, losses.values()))

    return learn


def _logger(nlp: Language, training: dict[str, Any]) -> tuple[Callable, Callable]:
    """Our own lines take the place of spaCy's console logger, which is silent in a log file."""
    block = nlp.config["training"]["logger"]
    if str(block.get("@loggers")).startswith("spacy.ConsoleLogger.") and not block.get(
        "output_file"
    ):
        return lambda _: None, lambda: None
    return training["logger"](nlp, sys.stderr, sys.stderr)


def train_entities(nlp: Language, data: DataSplit, max_steps: int, checkpoint: Saved) -> None:
    """For a model that is being fine-tuned, whose gentle steps would hardly teach a new type."""
    parser = trained_parsers(nlp)[0]
    encoded = parser.trainer.encode(data.corpus, data.corpus.counts(data.is_used))
    is_known = encoded.targets["entities"].max(axis=1)[encoded.columns["entities"]]

    def learn(runs: list[range], dropout: float) -> float:
        return parser.trainer.learn(encoded.batch(runs).teaching_only("entities"), dropout)

    n_steps = max_steps or round(ENTITY_STEPS * (is_known.sum() / ENTITY_WORDS) ** 0.5 + MIN_STEPS)
    optimizer = muon_v1(warmup_linear(ENTITY_RATE, n_steps // 30, n_steps), table_scale=0.5)
    runs = (run for run in data.mixed(2) if is_known[run.start : run.stop].any())
    batches = ((0, own) for own in minibatch_by_words(runs, BATCH_SIZE))
    Loop(nlp, Plan(batches, learn, None, optimizer, n_steps)).run("Learning entities", checkpoint)
