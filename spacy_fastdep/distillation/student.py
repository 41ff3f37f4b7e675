"""The training loop for a student, which reads packed arrays where spaCy's reads Docs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.util import fix_random_seed, load_model_from_config, registry
from thinc.api import Config

from ..errors import UserError
from ..formats.conllu.sentence import Sentence
from ..pipeline.loading import fast_parsers
from ..pipeline.sentences import parse_sentences
from ..training import weights as training
from ..training.batches import BatchMaker
from ..training.corpus import Lessons
from ..training.counts import CorpusCounts
from ..training.segmenter import retrain_segmenter, tune_threshold
from ..treebanks.scoring import Report, score
from .data_split import DataSplit

# Gold sentences are drawn this many times as often as silver ones, and never make up less
# than this share of the words.
GOLD_WEIGHT, MIN_GOLD_SHARE = 2, 0.15
SENTENCES_A_RUN = 2
# After this share of the steps the student also learns from its own mistaken states. The
# engine that finds them is built afresh every so many steps.
EXPLORE_AFTER, STEPS_AN_ENGINE = 0.3, 200


class Student:
    def __init__(self, config: Config) -> None:
        """Finds the config's faults, so call it before any long work."""
        self.nlp = load_model_from_config(config, auto_fill=True)
        if len(self.nlp.pipeline) != 1:
            raise UserError("a student's pipeline must hold fast_dep and nothing else")
        (self.parser,) = fast_parsers(self.nlp)
        settings = self.parser._configured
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
        self.options = [options.get(name) for name in ("labels", "pseudo_projective", "max_words")]
        training.choose_inventory(CorpusCounts(), *self.options)
        if not isinstance(self.recipe["dropout"], int | float):
            raise UserError("a student's training.dropout must be a number")
        if self.recipe["max_steps"] < 1:
            raise UserError("a student needs training.max_steps, or --max-steps")

    def train(
        self, curriculum: DataSplit, on_step: Callable[[int, float, float | None], None]
    ) -> None:
        """Keeps the best weights by dev LAS. `on_step` gets the step, its loss and any such LAS."""
        recipe, parser = self.recipe, self.parser
        if recipe["seed"] is not None:
            fix_random_seed(recipe["seed"])
        census = curriculum.corpus.census(curriculum.is_used)
        inventory = training.choose_inventory(census, *self.options)
        if not inventory.labels:
            raise UserError("the sentences have no labelled arcs: they need HEAD and DEPREL values")
        training.report(parser.name, census, inventory, parser._configured)
        parser._adopt(training.start(parser._configured, None, inventory, census, parser.vocab, []))
        lessons = Lessons(curriculum.corpus, census, inventory)
        make_batch = BatchMaker(inventory, parser._configured)
        optimizer, engine, best = recipe["optimizer"], None, (-1.0, b"")
        steps = range(1, recipe["max_steps"] + 1)
        for step, runs in zip(steps, recipe["batcher"](_mixed(lessons, curriculum)), strict=False):
            if step > EXPLORE_AFTER * len(steps) and (not engine or step % STEPS_AN_ENGINE == 0):
                engine = parser._ready_runtime().engine
            loss, las = 0.0, None
            if (batch := make_batch.from_lesson(lessons.lesson(runs), engine)) is not None:
                loss = training.learn(parser.model, batch, recipe["dropout"])
                parser.finish_update(optimizer)
            optimizer.step_schedules()
            if step % (recipe["eval_frequency"] or steps[-1]) == 0 or step == steps[-1]:
                with self.nlp.use_params(optimizer.averages):
                    las = agreement(self.nlp, curriculum.dev).metrics["LAS"].f1
                    if las >= best[0]:
                        best = las, parser.to_bytes()
            on_step(step, loss, las)
        parser.from_bytes(best[1])
        if parser._configured.tags.source != "tagger":
            retrain_segmenter(parser, lessons, _mixed(lessons, curriculum), len(steps))
        tune_threshold(parser, curriculum.dev)


def agreement(nlp: Language, sentences: list[Sentence]) -> Report:
    """From the sentences' own words and boundaries."""
    return score(sentences, parse_sentences(nlp, map(Sentence.untagged, sentences)))


def _mixed(lessons: Lessons, curriculum: DataSplit) -> Iterator[range]:
    """Runs of words without end, with gold and silver in a steady ratio."""
    used = numpy.flatnonzero(curriculum.is_used)
    gold, silver = (
        lessons.runs(part, SENTENCES_A_RUN) for part in numpy.split(used, [curriculum.n_gold])
    )
    n_gold, n_silver = (int(numpy.diff(runs).sum()) for runs in (gold, silver))
    share = max(GOLD_WEIGHT * n_gold / (GOLD_WEIGHT * n_gold + n_silver), MIN_GOLD_SHARE)
    gold_runs, silver_runs, gold_due = _shuffled(gold), _shuffled(silver), 0.0
    while True:
        is_gold = n_gold > 0 and gold_due > 0
        run = next(gold_runs if is_gold else silver_runs)
        gold_due += (share - is_gold) * len(run)
        yield run


def _shuffled(runs: numpy.ndarray) -> Iterator[range]:
    while True:
        for first, end in numpy.random.permutation(runs):
            yield range(first, end)
