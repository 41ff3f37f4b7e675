"""Everything that parsing needs, built from one state of the weights."""

from typing import NamedTuple

import numpy
from spacy.tokens import Doc
from thinc.api import Model

from ..engine.arrays import Parses
from ..engine.cpu.runner import CpuEngine
from ..engine.tables import build_tables
from ..transitions.projectivity import lower
from .doc_reader import DocReader, DocWords
from .doc_writer import DocWriter
from .export import export
from .inventory import Inventory
from .noun_chunks import is_universal


class Predictions(NamedTuple):
    read: DocWords
    parses: Parses


class Runtime:
    def __init__(self, model: Model, inventory: Inventory) -> None:
        self.engine = CpuEngine(build_tables(export(model, inventory)))
        self.reader = DocReader(inventory.word_rows, inventory.affix_rows)
        self.writer = DocWriter([relation for relation, _ in inventory.labels], inventory.tags)
        self.is_universal = is_universal(inventory.relations)
        ids = {relation: i for i, relation in enumerate(inventory.relations)}
        self.relation_of, self.sought_by = (
            numpy.array([-1, *(ids.get(name, -1) for name in names)], "int32")
            for names in zip(*inventory.labels, strict=True)
        )
        self.lowers_arcs = bool((self.sought_by >= 0).any())

    def predict(self, docs: list[Doc], n_threads: int, with_probabilities: bool) -> Predictions:
        read = self.reader.read(docs)
        parses = self.engine.parse(read.words, n_threads, with_probabilities)
        if self.lowers_arcs:
            lower(parses.heads, parses.labels, self.relation_of, self.sought_by)
        return Predictions(read, parses)
