"""`nlp.pipe` for the pipelines that `load` opens: text goes straight to the native pass."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations import Column, encoded
from .component import FastDependencyParser
from .tokenizer import DocTokenizer

# In characters. Places in the text are held in 32 bits.
_MAX_BATCH = 1 << 28


class OnePass:
    """Stands in for `Language.pipe`, and gives the same Docs.

    That method would make each Doc, and the parser would then read it back.
    """

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp

    def __call__(
        self,
        texts: Iterable,
        *,
        as_tuples: bool = False,
        batch_size: int | None = None,
        disable: Iterable[str] = (),
        component_cfg: dict[str, dict[str, Any]] | None = None,
        n_process: int = 1,
    ) -> Iterator:
        nlp = self.nlp
        parser = None if as_tuples or n_process != 1 else _first_parser(nlp, disable)
        if parser is not None and parser.name not in (component_cfg or ()):
            size = nlp.batch_size if batch_size is None else batch_size
            texts = _docs(nlp, parser, texts, size)
            disable = [parser.name, *(name for name in nlp.pipe_names if name in disable)]
        options: dict[str, Any] = {"as_tuples": as_tuples, "batch_size": batch_size}
        options |= {"disable": disable, "component_cfg": component_cfg, "n_process": n_process}
        yield from type(nlp).pipe(nlp, texts, **options)


def _first_parser(nlp: Language, disable: Iterable[str]) -> FastDependencyParser | None:
    """None unless it reads our tokenizer's Docs just as they are made."""
    if type(nlp.tokenizer) is not DocTokenizer or "make_doc" in vars(nlp):
        return None
    if type(nlp).make_doc is not Language.make_doc:
        return None
    name, first = next((pair for pair in nlp.pipeline if pair[0] not in disable), ("", None))
    if type(first) is not FastDependencyParser or first.name != name:
        return None
    return first if first.settings.reads_only_words else None


def _docs(nlp: Language, parser: FastDependencyParser, texts: Iterable, size: int) -> Iterator[Doc]:
    for batch in minibatch(texts, size):
        try:
            docs: Iterable[Doc] = _parsed(nlp, parser, batch)
        except Exception:
            docs = ()
        # Taken the long way, the same error comes from the same place, and meets its handler.
        yield from docs or parser.pipe(map(nlp._ensure_doc, batch), batch_size=size)


def _parsed(nlp: Language, parser: FastDependencyParser, texts: list) -> list[Doc]:
    """Nothing unless all are texts that the pipeline accepts."""
    if not all(type(text) is str and len(text) <= nlp.max_length for text in texts):
        return []
    if sum(map(len, texts)) > _MAX_BATCH:
        return []
    tokenizer: Any = nlp.tokenizer
    data, ends = encoded(texts)
    parsed = parser.predict_text(data, numpy.array(ends, "int32"), tokenizer.saved.tokenizer)
    assert parsed.surface
    spans, token_starts, forms = parsed.surface[3:]
    parsed.positions, docs = numpy.empty(parsed.n_words, "int32"), []
    values = list(forms.values) if forms else []
    for text, place, bounds in zip(
        texts, pairwise([0, *ends]), pairwise(parsed.bounds), strict=True
    ):
        own = slice(*bounds)
        words = spans[own], token_starts[own], forms and Column(forms.codes[own], values)
        docs.append(tokenizer.doc_of(text, (data, *place), *words, parsed.positions[own]))
    parser.set_annotations(docs, parsed)
    return docs
