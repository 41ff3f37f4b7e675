"""The training loop for a student. spaCy's would hold millions of words as Docs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.scorer import get_ner_prf
from spacy.training import Example
from spacy.util import fix_random_seed, load_model_from_config, registry
from thinc.api import Config

from ..errors import UserError
from ..formats.conllu.entities import entity_tags
from ..formats.conllu.sentence import Sentence
from ..pipeline.docs.conllu import gold_docs, unparsed_doc
from ..pipeline.loading import fast_parsers
from ..pipeline.registered_callbacks import dynamic_oracle_v1
from ..pipeline.sentences import parse_sentences
from ..training.corpus import shuffled
from ..training.counts import CorpusCounts
from ..training.segmenter import retrain_segmenter
from ..training.weights import choose_inventory
from ..treebanks.scoring import Report, score
from .data_split import DataSplit

# Gold sentences are drawn this many times as often as silver ones, and never make up less
# than this share of the words.
GOLD_WEIGHT, MIN_GOLD_SHARE = 2, 0.15
SENTENCES_A_RUN = 2


class Student:
    def __init__(self, config: Config) -> None:
        """Finds the config's faults, so call it before any long work."""
        self.nlp = load_model_from_config(config, auto_fill=True)
        if len(self.nlp.pipeline) != 1:
            raise UserError("a student's pipeline must hold fast_dep and nothing else")
        (self.parser,) = fast_parsers(self.nlp)
        settings = self.parser.settings
        if (
            settings.reads_doc_tags
            or settings.encoder.kind == "tok2vec"
            or settings.words.pretrained
        ):
            raise UserError("a student can't read outside tags, a tok2vec or pretrained vectors")
        filled = self.nlp.config.interpolate()
        self.recipe: dict[str, Any] = registry.resolve(
            filled["training"], schema=ConfigSchemaTraining
        )
        blocks = registry.resolve({"components": filled["initialize"]["components"]})["components"]
        options = blocks.get(self.parser.name, {})
        names = "labels", "pseudo_projective", "max_words"
        self.options = {name: options.get(name) for name in names}
        choose_inventory(CorpusCounts(), **self.options)
        self.options["entities"] = options.get("entities", True)
        if not isinstance(self.recipe["dropout"], int | float):
            raise UserError("a student's training.dropout must be a number")
        if self.recipe["max_steps"] < 1:
            raise UserError("a student needs training.max_steps, or --max-steps")
        self.step, self._scored_step = 0, 0
        self._best_las, self._best_weights = -1.0, b""

    def train(self, data: DataSplit, on_step: Callable[[int, float, float | None], None]) -> None:
        """Keeps the best weights by dev LAS. `on_step` gets the step, its loss and any such LAS."""
        recipe, parser, n_steps = self.recipe, self.parser, self.recipe["max_steps"]
        if recipe["seed"] is not None:
            fix_random_seed(recipe["seed"])
        counts = data.corpus.counts(data.is_used)
        if not counts.labels:
            raise UserError("the sentences have no labelled arcs: they need HEAD and DEPREL values")
        parser.initialize_from_counts(counts, **self.options)
        corpus, optimizer = parser.trainer.encode(data.corpus, counts), recipe["optimizer"]
        before_update = recipe["before_update"] or dynamic_oracle_v1(n_steps)
        for step, runs in zip(range(1, n_steps + 1), recipe["batcher"](_mixed(data)), strict=False):
            before_update(self.nlp, {"step": step, "epoch": 0})
            loss = parser.trainer.learn(corpus.batch(runs), recipe["dropout"])
            parser.finish_update(optimizer)
            optimizer.step_schedules()
            self.step = step
            is_due = step % (recipe["eval_frequency"] or n_steps) == 0 or step == n_steps
            on_step(step, loss, self._checkpoint(data.dev) if is_due else None)
        self.best(data.dev)
        if parser.settings.tags.source != "tagger":
            given = data.corpus, counts, _mixed(data), n_steps
            parser.trainable = retrain_segmenter(parser.trainable, *given)

    def best(self, dev: list[Sentence]) -> Language | None:
        """The pipeline with the best weights so far, the latest included. None before any step."""
        if not self.step:
            return None
        if self._scored_step < self.step:
            self._checkpoint(dev)
        self.parser.from_bytes(self._best_weights)
        return self.nlp

    def _checkpoint(self, dev: list[Sentence]) -> float:
        with self.nlp.use_params(self.recipe["optimizer"].averages):
            las = agreement(self.nlp, dev).metrics["LAS"].f1
            if las >= self._best_las:
                self._best_las, self._best_weights = las, self.parser.to_bytes()
        self._scored_step = self.step
        return las


def agreement(nlp: Language, sentences: list[Sentence]) -> Report:
    """From the sentences' own words and boundaries."""
    return score(sentences, parse_sentences(nlp, map(Sentence.untagged, sentences)))


def entity_agreement(nlp: Language, sentences: list[Sentence]) -> float | None:
    """The F-score, from the sentences' own words. None unless both sides have entities."""
    known = [sentence for sentence in sentences if entity_tags(sentence)]
    found = list(nlp.pipe(unparsed_doc(nlp.vocab, sentence) for sentence in known))
    if not any(doc.has_annotation("ENT_IOB") for doc in found):
        return None
    examples = map(Example, found, gold_docs(nlp.vocab, known, 1))
    return 100 * (get_ner_prf(examples)["ents_f"] or 0.0)


def _mixed(data: DataSplit) -> Iterator[range]:
    """Runs of words without end, with gold and silver in a steady ratio."""

    def runs(part: range) -> numpy.ndarray:
        used = part.start + numpy.flatnonzero(data.is_used[part.start : part.stop])
        return data.corpus.runs(used, SENTENCES_A_RUN)

    gold, silver = runs(range(data.n_gold)), numpy.concatenate([*map(runs, data.silver_parts)])
    n_gold, n_silver = (int(numpy.diff(runs).sum()) for runs in (gold, silver))
    share = max(GOLD_WEIGHT * n_gold / (GOLD_WEIGHT * n_gold + n_silver), MIN_GOLD_SHARE)
    gold_runs, silver_runs, gold_due = shuffled(gold), shuffled(silver), 0.0
    while True:
        is_gold = n_gold > 0 and gold_due > 0
        run = next(gold_runs if is_gold else silver_runs)
        gold_due += (share - is_gold) * len(run)
        yield run
