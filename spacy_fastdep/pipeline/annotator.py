"""Any spaCy pipeline as an `Annotator`."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise

import numpy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..annotations import Annotations, Document
from ..errors import UserError
from ..formats.paragraphs import pieces
from ..runtime.annotator import SENTENCE_LAYOUTS, Annotator, CoreAnnotator
from ..runtime.text.tokenizer.tokens import AnyTokenizer
from ..storage.folders import omitted_columns
from .devices import on_device
from .docs.conversion import from_docs
from .host import given_words
from .loading import fast_parsers, needs_tags
from .spacy_tokens import SpacySplitter
from .tokenizer import DocTokenizer

_DOCS_A_BATCH = 256


def annotator_for(nlp: Language, gpu_id: int = -1, probabilities: bool = False) -> Annotator:
    """One that makes no Docs, if the pipeline does nothing that needs them."""
    if len(nlp.pipeline) == 1 and type(nlp.tokenizer) in (Tokenizer, DocTokenizer):
        for parser in fast_parsers(nlp):
            if parser.settings.reads_only_words and not parser.finds_own_words:
                rules = _learned(nlp) or partial(SpacySplitter, nlp.tokenizer)
                omitted = omitted_columns(parser.options)
                options = parser.n_threads, omitted, parser.beam, nlp.lang, probabilities
                return CoreAnnotator(parser.core, rules, *options)
    return PipelineAnnotator(nlp, gpu_id, probabilities)


def _reads_line_breaks(nlp: Language) -> bool:
    """To any other parser, a line break is a token that could change the arcs."""
    settings = [parser.settings for parser in fast_parsers(nlp)]
    return any(own.window.line_breaks and own.reads_only_words for own in settings)


def _learned(nlp: Language) -> AnyTokenizer | None:
    return nlp.tokenizer.saved.tokenizer if isinstance(nlp.tokenizer, DocTokenizer) else None


def _join_multiword_tokens(parsed: Annotations, tokenizer: AnyTokenizer) -> None:
    """A Doc doesn't record that "do" and "n't" were one token, so the tokenizer is asked again."""
    assert parsed.surface
    spans, own = (
        parsed.surface.spans,
        tokenizer.split(bytes(parsed.surface.data), parsed.surface.ends),
    )
    is_later = numpy.isin(spans[1:, 0], own.spans[~own.token_starts, 0])
    is_later &= (spans[1:, 0] == spans[:-1, 1]) & (parsed.starts[1:] != 1)
    # The words of "du" have the start of their token, which may touch the one before.
    is_later &= ~numpy.isin(spans[1:, 0], own.spans[own.token_starts, 0])
    parsed.surface.token_starts[1:] &= ~is_later


class PipelineAnnotator:
    def __init__(self, nlp: Language, gpu_id: int = -1, probabilities: bool = False) -> None:
        if probabilities and not fast_parsers(nlp):
            raise UserError("probabilities need a fast_dep component, and this pipeline has none")
        for parser in fast_parsers(nlp) if probabilities else ():
            parser.set_probabilities = True
        self.probabilities = probabilities
        self.nlp, self.gpu_id, self.max_length = nlp, gpu_id, nlp.max_length
        self.n_threads = max((parser.n_threads for parser in fast_parsers(nlp)), default=1)
        # Neither a memory zone nor a tokenizer's cache can be shared by threads.
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return PipelineAnnotator, (self.nlp, self.gpu_id, self.probabilities)

    def parse_text(self, documents: Sequence[Document], layout: str) -> Annotations:
        documents = list(documents)
        written = [one.in_one_line() for one in documents] if layout == "paragraphs" else documents
        read = documents if _reads_line_breaks(self.nlp) else written
        texts = [list(pieces(document.text, self.max_length)) for document in read]
        unparsed = (self._doc(text, layout) for text in chain.from_iterable(texts))
        with self._pipe(unparsed, layout == "tokens") as docs:
            by_document = (islice(docs, len(own)) for own in texts)
            parsed = from_docs(written, by_document, with_probabilities=self.probabilities)
        parsed.lang = self.nlp.lang
        if layout != "tokens" and (tokenizer := _learned(self.nlp)):
            _join_multiword_tokens(parsed, tokenizer)
        return parsed

    def parse_words(self, given: Annotations) -> Annotations:
        assert given.surface
        with self._pipe(self._sentence_docs(given), True) as docs:
            parsed = from_docs(given.surface.documents, zip(docs), True, self.probabilities)
        if parsed.bounds != given.bounds:
            raise UserError("the pipeline merges or splits tokens, so it can't keep given words")
        return replace(parsed, surface=given.surface, lang=self.nlp.lang)

    @contextmanager
    def _pipe(self, docs: Iterable[Doc], are_words: bool) -> Iterator[Iterator[Doc]]:
        settings = given_words(self.nlp) if are_words else None
        with self._lock, on_device(self.gpu_id), self.nlp.memory_zone():
            yield self.nlp.pipe(docs, batch_size=_DOCS_A_BATCH, component_cfg=settings)

    def _doc(self, text: str, layout: str) -> Doc:
        doc = Doc(self.nlp.vocab, text.split()) if layout == "tokens" else self.nlp.make_doc(text)
        for token in doc if layout in SENTENCE_LAYOUTS else ():
            token.is_sent_start = token.i == 0
        return doc

    def _sentence_docs(self, given: Annotations) -> Iterator[Doc]:
        assert given.surface
        data, spans, tags = given.surface.data, given.surface.spans.tolist(), {}
        if needs_tags(self.nlp) and given.columns:
            tags = {"pos": given.columns["upos"].strings(), "tags": given.columns["xpos"].strings()}
        for first, end in pairwise(given.bounds):
            own = spans[first:end]
            yield Doc(
                self.nlp.vocab,
                [str(data[start:stop], "utf-8") for start, stop in own],
                [one[1] < after[0] for one, after in pairwise(own)] + ([True] if own else []),
                sent_starts=[word == first for word in range(first, end)],
                **{name: values[first:end] for name, values in tags.items()},  # type: ignore[arg-type]
            )
