"""From text, or from given words, to annotations."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Protocol

import numpy

from ..annotations import Annotations, Document, Texts, Utf8, encoded
from ..formats.paragraphs import pieces
from .blocks import TextParser
from .core import Options, ParserCore, checked_beam
from .text.lexicon import features_of
from .text.normalizer import without_wraps
from .text.tokenizer.model import Tokenizer
from .text.tokenizer.tokens import AnyTokenizer
from .text.words import Words

# The input formats whose documents are single sentences.
SENTENCE_LAYOUTS = ("sentences", "tokens")
# Whose tokens to parse: the model's own, or those of spaCy's rules.
TOKENIZERS = ("model", "spacy")
# spaCy's limit on a text, in characters. Longer ones are parsed in pieces.
MAX_LENGTH = 1_000_000


class Annotator(Protocol):
    """A model as the commands and `Parser` see it. Threads may share one."""

    max_length: int
    n_threads: int

    def parse_text(self, documents: Sequence[Document], layout: str) -> Annotations:
        """`layout` is an input format: in some, sentences or words are given."""

    def parse_words(self, given: Annotations) -> Annotations:
        """Keeps the words, of which each document is one sentence."""


class CoreAnnotator:
    """For a fast_dep model that reads nothing but words. It makes no Docs.

    `tokenizer` may be a function that makes one, which is called only when there is text to split.
    The `omitted` columns are left out. `lang` is only passed on to the annotations.
    """

    max_length = MAX_LENGTH

    def __init__(
        self,
        core: ParserCore,
        tokenizer: AnyTokenizer | Callable[[], AnyTokenizer],
        n_threads: int,
        omitted: Collection[str] = (),
        beam: int = 1,
        lang: str | None = None,
        probabilities: bool = False,
    ) -> None:
        self.lang, self.probabilities = lang, probabilities
        self.core, self._given_tokenizer = core, tokenizer
        self.n_threads, self.omitted, self.beam = n_threads, omitted, checked_beam(beam)
        names = [name for name in core.word_columns if name not in omitted]
        if probabilities:
            names.append("probabilities")
        self._options, self._of_words = Options(names, n_threads, beam), TextParser(core, None)

    def __reduce__(self) -> tuple:
        options = self.n_threads, self.omitted, self.beam, self.lang, self.probabilities
        return CoreAnnotator, (self.core, self._given_tokenizer, *options)

    @cached_property
    def _of_text(self) -> TextParser:
        given = self._given_tokenizer
        return TextParser(self.core, given() if callable(given) else given)

    @property
    def tokenizer(self) -> AnyTokenizer | None:
        return self._of_text.tokenizer

    def parse_text(self, documents: Sequence[Document], layout: str) -> Annotations:
        parser = self._of_words if layout == "tokens" else self._of_text
        is_unspaced = isinstance(parser.tokenizer, Tokenizer) and parser.tokenizer.matches_words
        if layout == "paragraphs" and is_unspaced:
            documents = [one._replace(text=without_wraps(one.text)) for one in documents]
        if isinstance(documents, Texts):
            data, ends = documents.data, documents.ends
        else:
            data, own_ends = encoded([document.text for document in documents])
            ends = numpy.array(own_ends, "int32")
        piece_ends = _piece_ends(data, ends, self.max_length)
        parsed = parser.parse(data, piece_ends, layout not in SENTENCE_LAYOUTS, self._options)
        assert parsed.surface
        if piece_ends is not ends:
            lasts = piece_ends.searchsorted(ends, "right").tolist()
            parsed.bounds = [0, *(parsed.bounds[last] for last in lasts)]
            parsed.surface = parsed.surface._replace(ends=ends.tolist())
        if layout == "paragraphs" and b"\n" in (data := bytes(data)):
            documents, data = [one.in_one_line() for one in documents], data.replace(b"\n", b" ")
        parsed.surface = parsed.surface._replace(documents=documents, data=data)
        return self._finished(parsed)

    def parse_words(self, given: Annotations) -> Annotations:
        assert given.surface
        parsed = self.parse_spans(given.surface.data, given.surface.spans, given.starts)
        return replace(parsed, bounds=given.bounds, surface=given.surface)

    def parse_spans(
        self, data: Utf8, spans: numpy.ndarray, starts: numpy.ndarray, analyzes: bool = True
    ) -> Annotations:
        """Words that lie anywhere in `data`, with their sentence starts, as one document."""
        types = self._of_words.lexicons.current().of_spans(data, spans)
        words = Words(features_of(types), numpy.zeros(len(spans), "uint8"), starts)
        options = self._options if analyzes else self._options._replace(names=())
        return self._finished(self.core.parse(words, [0, len(spans)], types, options))

    def _finished(self, parsed: Annotations) -> Annotations:
        parsed.lang = self.lang
        for name in self.omitted:
            parsed.columns.pop(name, None)
        return parsed


def _piece_ends(data: Utf8, ends: numpy.ndarray, limit: int) -> numpy.ndarray:
    """Of the texts, and of the pieces of those that have more than `limit` characters."""
    if len(data) <= limit:
        return ends
    cuts: list[int] = []
    for number in numpy.flatnonzero(numpy.diff(ends, prepend=0) > limit).tolist():
        start = int(ends[number - 1]) if number else 0
        own = pieces(str(data[start : ends[number]], "utf-8"), limit)
        cuts += list(accumulate((len(piece.encode()) for piece in own), initial=start))[1:-1]
    return numpy.sort(numpy.append(ends, cuts)).astype("int32") if cuts else ends
