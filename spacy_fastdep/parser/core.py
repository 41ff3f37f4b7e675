"""Words in, annotations out. Every way of parsing with a fast_dep model comes through here."""

from functools import cached_property

import numpy

from ..annotations import ROOT, Annotations, Column
from ..engine.tables import build_tables
from ..text.tokenizer.model import Tokenizer
from ..text.words import Words
from ..transitions.projectivity import lower
from .devices import engine_for
from .parts import TOKENIZER
from .storage import SavedModel
from .weights import export


class ParserCore:
    """One state of a model's weights, ready to parse. Any number of threads may share it."""

    def __init__(self, saved: SavedModel, gpu_id: int = -1) -> None:
        assert saved.inventory
        self.saved, self.gpu_id = saved, gpu_id
        self.settings, self.inventory = saved.settings, saved.inventory
        self.engine = engine_for(build_tables(export(saved)), gpu_id)
        labels, tags = self.inventory.labels, self.inventory.tags
        # For each column, the engine's output that it is read from, and each class's string.
        self.columns = {"deprels": ("labels", (ROOT, *(relation for relation, _ in labels)))}
        if self.settings.predicts_tags:
            upos, xpos = zip(*tags, strict=True)
            self.columns |= {"upos": ("tags", upos), "xpos": ("tags", xpos)}
        ids = {relation: i for i, relation in enumerate(self.inventory.relations)}
        self._relation_of, self._sought_by = (
            numpy.array([-1, *(ids.get(name, -1) for name in names)], "int32")
            for names in zip(*labels, strict=True)
        )
        self.lowers_arcs = bool((self._sought_by >= 0).any())

    def __reduce__(self) -> tuple:
        return ParserCore, (self.saved, self.gpu_id)

    @cached_property
    def tokenizer(self) -> Tokenizer | None:
        """None for a model that was saved without one."""
        if TOKENIZER not in self.saved.parts:
            return None
        try:
            return Tokenizer.from_saved(*self.saved.parts[TOKENIZER])
        except ValueError as error:
            raise self.saved.damaged(f"{TOKENIZER}.json and .npz", error) from None

    def parse(
        self, words: Words, bounds: list[int], n_threads: int = 1, with_probabilities: bool = False
    ) -> Annotations:
        """Document i has the words bounds[i]:bounds[i + 1]."""
        return self.annotations(self.engine.parse(words, n_threads, with_probabilities), bounds)

    def annotations(self, outputs: dict[str, numpy.ndarray], bounds: list[int]) -> Annotations:
        if self.lowers_arcs:
            lower(outputs["heads"], outputs["labels"], self._relation_of, self._sought_by)
        columns = {
            name: Column(outputs[output].astype("int32"), values)
            for name, (output, values) in self.columns.items()
        }
        starts, heads = outputs["starts"], outputs["heads"]
        return Annotations(bounds, starts, heads, columns, outputs.get("probabilities"))
