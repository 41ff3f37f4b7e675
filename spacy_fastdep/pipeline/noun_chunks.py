"""Noun chunks on Universal Dependencies trees, which spaCy's rules read poorly or not at all."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from spacy.attrs import DEP, HEAD, POS
from spacy.symbols import NOUN, PRON, PROPN
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

Chunks = Iterator[tuple[int, int, int]]

_NOUNS = NOUN, PROPN, PRON
# Versions 2 and 1.
UD_RELATIONS = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp
    auxpass csubjpass dobj foreign mwe name neg nsubjpass remnant""".split()  # noqa: SIM905
)
# Common labels of spaCy's English (ClearNLP) and German (TIGER) pipelines that UD lacks.
_OTHER_SCHEMES = frozenset(
    "acomp attr dative npadvmod oprd pcomp pobj poss prep prt relcl da mo nk oa pd sb".split()  # noqa: SIM905
)
# Left dependents that belong to their noun's chunk, with or without a subtype.
_MODIFIERS = frozenset(
    ["amod", "clf", "compound", "det", "nummod", "nmod:poss", "nmod:desc", "case:poss"]
)
# Right dependents that go on with the same name or word.
_CONTINUATIONS = frozenset(["flat", "fixed", "goeswith", "name", "mwe"])
# Outside English, these belong to the chunk on its right too, as in "la maison rouge".
_RIGHT_MODIFIERS = frozenset(["amod", "compound", "det", "nummod", "nmod:poss"])
# And so does a name after its title, as in "M. Macron".
_NAMES = frozenset(["appos", "nmod"])


def is_universal(relations: Collection[str]) -> bool:
    """A few labels of the user's own don't change the scheme."""
    n_known = sum(relation.partition(":")[0].lower() in UD_RELATIONS for relation in relations)
    return _OTHER_SCHEMES.isdisjoint(relations) and 2 * n_known > len(relations)


class UniversalChunker:
    """Takes the place of a Vocab's rule, and hands Docs with other labels back to it."""

    def __init__(self, replaced: Callable[[Doc | Span], Chunks] | None) -> None:
        self.replaced = replaced

    def __call__(self, doclike: Doc | Span) -> Chunks:
        doc = doclike.doc
        if len(doc) and not doc.has_annotation("DEP"):
            raise ValueError("[E029] noun_chunks needs a parsed Doc")
        columns = doc.to_array([HEAD, DEP, POS])
        names = {key: doc.vocab.strings[key] for key in set(columns[:, 1].tolist())}
        if self.replaced and not _OTHER_SCHEMES.isdisjoint(names.values()):
            yield from self.replaced(doclike)
            return
        deps = [names[key] for key in columns[:, 1].tolist()]
        chunks = _find(doc, columns[:, 0].view("int64").tolist(), deps, columns[:, 2].tolist())
        first, last = (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doc))
        label = doc.vocab.strings.add("NP")
        yield from ((start, end, label) for start, end in chunks if first <= start and end <= last)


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


def _is_in(dep: str, relations: frozenset[str]) -> bool:
    return dep in relations or dep.partition(":")[0] in relations


def _right_ends(
    doc: Doc, lefts: list[list[int]], offsets: list[int], deps: list[str], pos: list[int]
) -> dict[int, int]:
    """For each noun that modifiers follow without a break, where the last of them ends."""
    ends: dict[int, int] = {}
    nouns: dict[int, int] = {}  # of each such modifier
    for word, offset in enumerate(offsets):
        if offset >= 0 or pos[noun := nouns.get(word + offset, word + offset)] not in _NOUNS:
            continue
        if any(deps[child] != "advmod" or lefts[child] for child in lefts[word]):
            continue
        between = doc[ends.get(noun, noun + 1) : min(lefts[word], default=word)]
        is_name = pos[word] == PROPN and _is_in(deps[word], _NAMES)
        is_name = is_name and "Case=Gen" not in doc[word].morph
        belongs = is_name or _is_in(deps[word], _RIGHT_MODIFIERS | _CONTINUATIONS)
        if belongs and all(token.is_space for token in between):
            ends[noun], nouns[word] = word + 1, noun
    return ends


def _find(doc: Doc, offsets: list[int], deps: list[str], pos: list[int]) -> list[tuple[int, int]]:
    lefts: list[list[int]] = [[] for _ in deps]
    rights: list[list[int]] = [[] for _ in deps]
    for word, offset in enumerate(offsets):
        if offset:
            (lefts if offset > 0 else rights)[word + offset].append(word)

    ends = _right_ends(doc, lefts, offsets, deps, pos) if doc.lang_ != "en" else {}
    absorbed = {inner for word, end in ends.items() for inner in range(word + 1, end)}
    chunks = []
    limit = len(deps)
    # From the right, so that a chunk wins over the nouns inside it.
    for word in reversed(range(len(deps))):
        is_inner = offsets[word] > 0 and _is_in(deps[word], _MODIFIERS)
        if word >= limit or word in absorbed or pos[word] not in _NOUNS:
            continue
        if is_inner or (offsets[word] < 0 and _is_in(deps[word], _CONTINUATIONS)):
            continue
        start, end = word, word + 1
        for child in reversed(lefts[word]):
            if _is_in(deps[child], _MODIFIERS):
                start = doc[child].left_edge.i
            elif deps[child] != "punct" and not doc[child].is_space:
                break
        for child in rights[word]:
            if _is_in(deps[child], _CONTINUATIONS) and child < limit:
                end = child + 1
            elif deps[child] != "punct" and not doc[child].is_space:
                break
        end = max(end, ends.get(word, 0))
        # A modifier's subtree may begin with a bracket, a quote or a line break.
        while start < word and (doc[start].is_space or deps[start] == "punct"):
            start += 1
        chunks.append((start, end))
        limit = start
    return chunks[::-1]
