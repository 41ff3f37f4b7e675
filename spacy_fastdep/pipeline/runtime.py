"""Everything that parsing needs, built from one state of the weights."""

from typing import Any, NamedTuple

import numpy
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Model

from ..engine.arrays import Parses, Words
from ..engine.tables import build_tables
from ..parser.inventory import Inventory
from ..parser.weights import export
from ..transitions.projectivity import lower
from .devices import engine_for, moved
from .docs.reader import DocReader, DocWords, read_tags
from .docs.writer import DocWriter
from .noun_chunks import is_universal


class Predictions(NamedTuple):
    read: DocWords
    parses: Parses


class Runtime:
    def __init__(self, model: Model, inventory: Inventory) -> None:
        self.engine = engine_for(model.ops, build_tables(export(model, inventory)))
        self.model, self.tag_source = model, model.attrs["settings"].tags.source
        self.tag_rows = None
        if model.attrs["settings"].reads_doc_tags:
            rows = inventory.outside_tag_rows(self.tag_source)
            key = POS_IDS.get if self.tag_source == "upos" else get_string_id
            self.tag_rows = {int(key(tag)): row for tag, row in rows.items()}
        self.reader = DocReader(inventory.word_rows, inventory.affix_rows)
        self.is_universal = is_universal(inventory.relations)
        ids = {relation: i for i, relation in enumerate(inventory.relations)}
        self.relation_of, self.sought_by = (
            numpy.array([-1, *(ids.get(name, -1) for name in names)], "int32")
            for names in zip(*inventory.labels, strict=True)
        )
        self.lowers_arcs = bool((self.sought_by >= 0).any())
        relations = [relation for relation, _ in inventory.labels]
        self.writer = DocWriter(relations, inventory.tags, self.lowers_arcs)

    def read(self, docs: list[Doc]) -> DocWords:
        read = self.reader.read(docs)
        if self.tag_rows is not None:
            tags = read_tags(docs, read, self.tag_source, self.tag_rows)
            read = read._replace(words=read.words._replace(tags=tags))
        if self.model.has_ref("tok2vec") and len(read.positions):
            read = read._replace(words=read.words._replace(vectors=self._vectors(docs, read)))
        return read

    def predict(self, docs: list[Doc], n_threads: int, with_probabilities: bool) -> Predictions:
        read = self.read(docs)
        return Predictions(read, self.parse(read.words, n_threads, with_probabilities))

    def parse(self, words: Words, n_threads: int, with_probabilities: bool) -> Parses:
        parses = self.engine.parse(words, n_threads, with_probabilities)
        if self.lowers_arcs:
            lower(parses.heads, parses.labels, self.relation_of, self.sought_by)
        return parses

    def _vectors(self, docs: list[Doc], read: DocWords) -> Any:
        by_doc = self.model.get_ref("tok2vec").predict(docs)
        firsts = numpy.cumsum([0, *map(len, by_doc[:-1])])
        tokens = read.positions + firsts.repeat(numpy.diff(read.bounds))
        ops = self.model.ops
        by_token = ops.xp.concatenate([moved(ops, vectors) for vectors in by_doc if len(vectors)])
        return by_token[ops.xp.asarray(tokens)]
