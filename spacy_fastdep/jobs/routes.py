"""Two ways from text to its parse, which give the same: through Docs, and round them."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice

import numpy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..annotations import Document, Parsed, encoded, from_sentences
from ..engine.arrays import Parses, Words
from ..formats.conllu.rows import Rows
from ..formats.conllu.sentence import Sentence
from ..formats.paragraphs import pieces
from ..pipeline.docs.conllu import sentences_of
from ..pipeline.loading import fast_parsers
from ..pipeline.spacy_tokens.chunk_rules import ChunkRules
from ..text.word_finder import WordFinder

# In characters. This bounds the memory that a very long document needs for its features.
_BATCH_SIZE = 2_000_000
_DOCS_A_BATCH = 256
# The input formats whose records are single sentences.
_SENTENCE_KINDS = ("sentences", "tokens")


class DocRoute:
    """For any pipeline."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        # Dask's workers have threads, and neither a memory zone nor a cache can be shared.
        self.lock = threading.Lock()

    def parse(self, documents: Sequence[Document], kind: str) -> Parsed:
        with self.lock, self.nlp.memory_zone():
            texts = [list(pieces(document.text, self.nlp.max_length)) for document in documents]
            given = (self._doc(text, kind) for text in chain.from_iterable(texts))
            docs = self.nlp.pipe(given, batch_size=_DOCS_A_BATCH)

            def sentences(n_pieces: int) -> Iterator[Sentence]:
                return chain.from_iterable(map(sentences_of, islice(docs, n_pieces)))

            return from_sentences(documents, map(sentences, map(len, texts)))

    def _doc(self, text: str, kind: str) -> Doc:
        doc = Doc(self.nlp.vocab, text.split()) if kind == "tokens" else self.nlp.make_doc(text)
        for token in doc if kind in _SENTENCE_KINDS else ():
            token.is_sent_start = token.i == 0
        return doc


class ArrayRoute(DocRoute):
    """For a pipeline that is only a fast_dep model, which reads nothing but words."""

    @staticmethod
    def suits(nlp: Language) -> bool:
        parsers = fast_parsers(nlp)
        if len(nlp.pipeline) != 1 or not parsers:
            return False
        settings = parsers[0]._settings
        return not settings.reads_doc_tags and settings.encoder.kind != "tok2vec"

    def __init__(self, nlp: Language) -> None:
        super().__init__(nlp)
        (self.parser,) = fast_parsers(nlp)
        self.runtime, inventory = self.parser._ready_runtime(), self.parser._required_inventory()
        self.rows = inventory.word_rows, inventory.affix_rows
        self.relations = ["root", *(relation for relation, _ in inventory.labels)]
        self.tags = inventory.tags if self.parser._sets_tags else [("", "")] * len(inventory.tags)
        self.splitter = WordFinder(*self.rows, None)

    @cached_property
    def tokenizer(self) -> WordFinder:
        return WordFinder(*self.rows, ChunkRules(self.nlp.tokenizer))  # type: ignore[arg-type]

    def parse(self, documents: Sequence[Document], kind: str) -> Parsed:
        if kind != "tokens" and type(self.nlp.tokenizer) is not Tokenizer:
            return super().parse(documents, kind)
        texts = [list(pieces(document.text, self.nlp.max_length)) for document in documents]
        data, ends = encoded(chain.from_iterable(texts))
        spans, parses, bounds, start = [], [], [0], 0
        for batch in _batches(ends):
            with self.lock:
                found = (self.splitter if kind == "tokens" else self.tokenizer).find(
                    data[start : batch[-1]],
                    [end - start for end in batch],
                    kind not in _SENTENCE_KINDS,
                )
            own = self._parse(found.words)
            parses.append(own._replace(heads=own.heads + bounds[-1])[:4])
            spans.append(found.spans + start)
            bounds += [bounds[-1] + bound for bound in found.bounds[1:]]
            start = batch[-1]
        lasts = list(accumulate(map(len, texts)))
        starts, tags, heads, labels = map(numpy.concatenate, zip(*parses, strict=True))
        return Parsed(
            documents=documents,
            data=data,
            ends=[ends[last - 1] for last in lasts],
            bounds=[0, *(bounds[last] for last in lasts)],
            spans=numpy.concatenate(spans),
            parses=Parses(starts, tags, heads, labels, None),
            relations=self.relations,
            tags=self.tags,
        )

    def parse_rows(self, data: bytes, rows: Rows) -> Parses:
        with self.lock:
            features = self.splitter.spellings(data, rows.spans)
        return self._parse(Words(features, numpy.zeros(len(features), "uint8"), rows.starts))

    def _parse(self, words: Words) -> Parses:
        return self.runtime.parse(words, self.parser.n_threads, with_probabilities=False)


def _batches(ends: list[int]) -> Iterator[list[int]]:
    """At least one, even of no text."""
    batch: list[int] = []
    start = 0
    for end in ends or [0]:
        if batch and end - start > _BATCH_SIZE:
            yield batch
            batch, start = [], batch[-1]
        batch.append(end)
    yield batch
