"""Noun chunks on Universal Dependencies trees, which spaCy's rules read poorly or not at all."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.attrs import DEP, HEAD, IS_SPACE, MORPH, POS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..formats.noun_chunks import OTHER_SCHEMES, Tree, find

Chunks = Iterator[tuple[int, int, int]]


class UniversalChunker:
    """Takes the place of a Vocab's rule, and hands Docs with other labels back to it."""

    def __init__(self, replaced: Callable[[Doc | Span], Chunks] | None) -> None:
        self.replaced = replaced

    def __call__(self, doclike: Doc | Span) -> Chunks:
        doc = doclike.doc
        if len(doc) and not doc.has_annotation("DEP"):
            raise ValueError("[E029] noun_chunks needs a parsed Doc")
        deps = _strings(doc, DEP)
        if self.replaced and not OTHER_SCHEMES.isdisjoint(deps):
            yield from self.replaced(doclike)
            return
        offsets = doc.to_array(HEAD).view("int64").tolist()
        edges, is_space = [token.left_edge.i for token in doc], doc.to_array(IS_SPACE).tolist()
        tree = Tree(offsets, deps, _strings(doc, POS), _strings(doc, MORPH), edges, is_space)
        chunks = find(tree, doc.lang_)
        first, last = (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doc))
        label = doc.vocab.strings.add("NP")
        yield from ((start, end, label) for start, end in chunks if first <= start and end <= last)


def _strings(doc: Doc, attribute: int) -> list[str]:
    keys = doc.to_array(attribute).tolist()
    strings = {key: doc.vocab.strings[key] for key in set(keys)}
    return [strings[key] for key in keys]


def follow_labels(vocab: Vocab, universal: bool) -> None:
    """Give `vocab` the rule for a model's label scheme. A user's own rule stays."""
    rule: Any = vocab.get_noun_chunks
    if isinstance(rule, UniversalChunker):
        if not universal:
            vocab.get_noun_chunks = rule.replaced  # type: ignore[assignment]
    elif universal and (rule is None or getattr(rule, "__module__", "").startswith("spacy.lang.")):
        vocab.get_noun_chunks = UniversalChunker(rule)  # type: ignore[assignment]


def follow_vocab(docs: Iterable[Doc]) -> None:
    """Bring up to date the Docs that were made before their Vocab had its rule."""
    for doc in docs:
        if doc.noun_chunks_iterator.__class__ is not UniversalChunker:  # type: ignore[attr-defined]
            follow_labels(doc.vocab, True)
            rule = doc.vocab.get_noun_chunks  # type: ignore[attr-defined]
            if doc.noun_chunks_iterator is getattr(rule, "replaced", None):  # type: ignore[attr-defined]
                doc.noun_chunks_iterator = rule  # type: ignore[attr-defined]
