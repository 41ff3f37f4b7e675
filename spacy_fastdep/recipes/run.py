"""`train`, which takes a recipe through its stages."""

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry

from ..errors import UserError
from ..files.outputs import output_file, output_pipeline
from ..pipeline.callbacks import trained_parsers
from ..pipeline.devices import on_device
from ..pipeline.loading import fast_parsers, load_pipeline, needs_tags, pipeline_language
from ..progress import reported_faults, say
from ..training.morphology.lexicon import read_lexicon
from ..training.morphology.spacy_lemmas import open_lemmatizer, with_lemmas
from . import (
    common_teacher,
    configs,
    fine_tuning,
    network,
    pipeline_teacher,
    report,
)
from .loop import Loop
from .material import Material
from .recipe import Recipe
from .recipe_file import read_options
from .stages import Stages
from .student import Student

PathLike = str | os.PathLike


def train(
    treebanks: PathLike | Iterable[PathLike] = (),
    *,
    lang: str | None = None,
    output: PathLike | None = None,
    recipe: PathLike | None = None,
    **options: Any,
) -> report.Report:
    """Make a pipeline in the folder `output`. If it is cut off, call it again to go on.

    The keywords are the options of the command `train`, with `base` for `--from`. They override
    those in the file `recipe`. `docs/training.md` lists them.
    """
    given = options | {"treebanks": treebanks or None, "lang": lang, "output": output}
    given = {name: value for name, value in given.items() if value is not None}
    chosen = Recipe.of(given if recipe is None else read_options(Path(recipe), given) | given)
    chosen.check()
    with on_device(chosen.gpu_id):
        return _Run(chosen).make()


class _Run:
    def __init__(self, recipe: Recipe) -> None:
        """Finds the faults of the options and the data, and writes nothing."""
        self.recipe, self.stages = recipe, Stages(recipe.output)
        self.base = load_pipeline(recipe.base) if recipe.base else None
        self.base_parser = fine_tuning.parser_of(self.base) if self.base else None
        lang = recipe.lang or (self.base and self.base.lang)
        if not (lang := lang or (recipe.teacher and pipeline_language(recipe.teacher))):
            raise UserError("--lang is needed: a spaCy language code such as fr, or xx for any")
        self.config = configs.read_config(recipe.config)
        configs.set_language(self.config, lang)
        configs.set_vectors(self.config, recipe.vectors)
        if self.base_parser:
            configs.set_architecture(self.config, self.base_parser.settings)
        self.blank = configs.checked_pipeline(self.config, recipe.max_steps, recipe.is_distilled)
        if recipe.entities and not fast_parsers(self.blank)[0].settings.predicts_tags:
            raise UserError("--entities needs a model that predicts tags, as they share a layer")
        if recipe.text and not recipe.teacher:
            common_teacher.check_installed()
        self.lexicon = read_lexicon(recipe.lexicon, lang if recipe.lookups else None)
        self.lemmatizer = open_lemmatizer(lang) if recipe.spacy_lemmatizer else None
        if (self.lexicon.lemmas or self.lemmatizer) and not recipe.is_distilled:
            raise UserError("a lexicon with no tags is matched to tagged text, so it needs --text")

    def make(self) -> report.Report:
        recipe = self.recipe
        with ExitStack() as claim:
            with reported_faults(recipe.skip_bad) as faults:
                self.material = material = Material(recipe, self.blank, self.base, faults)
                claim.enter_context(self.stages.claimed())
                material.prepare(self.stages)
            if self.lemmatizer:
                words = material.tagged_words()
                self.lexicon = with_lemmas(self.lexicon, self.lemmatizer, words)
            nlp = self._trained(Student(material, self.stages, self.base_parser))
            # It is scored first, since a run that has saved its output can't be given again.
            with output_pipeline(recipe.output, recipe.overwrite) as draft:
                found = self._report(self._save(nlp, draft), draft)
        if held_out := material.data.held_out:
            with output_file(file := recipe.beside_output("held-out.conllu"), True) as out:
                out.writelines(sentence.to_conllu().encode() for sentence in held_out)
            say(f"The held-out sentences are in {file}")
        path = json.dumps(str(recipe.output.absolute()), ensure_ascii=False)
        say(f"Saved the model to {recipe.output}\nLoad it with: nlp = spacy.load({path})")
        return found

    def _trained(self, student: Student) -> Language:
        recipe, data, base = self.recipe, student.data, self.base_parser
        if base and not (student.gold or student.silver):
            fine_tuning.start_from(base, trained_parsers(self.blank)[0], data.corpus.counts())
            student.add_entities(self.blank, recipe.max_steps)
            student.finish(self.blank, recipe.bits, self.lexicon)
            return self.blank
        configs.fit_to_data(self.config, data.corpus.n_words, recipe)
        given = data, [*student.gold, *student.named, *student.silver], base, recipe.gpu_id
        with network.network_loop(self.config, *given, configs.is_packed(self.blank)) as loop:
            try:
                student.train(loop)
                student.add_entities(loop.nlp, recipe.max_steps)
                student.finish(loop.nlp, recipe.bits, self.lexicon)
            except (KeyboardInterrupt, SystemExit):
                say("Interrupted. The same command will go on from its last checkpoint.")
                if loop.step or student.is_trained:
                    self._save_interrupted(student, loop)
                raise
        return loop.nlp

    def _save_interrupted(self, student: Student, loop: Loop) -> None:
        if not student.is_trained:
            loop.keep_best()
        student.add_tokenizer(loop.nlp)
        names = chain(["interrupted"], (f"interrupted-{number}" for number in count(2)))
        folder = next(path for path in map(self.recipe.beside_output, names) if not path.exists())
        with output_pipeline(folder, overwrite=False) as draft:
            self._save(loop.nlp, draft)
        say(f"Saved the best checkpoint so far to {folder}")

    def _save(self, nlp: Language, folder: Path) -> Language:
        callback = nlp.config.interpolate()["training"]["before_to_disk"]
        # Ours only do what the stages have done.
        if callback and not callback.get("@callbacks", "").startswith("spacy_fastdep."):
            nlp = registry.resolve({"own": callback})["own"](nlp)
        nlp = fine_tuning.put_back(nlp, self.base) if self.base else nlp
        nlp.to_disk(folder)
        return nlp

    def _report(self, nlp: Language, folder: Path) -> report.Report:
        recipe, material = self.recipe, self.material
        sources, held_out = material.sources, material.data.held_out
        scores = partial(report.scores_of, nlp, folder, gpu_id=recipe.gpu_id)
        found = report.Report(recipe.output, report.parts_of(nlp), not needs_tags(nlp))
        found.dev = scores(sources.dev or material.data.dev, True)
        found.dev |= report.entity_scores(nlp, sources.entities_dev)
        found.test, found.agreement = scores(sources.test, True), scores(held_out, False)
        if held_out:
            texts = material.passages or [sentence.text() for sentence in held_out]
            for name, timed in {"student": nlp, "teacher": material.teacher}.items():
                if timed:
                    found.words_a_second[name] = pipeline_teacher.words_a_second(timed, texts)
        return found
