"""`train`, which takes a recipe through its stages."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry

from ..errors import UserError
from ..files.outputs import output_file, output_pipeline
from ..model import parameters
from ..pipeline.callbacks import trained_parsers
from ..pipeline.devices import on_device
from ..pipeline.last_parts import LastParts
from ..pipeline.loading import load_pipeline, needs_tags, pipeline_language
from ..pipeline.tokenizer import install
from ..progress import reported_faults, say
from ..storage.folders import fingerprint
from ..storage.parts import MORPHOLOGY, REPAIRS, TOKENIZER, Part
from ..training.morphology.lexicon import read_lexicon
from . import (
    common_teacher,
    configs,
    fine_tuning,
    finishing,
    network,
    pipeline_teacher,
    report,
    snapshots,
    words,
)
from .loop import Loop
from .material import Material
from .recipe import Recipe
from .recipe_file import read_options
from .stages import Saved, Stages, digest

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
    from_file = {} if recipe is None else read_options(Path(recipe))
    chosen = Recipe.of(from_file | {name: one for name, one in given.items() if one is not None})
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
        if recipe.text and not recipe.teacher:
            common_teacher.check_installed()
        self.lexicon = read_lexicon(recipe.lexicon, lang if recipe.lookups else None)

    def make(self) -> report.Report:
        recipe = self.recipe
        with ExitStack() as claim:
            with reported_faults(recipe.skip_bad) as faults:
                self.material = material = Material(recipe, self.blank, self.base, faults)
                claim.enter_context(self.stages.claimed())
                material.prepare(self.stages)
            data, gold = material.data, material.sources.gold
            self.silver = data.sample
            self.tokenizer = material.tokenizer(self.stages, "tokenizer", self.silver)
            self.named = [sentence for own in material.sources.entities for sentence in own]
            configs.fit_to_data(self.config, data.corpus.n_words, recipe, has_trees=bool(gold))
            given = data, [*gold, *self.named, *self.silver], self.base_parser, recipe.gpu_id
            with (
                network.network_loop(self.config, *given, configs.is_packed(self.blank)) as loop,
                self._kept_if_interrupted(loop),
            ):
                self._finish(loop.nlp, self._train(loop))
            nlp = self._saved(loop.nlp, recipe.output, recipe.overwrite)
        say(f"Saved the model to {recipe.output}")
        return self._report(nlp)

    def _train(self, loop: Loop) -> list[Any]:
        """Gives what the network was made from."""
        nlp, data, base = loop.nlp, self.material.data, self.recipe.base
        inputs: list[Any] = [nlp.config.to_str(), data.digest.digest(), base and fingerprint(base)]
        # As they start, which covers any vectors and sourced components.
        inputs.append([array.tobytes() for array in snapshots.take(nlp)["params"]])

        def fit(checkpoint: Saved) -> dict[str, Any]:
            loop.run("Training", checkpoint)
            return {"weights": snapshots.take(nlp), "scores": nlp.meta["performance"]}

        trained = self.stages.run("network", inputs, fit)
        snapshots.restore(nlp, trained["weights"])
        nlp.meta["performance"], loop.is_done = trained["scores"], True
        parser = trained_parsers(nlp)[0]
        if data.silver_parts and parser.settings.tags.source != "tagger":
            # Alone, the segmenter learns nothing of the words that only the silver sentences have.
            given = parser.settings.window, parser.trainable.inventory, data, loop.plan.max_steps
            learned = self.stages.run("segmenter", inputs, partial(network.train_segmenter, *given))
            own = {
                name: one
                for name, one in learned.items()
                if name.startswith(("window.", "segmenter."))
            }
            parameters.load(parser.model, parameters.dump(parser.model) | own)
            parser.trainable = parser.trainable
        return [digest(inputs)]

    def _finish(self, nlp: Language, inputs: list[Any]) -> None:
        recipe, data, gold = self.recipe, self.material.data, self.material.sources.gold
        self._add_tokenizer(nlp)
        for parser in trained_parsers(nlp):
            if self.base and self.base.lang != nlp.lang:
                parser.trainable = parser.trainable.without_parts(MORPHOLOGY, REPAIRS)
            parts = {name: part.meta for name, part in parser.trainable.parts.items()}
            inputs += [
                recipe.bits,
                parts,
                self.tokenizer and words.digest_of_tokenizer(self.tokenizer),
            ]

            def settle(_: Saved, parser: Any = parser) -> bytes:
                sentences = [*gold, *self.named, *self.silver]
                # A base model's threshold came from better data than its own guesses.
                tunes_starts = bool(self.material.sources.dev or data.silver_parts)
                finishing.settle(nlp, parser, sentences, data.dev, recipe.bits, tunes_starts)
                return parser.to_bytes()

            def add_last_parts(_: Saved, parser: Any = parser) -> bytes:
                if gold or self.silver:
                    LastParts(nlp, parser, gold or self.silver).add_repairs()
                    last = LastParts(nlp, parser, [*gold, *self.silver])
                    last.add_morphology(len(gold), self.lexicon, self.material.text.words)
                return parser.to_bytes()

            parser.from_bytes(self.stages.run(f"pruning of {parser.name}", inputs, settle))
            inputs += [self.lexicon.digest, self.material.text.digest]
            parser.from_bytes(
                self.stages.run(f"morphology of {parser.name}", inputs, add_last_parts)
            )

    def _add_tokenizer(self, nlp: Language) -> None:
        cutter = self.material.cutter
        if cutter is self.material.teacher:
            nlp.config["nlp"]["tokenizer"] = block = cutter.config["nlp"]["tokenizer"]
            nlp.tokenizer = registry.resolve({"tokenizer": block})["tokenizer"](nlp)
            nlp.tokenizer.from_bytes(cutter.tokenizer.to_bytes())  # type: ignore[union-attr]
        if self.tokenizer and cutter is not self.base:
            if not getattr(nlp.tokenizer, "has_learned", False):
                install(nlp, self.tokenizer)
            for parser in trained_parsers(nlp):
                parser.trainable = parser.trainable.with_part(
                    TOKENIZER, Part(*self.tokenizer.to_saved())
                )

    def _saved(self, nlp: Language, folder: Path, overwrite: bool) -> Language:
        callback = nlp.config.interpolate()["training"]["before_to_disk"]
        # Ours only do what the stages have done.
        if callback and not callback.get("@callbacks", "").startswith("spacy_fastdep."):
            nlp = registry.resolve({"own": callback})["own"](nlp)
        nlp = fine_tuning.put_back(nlp, self.base) if self.base else nlp
        with output_pipeline(folder, overwrite) as draft:
            nlp.to_disk(draft)
        return nlp

    @contextmanager
    def _kept_if_interrupted(self, loop: Loop) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            say("Interrupted. The same command will go on from its last checkpoint.")
            if loop.step or loop.is_done:
                if not loop.is_done:
                    loop.keep_best()
                self._add_tokenizer(loop.nlp)
                names = chain(["interrupted"], (f"interrupted-{number}" for number in count(2)))
                folder = next(
                    path for path in map(self.recipe.beside_output, names) if not path.exists()
                )
                self._saved(loop.nlp, folder, overwrite=False)
                say(f"Saved the best checkpoint so far to {folder}")
            raise

    def _report(self, nlp: Language) -> report.Report:
        recipe, material = self.recipe, self.material
        sources, held_out = material.sources, material.data.held_out
        scores = partial(report.scores_of, nlp, recipe.output, gpu_id=recipe.gpu_id)
        found = report.Report(recipe.output, report.parts_of(nlp), not needs_tags(nlp))
        found.dev = scores(material.data.dev if sources.dev or held_out else [], True)
        found.dev |= report.entity_scores(nlp, sources.entities_dev)
        found.test, found.agreement = scores(sources.test, True), scores(held_out, False)
        if held_out:
            with output_file(
                file := recipe.beside_output("held-out.conllu"), overwrite=True
            ) as out:
                out.writelines(sentence.to_conllu().encode() for sentence in held_out)
            say(f"The held-out sentences are in {file}")
            texts = material.passages or [sentence.text() for sentence in held_out]
            for name, timed in {"student": nlp, "teacher": material.teacher}.items():
                if timed:
                    found.words_a_second[name] = pipeline_teacher.words_a_second(timed, texts)
        path = json.dumps(str(recipe.output.absolute()), ensure_ascii=False)
        say(f"Load it with: nlp = spacy.load({path})")
        return found
