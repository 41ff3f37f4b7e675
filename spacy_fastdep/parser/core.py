"""Words in, annotations out. Every way of parsing with a fast_dep model comes through here."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TypeVar

import numpy

from ..annotations import ROOT, Annotations, Column
from ..engine.arrays import MAX_BEAM
from ..engine.tables import build_tables
from ..errors import UserError
from ..morphology.analyzer import Analyzer, HashedForms, TextForms
from ..morphology.model import Morphology
from ..text.tokenizer.model import Tokenizer
from ..text.words import Words
from ..transitions.projectivity import lower
from . import repairs
from .devices import engine_for
from .entities import SpanDecoder
from .parts import MORPHOLOGY, REPAIRS, TOKENIZER
from .storage import SavedModel
from .weights import export

_Read = TypeVar("_Read")


def checked_beam(beam: object) -> int:
    if type(beam) is not int or not 1 <= beam <= MAX_BEAM:
        raise UserError(f"the beam must be a whole number from 1 to {MAX_BEAM}, not {beam!r}")
    return beam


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
        self.tags = tags if self.settings.predicts_tags else (("", ""),)
        self.relations = self.columns["deprels"][1]
        self.repairs = self._part(REPAIRS, repairs.from_saved)
        self._mender = self.repairs and repairs.Mender(self.repairs, self.tags, self.relations)
        types = self.inventory.entity_types
        self.entity_spans = SpanDecoder(types) if types else None
        self.morphology, self.analyzer = self._part(MORPHOLOGY, Morphology.from_saved), None
        if self.morphology and self.settings.predicts_tags:
            self.analyzer = Analyzer(self.morphology, self.inventory.cased_tags, self.relations)

    def __reduce__(self) -> tuple:
        return ParserCore, (self.saved, self.gpu_id)

    @cached_property
    def tokenizer(self) -> Tokenizer | None:
        return self._part(TOKENIZER, Tokenizer.from_saved)

    def _part(self, name: str, read: Callable[..., _Read]) -> _Read | None:
        """None for a model that was saved without it."""
        if name not in self.saved.parts:
            return None
        try:
            return read(*self.saved.parts[name])
        except ValueError as error:
            raise self.saved.damaged(f"{name}.json and .npz", error) from None

    @property
    def word_columns(self) -> Sequence[str]:
        """Those of "lemmas" and "feats" that `analyze` can give."""
        return self.analyzer.gives if self.analyzer else ()

    def analyze(
        self, parsed: Annotations, words: TextForms | HashedForms, names: Collection[str]
    ) -> None:
        """Adds the named `word_columns` to what `parse` gave for these words."""
        if names and self.analyzer:
            found = self.analyzer.analyze(words, parsed)
            parsed.columns |= {name: found[name] for name in found if name in names}

    def parse(
        self,
        words: Words,
        bounds: list[int],
        n_threads: int = 1,
        with_probabilities: bool = False,
        beam: int = 1,
        with_entities: bool = False,
    ) -> Annotations:
        """Document i has the words bounds[i]:bounds[i + 1]."""
        outputs = self.engine.parse(words, n_threads, with_probabilities, beam, with_entities)
        return self.annotations(outputs, bounds)

    def annotations(self, outputs: dict[str, numpy.ndarray], bounds: list[int]) -> Annotations:
        if self.lowers_arcs:
            lower(outputs["heads"], outputs["labels"], self._relation_of, self._sought_by)
        if self._mender:
            self._mender.mend(outputs)
        columns = {
            name: Column(outputs[output].astype("int32"), values)
            for name, (output, values) in self.columns.items()
        }
        starts, heads = outputs["starts"], outputs["heads"]
        if self.entity_spans and "entities" in outputs:
            codes = self.entity_spans.decode(outputs["entities"], starts)
            columns["entities"] = Column(codes, self.entity_spans.tags)
        return Annotations(bounds, starts, heads, columns, outputs.get("probabilities"))
