"""The one training step, which `spacy train`, `train` and `distill` all take."""

import numpy
from thinc.api import set_dropout_rate

from ..model.arrays import on_device
from ..model.loss import joint_loss
from ..runtime.text.vocabulary import speller_of
from ..storage.entities import OUTSIDE, class_names
from . import entity_units
from .batches import BatchMaker
from .corpus import EncodedCorpus, GoldBatch, PackedCorpus
from .counts import CorpusCounts
from .oracles import DynamicOracle, StaticOracle
from .weights import TrainableModel


class Trainer:
    def __init__(self, trainable: TrainableModel) -> None:
        self.model, self.inventory = trainable.model, trainable.inventory
        self.settings = trainable.settings
        self.make_batch = BatchMaker(self.inventory, self.settings)
        self.oracle: StaticOracle | DynamicOracle = StaticOracle()
        self._speller, self._dropout = speller_of(self.inventory), -1.0
        self._masks: dict = {}

    def encode(self, corpus: PackedCorpus, used: CorpusCounts | None = None) -> EncodedCorpus:
        """A label or tag that the model lacks is an error, unless it is missing from `used` too."""
        classes, labels = self.make_batch.classes, corpus.numberings["labels"]
        label_rows = [
            0 if used and one not in used.labels else classes.label_row(one) for one in labels
        ]
        targets = {}
        if self.settings.predicts_tags:
            masks = [
                classes.tag_mask(("", "") if used and tag not in used.tags else tag, case)
                for tag, case in corpus.numberings["tags"]
            ]
            targets["tags"] = numpy.array(masks)
        if names := class_names(self.inventory.entity_types):
            targets["entities"] = _entity_masks(list(corpus.numberings["entities"]), names)
        features = corpus.features(self._speller)
        return EncodedCorpus(corpus, features, numpy.array(label_rows, "int32"), targets)

    def learn(self, gold: GoldBatch, dropout: float) -> float:
        """Add the batch's gradient to the model's, and return the loss a word.

        A batch that has only entities changes nothing but them.
        """
        batch, xp = self.make_batch(gold, self.oracle), self.model.ops.xp
        taught = {name for name, mask in batch.targets.items() if mask.any()}
        # Other components may be waiting for a listener's backward pass.
        if not taught and self.settings.encoder.kind != "tok2vec":
            return 0.0
        inputs, targets, legal = on_device(xp, batch)
        if dropout != self._dropout:
            set_dropout_rate(self.model, dropout)
            self._dropout = dropout
        scores, backprop = self.model.begin_update(inputs)
        smoothing = self.settings.classifier.smoothing
        loss, d_scores = joint_loss(xp, scores, targets, legal, len(inputs.words), smoothing)
        backprop(d_scores)
        if taught - {"starts"} == {"entities"}:
            self._masks = self._masks or entity_units.entity_masks(self.model)
            entity_units.keep_gradients(self.model, self._masks)
        else:
            self._masks = {}
        return loss


def _entity_masks(given: list[tuple[str | None, int]], names: list[str]) -> numpy.ndarray:
    """A type that the model lacks may be meant for another component, so it teaches nothing.

    Where a source marks no entity, there may yet be one of a type that only other sources mark.
    """
    marked = {(name[2:], source) for name, source in given if name and name != OUTSIDE}
    types = {name for name, _ in marked}

    def allows(answer: str | None, source: int, name: str) -> bool:
        is_unmarked = name[2:] in types and (name[2:], source) not in marked
        return answer == name or (answer == OUTSIDE and is_unmarked)

    return numpy.array([[allows(*one, name) for name in names] for one in given])
