"""From text, or from given words, to annotations."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain
from typing import Protocol

import numpy

from ..annotations import Annotations, Document, Surface, encoded
from ..engine.arrays import Outputs
from ..formats.paragraphs import pieces
from ..morphology.analyzer import TextForms
from ..text.tokenizer.native import split_at_spaces
from ..text.tokenizer.tokens import Splitter, Tokens, concatenated
from ..text.word_finder import WordFinder
from ..text.words import Words
from .core import ParserCore, checked_beam

# The input formats whose documents are single sentences.
SENTENCE_LAYOUTS = ("sentences", "tokens")
# Whose tokens to parse: the model's own, or those of spaCy's rules.
TOKENIZERS = ("model", "spacy")
# spaCy's limit on a text, in characters. Longer ones are parsed in pieces.
MAX_LENGTH = 1_000_000
# In bytes. This bounds the memory that the words' features need.
_BATCH_SIZE = 2_000_000


class Annotator(Protocol):
    """A model as the commands and `Parser` see it. Threads may share one."""

    max_length: int

    def parse_text(self, documents: Sequence[Document], layout: str) -> Annotations:
        """`layout` is an input format: in some, sentences or words are given."""

    def parse_words(self, given: Annotations) -> Annotations:
        """Keeps the words, of which each document is one sentence."""


class CoreAnnotator:
    """For a fast_dep model that reads nothing but words. It makes no Docs.

    `tokenizer` may be a function that makes one, which is called only when there is text to split.
    The `omitted` columns are left out.
    """

    max_length = MAX_LENGTH

    def __init__(
        self,
        core: ParserCore,
        tokenizer: Splitter | Callable[[], Splitter],
        n_threads: int,
        omitted: Collection[str] = (),
        beam: int = 1,
    ) -> None:
        self.core, self._given_tokenizer = core, tokenizer
        self.n_threads, self.omitted, self.beam = n_threads, omitted, checked_beam(beam)
        self._word_columns = [name for name in core.word_columns if name not in omitted]
        self._finds_entities = core.entity_spans is not None and "entities" not in omitted
        self._finder = WordFinder(core.inventory.word_rows, core.inventory.affix_rows)
        # It guards the finder's cache.
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple:
        options = self.n_threads, self.omitted, self.beam
        return CoreAnnotator, (self.core, self._given_tokenizer, *options)

    @cached_property
    def tokenizer(self) -> Splitter:
        given = self._given_tokenizer
        return given() if callable(given) else given

    def parse_text(self, documents: Sequence[Document], layout: str) -> Annotations:
        texts = [list(pieces(document.text, self.max_length)) for document in documents]
        data, ends = encoded(chain.from_iterable(texts))
        found, parts, n_words = list[Tokens](), list[Outputs](), 0
        batches = list(_batches(ends))
        offsets = [0, *(batch[-1] for batch in batches[:-1])]

        def read(number: int) -> tuple[Tokens, Words]:
            start, batch = offsets[number], batches[number]
            own = data[start : batch[-1]]
            tokens = self._split(own, [end - start for end in batch], layout)
            with self._lock:
                return tokens, self._finder.words(own, tokens, layout not in SENTENCE_LAYOUTS)

        # On the CPU, the threads are busy parsing.
        n_readers = self.n_threads * (self.core.gpu_id >= 0)
        for tokens, words in _read_ahead(read, len(batches), n_readers):
            found.append(tokens)
            parts.append(self._decide(words, self._finds_entities))
            parts[-1]["heads"] += n_words
            n_words += len(words.starts)
        spans, token_starts, bounds, forms = concatenated(found, offsets)
        lasts = list(accumulate(map(len, texts)))
        outputs = {name: numpy.concatenate([part[name] for part in parts]) for name in parts[0]}
        bounds = [0, *(bounds[last] for last in lasts)]
        parsed = self._annotations(outputs, bounds, TextForms(data, spans, forms))
        ends = [ends[last - 1] for last in lasts]
        if layout == "paragraphs" and b"\n" in data:
            documents, data = [one.in_one_line() for one in documents], data.replace(b"\n", b" ")
        parsed.surface = Surface(documents, data, ends, spans, token_starts, forms)
        return parsed

    def _split(self, data: bytes, ends: list[int], layout: str) -> Tokens:
        if layout == "tokens":
            return Tokens(*split_at_spaces(data, ends))
        return self.tokenizer.split(data, ends)

    def parse_words(self, given: Annotations) -> Annotations:
        assert given.surface
        parsed = self.parse_spans(given.surface.data, given.surface.spans, given.starts)
        return replace(parsed, bounds=given.bounds, surface=given.surface)

    def parse_spans(
        self, data: bytes, spans: numpy.ndarray, starts: numpy.ndarray, analyzes: bool = True
    ) -> Annotations:
        """Words that lie anywhere in `data`, with their sentence starts, as one document."""
        with self._lock:
            features = self._finder.spellings(data, spans)
        words = Words(features, numpy.zeros(len(features), "uint8"), starts)
        outputs = self._decide(words, self._finds_entities and analyzes)
        forms = TextForms(data, spans) if analyzes else None
        return self._annotations(outputs, [0, len(spans)], forms)

    def _decide(self, words: Words, with_entities: bool) -> Outputs:
        return self.core.engine.parse(words, self.n_threads, False, self.beam, with_entities)

    def _annotations(
        self, outputs: Outputs, bounds: list[int], forms: TextForms | None
    ) -> Annotations:
        parsed = self.core.annotations(outputs, bounds)
        if forms:
            self.core.analyze(parsed, forms, self._word_columns)
        for name in self.omitted:
            parsed.columns.pop(name, None)
        return parsed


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


def _read_ahead(
    read: Callable[[int], tuple[Tokens, Words]], n_batches: int, n_threads: int
) -> Iterator[tuple[Tokens, Words]]:
    """The batches in order. While one is in use, each thread reads one of the next."""
    if not n_threads or n_batches == 1:
        yield from map(read, range(n_batches))
        return
    with ThreadPoolExecutor(n_threads) as threads:
        waiting: deque[Future] = deque()
        for number in range(n_batches):
            waiting.append(threads.submit(read, number))
            if len(waiting) > n_threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
