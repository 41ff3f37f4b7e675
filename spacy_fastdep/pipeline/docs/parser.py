"""The parser core with Docs at both ends."""

from typing import Any

import numpy
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Model

from ...annotations import Annotations
from ...formats.noun_chunks import is_universal
from ...runtime.blocks import TextParser
from ...runtime.core import Options, ParserCore
from ...runtime.text.lexicon import Lexicons
from ...runtime.text.tokenizer.model import Tokenizer
from ...storage.model_files import SavedModel
from ...storage.parts import TOKENIZER
from .. import noun_chunks
from ..devices import gpu_id_of, moved
from . import multiword, other_tokens, probabilities
from .reader import DocWords, read_docs, read_tags
from .writer import DocWriter


class DocParser:
    """For one state of the weights. `model` gives the device, and the tok2vec if there is one."""

    def __init__(self, saved: SavedModel, model: Model) -> None:
        self.core, self.model = ParserCore(saved, gpu_id_of(model.ops)), model
        inventory, self.tag_source = self.core.inventory, saved.settings.tags.source
        self.tag_rows = None
        if saved.settings.reads_doc_tags:
            rows = inventory.outside_tag_rows(self.tag_source)
            key = POS_IDS.get if self.tag_source == "upos" else get_string_id
            self.tag_rows = {int(key(tag)): row for tag, row in rows.items()}
        self._lexicons, tokenizer = Lexicons(self.core.speller), saved.parts.get(TOKENIZER)
        self._unwraps = tokenizer is not None and tokenizer.meta.get("matches_words") is True
        self._text_parser: TextParser | None = None
        self.writer = DocWriter(self.core.lowers_arcs)
        self._crossing_writer = DocWriter(arcs_cross=True)
        self.is_universal = is_universal(inventory.relations)

    def read(self, docs: list[Doc]) -> DocWords:
        lexicon = self._lexicons.current()
        read = read_docs(docs, lexicon, self._unwraps)
        if self.tag_rows is not None:
            tags = read_tags(docs, read, self.tag_source, self.tag_rows)
            read = read._replace(words=read.words._replace(tags=tags))
        by_word = multiword.expanded(docs, read)
        if not self.model.has_ref("tok2vec") or not len(read.positions):
            return by_word
        if by_word is read or self._listens:
            vectors = self._vectors(docs, by_word)
        else:
            # It was trained on "de le", and has never seen "du".
            docs = list(map(multiword.doc_of_words, docs))
            vectors = self._vectors(docs, read_docs(docs, lexicon, self._unwraps))
        return by_word._replace(words=by_word.words._replace(vectors=vectors))

    @property
    def _listens(self) -> bool:
        """Whether the vectors come from another component, which has read the Docs as they are."""
        return any("listener" in node.name.lower() for node in self.model.get_ref("tok2vec").walk())

    def predict(self, docs: list[Doc], options: Options) -> Annotations:
        read = self.read(docs)
        parsed = self.core.parse(read.words, read.bounds, read.types, options)
        parsed.positions = read.positions
        return parsed

    def predict_own_words(self, docs: list[Doc], options: Options) -> Annotations:
        """For Docs whose tokens may not be the words that the model knows."""
        return other_tokens.parse(docs, self.core, self._lexicons.current(), options)

    def predict_text(
        self, data: bytes, ends: numpy.ndarray, tokenizer: Tokenizer, options: Options
    ) -> Annotations:
        if (parser := self._text_parser) is None or parser.tokenizer is not tokenizer:
            parser = self._text_parser = TextParser(self.core, tokenizer)
        return parser.parse(data, ends, True, options)

    def write(self, docs: list[Doc], parsed: Annotations, overwrites: dict[str, bool]) -> None:
        """Sets the trees and the columns in `overwrites`, which says whether each replaces."""
        if parsed.shared_forms is not None:
            other_tokens.list_words(docs, parsed)
        by_token = multiword.collapsed(docs, parsed)
        # Joining words can make arcs cross.
        are_tokens = by_token is parsed and parsed.shared_forms is None
        writer = self.writer if are_tokens else self._crossing_writer
        writer.write(docs, by_token, overwrites)
        probabilities.write(docs, by_token)
        if self.is_universal:
            noun_chunks.follow_vocab(docs)

    def _vectors(self, docs: list[Doc], read: DocWords) -> Any:
        by_doc = self.model.get_ref("tok2vec").predict(docs)
        firsts = numpy.cumsum([0, *map(len, by_doc[:-1])])
        tokens = read.positions + firsts.repeat(numpy.diff(read.bounds))
        ops = self.model.ops
        by_token = ops.xp.concatenate([moved(ops, vectors) for vectors in by_doc if len(vectors)])
        return by_token[ops.xp.asarray(tokens)]
