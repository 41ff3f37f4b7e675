"""The stages that turn the material into a pipeline. Each is keyed by all that came before it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import fix_random_seed, registry

from ..formats.conllu.sentence import Sentence
from ..model import parameters
from ..pipeline.callbacks import trained_parsers
from ..pipeline.component import FastDependencyParser
from ..pipeline.last_parts import LastParts
from ..pipeline.spacy_tokens import SpacySplitter, rule_tokenizer
from ..pipeline.tokenizer import install
from ..runtime.text.tokenizer.tokens import AnyTokenizer
from ..storage.compaction import COMPACT_BITS
from ..storage.parts import MORPHOLOGY, REPAIRS, TOKENIZER, ModelPart
from ..training import entity_units
from ..training.morphology.learning import columns_of
from ..training.morphology.lexicon import Lexicon
from ..training.morphology.words import gold_words
from ..training.segmenter.learning import own_prefixes
from ..training.segmenter.templates import telling_words
from ..training.tokenizer.learning import compact
from . import finishing, network, snapshots, words
from .loop import Loop
from .material import Material
from .sentences import train_own
from .stages import Saved, Stages, digest

# A treebank of so many words teaches better features alone than with a teacher's.
AMPLE_GOLD = 200_000


def for_morphology(gold: list[Sentence], silver: list[Sentence]) -> list[Sentence]:
    is_ample = sum(len(sentence.words) for sentence in gold) >= AMPLE_GOLD
    has_columns = is_ample and len(columns_of(gold_words(gold))) == 2
    return gold if has_columns else [*gold, *silver]


class Student:
    def __init__(
        self, material: Material, stages: Stages, base: FastDependencyParser | None
    ) -> None:
        self.material, self.stages, self.base = material, stages, base
        self.data, self.gold = material.data, material.sources.gold
        self.silver = self.data.sample
        self.named = [sentence for own in material.sources.entities for sentence in own]
        self.tokenizer = material.tokenizer(stages, "tokenizer", self.silver)
        if self.tokenizer and not base and material.recipe.bits <= COMPACT_BITS:
            self.tokenizer = compact(self.tokenizer)
        self.is_trained = False
        self._key = digest(self.data.digest.digest(), base and base.to_bytes())

    def _run(self, name: str, inputs: Any, make: Callable[[Saved], Any]) -> Any:
        self._key = digest(self._key, name, inputs)
        return self.stages.run(name, self._key, make)

    def _change(
        self, name: str, parser: FastDependencyParser, inputs: Any, change: Callable
    ) -> None:
        def make(checkpoint: Saved) -> bytes:
            change(checkpoint)
            return parser.to_bytes()

        parser.from_bytes(self._run(f"{name} of {parser.name}", inputs, make))

    def train(self, loop: Loop) -> None:
        nlp, parser = loop.nlp, trained_parsers(loop.nlp)[0]

        def fit(checkpoint: Saved) -> dict[str, Any]:
            loop.run("Training", checkpoint)
            return {"weights": snapshots.take(nlp), "scores": nlp.meta["performance"]}

        # The weights as they start cover any vectors and sourced components.
        start = [array.tobytes() for array in snapshots.take(nlp)["params"]]
        trained = self._run("network", [nlp.config.to_str(), start], fit)
        snapshots.restore(nlp, trained["weights"])
        nlp.meta["performance"], self.is_trained = trained["scores"], True
        if self.data.silver_parts and own_prefixes(parser.trainable) and not self.base:
            self._train_segmenter(parser, nlp.lang or "xx", loop.plan.max_steps)

    def _train_segmenter(self, parser: FastDependencyParser, lang: str, n_steps: int) -> None:
        templates = self.material.phrases.templates
        # With `add_pipe`, it is given spaCy's tokens.
        tokenizers: list[AnyTokenizer] = [self.tokenizer] if self.tokenizer else []
        if not (self.tokenizer and self.tokenizer.matches_words):
            tokenizers.append(SpacySplitter(rule_tokenizer(lang)))
        given = parser.trainable, self.material.sources, self.data, templates, tokenizers, n_steps
        inputs = templates, self.tokenizer and words.digest_of_tokenizer(self.tokenizer)
        learned = self._run("segmenter", inputs, partial(train_own, *given))
        parameters.load(parser.model, parameters.dump(parser.model) | learned)
        parser.trainable = parser.trainable

    def add_entities(self, nlp: Language, max_steps: int) -> None:
        """If a base model has been given any more."""
        parser = trained_parsers(nlp)[0]
        types = parser.trainable.inventory.entity_types
        if self.base and types and (self.named or types != self.base.core.inventory.entity_types):

            def learn(checkpoint: Saved) -> None:
                fix_random_seed(0)
                parser.trainable = entity_units.widened(parser.trainable)
                network.train_entities(nlp, self.data, max_steps, checkpoint)

            self._change("entities", parser, max_steps, learn)

    def finish(self, nlp: Language, bits: int, lexicon: Lexicon) -> None:
        self.add_tokenizer(nlp)
        tokenizer = self.tokenizer and words.digest_of_tokenizer(self.tokenizer)
        sentences, material = [*self.gold, *self.silver], self.material
        kept = telling_words(self.data.rules.abbreviations, material.phrases.templates)
        kept |= lexicon.ambiguous

        def settle(parser: FastDependencyParser, _: Saved) -> None:
            if material.base and material.base.lang != nlp.lang:
                parser.trainable = parser.trainable.without_parts(MORPHOLOGY, REPAIRS)
            if self.base and not sentences:
                finishing.settle_entities(nlp, self.base, self.named, bits)
            else:
                finishing.settle(nlp, parser, sentences, self.data.dev, bits, kept)
                finishing.retune_threshold(parser, material.sources.dev)

        def add_last_parts(parser: FastDependencyParser, _: Saved) -> None:
            LastParts(nlp, parser, self.gold or self.silver).add_repairs()
            hints = lexicon, material.text.words, self.data.tagged_silver()
            LastParts(nlp, parser, for_morphology(self.gold, self.silver)).add_morphology(
                len(self.gold), *hints, is_compact=bits <= COMPACT_BITS
            )

        for parser in trained_parsers(nlp):
            self._change(
                "pruning",
                parser,
                [bits, tokenizer, nlp.lang, sorted(kept)],
                partial(settle, parser),
            )
            if sentences:
                self._change("morphology", parser, lexicon.digest, partial(add_last_parts, parser))

    def add_tokenizer(self, nlp: Language) -> None:
        cutter = self.material.cutter
        if cutter is self.material.teacher:
            nlp.config["nlp"]["tokenizer"] = block = cutter.config["nlp"]["tokenizer"]
            nlp.tokenizer = registry.resolve({"tokenizer": block})["tokenizer"](nlp)
            nlp.tokenizer.from_bytes(cutter.tokenizer.to_bytes())  # type: ignore[union-attr]
        if self.tokenizer and cutter is not self.material.base:
            if not getattr(nlp.tokenizer, "has_learned", False):
                install(nlp, self.tokenizer)
            for parser in trained_parsers(nlp):
                parser.trainable = parser.trainable.with_part(
                    TOKENIZER, ModelPart(*self.tokenizer.to_saved())
                )
