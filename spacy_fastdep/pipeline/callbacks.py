"""Callbacks for a config's [training] block. `docs/model.md` explains them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.util import resolve_dot_names

from ..errors import UserError
from ..formats.conllu.sentence import Sentence
from ..storage.parts import PRUNING, ModelPart
from ..training.gold import GoldSentence
from ..training.oracles import DynamicOracle, StaticOracle
from ..training.segmenter.threshold import best_start_shift
from .component import FastDependencyParser
from .devices import gpu_id_of
from .docs.conllu import sentences_of
from .examples import read_gold
from .last_parts import LastParts
from .loading import fast_parsers

# Building an engine takes as long as many steps, so the oracle follows slightly stale weights.
STEPS_AN_ENGINE = 200
# Lemmas and features are learned again for each checkpoint, so from no more than this.
MAX_SENTENCES = 20_000


def trained_parsers(nlp: Language) -> list[FastDependencyParser]:
    frozen = nlp.config["training"].get("frozen_components", ())
    return [parser for parser in fast_parsers(nlp) if parser.name not in frozen]


def oracle_callback(total_steps: int, after: float) -> Callable[[Language, dict[str, Any]], None]:
    """For `before_update`: learn from the parser's own mistakes `after` this share of the steps."""
    if total_steps < 1 or not 0 <= after <= 1:
        raise UserError(
            "the dynamic oracle needs total_steps of at least 1, and an `after` from 0 to 1"
        )

    def choose_oracle(nlp: Language, progress: dict[str, Any]) -> None:
        step = progress["step"]
        for parser in trained_parsers(nlp):
            trainer = parser.trainer
            # To parse, a tok2vec would have to run twice a step, which a listener cannot.
            if step <= after * total_steps or parser.settings.encoder.kind == "tok2vec":
                trainer.oracle = StaticOracle()
            elif isinstance(trainer.oracle, StaticOracle) or step % STEPS_AN_ENGINE == 0:
                trainer.oracle = DynamicOracle(parser.finite_weights(), gpu_id_of(parser.model.ops))

    return choose_oracle


def threshold_callback() -> Callable[[Language], Language]:
    """For `before_to_disk`: tune the threshold for a sentence start on the dev corpus."""

    @cache
    def dev_docs(nlp: Language) -> list[list[GoldSentence]]:
        config = nlp.config.interpolate()
        (corpus,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
        return [read_gold(example.reference) for example in corpus(nlp)]

    def tune(nlp: Language) -> Language:
        tune_thresholds(nlp, dev_docs(nlp))
        return nlp

    return tune


def whole_model_callback() -> Callable[[Language], Language]:
    """For `before_to_disk`: as that, and learn repairs, lemmas and features from the corpus."""
    tune = threshold_callback()

    @cache
    def treebank(nlp: Language) -> list[Sentence]:
        config = nlp.config.interpolate()
        (corpus,) = resolve_dot_names(config, [config["training"]["train_corpus"]])
        docs = (example.reference for example in corpus(nlp))
        parsed = (doc for doc in docs if doc.has_annotation("DEP", require_complete=True))
        return list(islice((one for doc in parsed for one in sentences_of(doc)), MAX_SENTENCES))

    @cache
    def first_parts(parser: FastDependencyParser) -> Mapping[str, ModelPart]:
        """Those of a model that is being fine-tuned."""
        return parser.trainable.parts

    def finish(nlp: Language) -> Language:
        for parser in trained_parsers(tune(nlp)) if treebank(nlp) else ():
            own = {name: part for name, part in first_parts(parser).items() if name != PRUNING}
            parser.trainable = parser.trainable._replace(parts=own)
            parts = LastParts(nlp, parser, treebank(nlp))
            parts.add_repairs()
            parts.add_morphology()
        return nlp

    return finish


def tune_thresholds(nlp: Language, paragraphs: Sequence[Sequence[GoldSentence]]) -> None:
    for parser in trained_parsers(nlp):
        shift = best_start_shift(parser.trainable, paragraphs)
        parser.trainable = parser.trainable._replace(start_shift=shift)
