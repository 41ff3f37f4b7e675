"""The part of the component that spaCy's training calls."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..errors import UserError
from ..storage.inventory import Inventory
from ..storage.parts import PRUNING
from ..training import entity_units, weights, word_vectors
from ..training.counts import CorpusCounts
from ..training.trainer import Trainer
from .docs.writer import ROOT
from .examples import gold_batch, pack
from .weighted_pipe import WeightedPipe

GetExamples = Callable[[], Iterable[Example]]


class LearningPipe(WeightedPipe):
    def __init__(
        self, vocab: Vocab, model: Model, name: str, bundled: str | None, set_ents: bool | None
    ) -> None:
        super().__init__(vocab, model, name, bundled)
        self.set_ents = set_ents
        self._added_labels: list[str] = []
        self._wants_entities: bool | None = None

    @property
    def trainer(self) -> Trainer:
        if PRUNING in self.trainable.parts:
            # It was chosen for weights that are about to change.
            self.trainable = self.trainable.without_parts(PRUNING)
        self._trainer = self._trainer or Trainer(self.trainable)
        return self._trainer

    @property
    def labels(self) -> tuple[str, ...]:
        inventory = self._loaded_inventory()
        if not inventory:
            return tuple(self._added_labels)
        return tuple(dict.fromkeys([ROOT, *inventory.relations, *inventory.entity_types]))

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | list[str] | None = None,
        pseudo_projective: bool | None = None,
        max_words: int | None = None,
        entities: bool | None = None,
    ) -> None:
        sample = [example.predicted for example in islice(get_examples(), 10)]
        counts = pack(get_examples()).counts()
        self.initialize_from_counts(counts, labels, pseudo_projective, max_words, entities, sample)

    def initialize_from_counts(
        self,
        counts: CorpusCounts,
        labels: dict[str, Any] | list[str] | None = None,
        pseudo_projective: bool | None = None,
        max_words: int | None = None,
        entities: bool | None = None,
        sample: Iterable[Doc] = (),
    ) -> None:
        settings, has_weights = self.configured, self._loaded_inventory() is not None
        if not settings.predicts_tags:
            counts.cased_tags.clear()
        self._wants_entities = entities
        if not self._learns_entities():
            counts.entities.clear()
        labels = labels or self._added_labels
        inventory = weights.choose_inventory(counts, labels, pseudo_projective, max_words)
        if not inventory.labels:
            problem = f"The examples hold no labelled arcs for '{self.name}' to learn from"
            if not has_weights:
                raise UserError(f"{problem}: give them heads and deps")
            warnings.warn(f"{problem}, so it keeps its loaded weights.", stacklevel=2)
            return
        if has_weights:
            warnings.warn(
                f"initialize discards the weights that '{self.name}' has loaded. To fine-tune "
                "them use nlp.resume_training(); to start afresh quietly, set pretrained=null.",
                stacklevel=2,
            )
        weights.report(self.name, counts, inventory, settings)
        vectors = None
        if settings.words.pretrained:
            inventory, vectors = word_vectors.adopt(self.vocab, inventory, counts, settings.words)
        self.trainable = weights.random_model(
            settings, inventory, self._tok2vec, list(sample), vectors
        )

    def add_label(self, label: str) -> int:
        inventory = self._loaded_inventory()
        added = weights.with_relations(Inventory(), self._added_labels)
        # Kept even if there are weights, as `initialize` starts afresh.
        if weights.with_relations(added, [label]) != added:
            self._added_labels.append(label)
        old = inventory or added
        if (new := weights.with_relations(old, [label])) == old:
            return 0
        if inventory is not None:
            self.trainable = self.trainable.grown(new)
        return 1

    def extend(self, get_examples: GetExamples) -> None:
        """Make room for the examples' new labels, tags and words, keeping what is learned."""
        self.extend_from_counts(pack(get_examples()).counts())

    def extend_from_counts(self, counts: CorpusCounts) -> None:
        old = self.trainable.inventory
        lifts = any(sought for _, sought in old.labels)
        if not (old.entity_types or self._learns_entities()):
            counts.entities.clear()
        self.trainable = self.trainable.grown(counts.extend(old, pseudo_projective=lifts))

    def _learns_entities(self) -> bool:
        """Unless they are switched off, or another component finds them."""
        chosen = (
            self._wants_entities,
            self.set_ents,
            "doc.ents" not in self.host.left_to_others(self),
        )
        return next(one for one in chosen if one is not None) and self.settings.predicts_tags

    def _add_entity_types(self, examples: list[Example]) -> None:
        old = self.trainable.inventory
        types = {span.label_ for example in examples for span in example.reference.ents}
        if new := sorted(types - set(old.entity_types)):
            inventory = replace(old, entity_types=(*old.entity_types, *new))
            self.trainable = entity_units.widened(self.trainable.grown(inventory))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "FastDependencyParser.update")
        if self._learns_entities():
            self._add_entity_types(examples)
        if (gold := gold_batch(examples, self.trainer)) is not None:
            self._doc_parser = None
            losses[self.name] += self.trainer.learn(gold, drop)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)
        self._doc_parser = None

    def use_params(self, params: dict) -> Iterator[None]:
        # A bare generator, because `Language.use_params` drives it with `next`.
        try:
            with self.model.use_params(params):
                self._doc_parser = None
                yield
        finally:
            self._doc_parser = None
