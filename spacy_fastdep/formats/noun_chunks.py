"""Noun chunks for Universal Dependencies labels, by one rule for every language."""

from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy

from ..annotations import Annotations, Column
from .places import Places

_NOUNS = "NOUN", "PROPN", "PRON"
# Versions 2 and 1.
UD_RELATIONS = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp
    auxpass csubjpass dobj foreign mwe name neg nsubjpass remnant""".split()  # noqa: SIM905
)
# Common labels of spaCy's English (ClearNLP) and German (TIGER) pipelines that UD lacks.
OTHER_SCHEMES = frozenset(
    "acomp attr dative npadvmod oprd pcomp pobj poss prep prt relcl da mo nk oa pd sb".split()  # noqa: SIM905
)
# Left dependents that belong to their noun's chunk, with or without a subtype.
_MODIFIERS = frozenset(
    ["amod", "clf", "compound", "det", "nummod", "nmod:poss", "nmod:desc", "case:poss"]
)
# Right dependents that go on with the same name or word.
_CONTINUATIONS = frozenset(["flat", "fixed", "goeswith", "name", "mwe"])
# Outside English, these belong to the chunk on its right too, as in "la maison rouge".
_ON_THE_RIGHT = _CONTINUATIONS | {"amod", "compound", "det", "nummod", "nmod:poss"}
# And so does a name after its title, as in "M. Macron".
_NAMES = frozenset(["appos", "nmod"])


def is_universal(relations: Collection[str]) -> bool:
    """A few labels of the user's own don't change the scheme."""
    n_known = sum(relation.partition(":")[0].lower() in UD_RELATIONS for relation in relations)
    return OTHER_SCHEMES.isdisjoint(relations) and 2 * n_known > len(relations)


class Tree(NamedTuple):
    """Each list has a value for each word."""

    offsets: list[int]  # to its head
    deps: list[str]
    pos: list[str]
    feats: list[str]
    left_edges: list[int]
    is_space: list[bool]


def of_annotations(parsed: Annotations) -> numpy.ndarray:
    """The first word and the end of each chunk."""
    assert parsed.surface
    left_edges = Places(parsed, 0, len(parsed.bounds) - 1).subtree_edges()[0]
    offsets, spans = parsed.heads - numpy.arange(parsed.n_words), parsed.surface.spans
    blank = Column(numpy.zeros(parsed.n_words, "int32"), ("",))
    strings = [parsed.columns.get(name, blank).strings() for name in ("deprels", "upos", "feats")]
    langs = parsed.langs.strings() if parsed.langs else [parsed.lang] * (len(parsed.bounds) - 1)
    found = []
    for lang, (first, end) in zip(langs, pairwise(parsed.bounds), strict=True):
        deps, pos, feats = (column[first:end] for column in strings)
        edges, is_space = left_edges[first:end].tolist(), [False] * (end - first)
        tree = Tree(offsets[first:end].tolist(), deps, pos, feats, edges, is_space)
        found += [(first + start, first + stop) for start, stop in find(tree, lang)]
    chunks = numpy.array(found, int).reshape(-1, 2)
    # The article in "du pays" can't be cut out of its token.
    starts = chunks[:, 0]
    starts += (
        (starts > 0) & (spans[starts, 0] == spans[starts - 1, 0]) & (starts + 1 < chunks[:, 1])
    )
    return chunks


@lru_cache(maxsize=1024)
def _is_in(dep: str, relations: frozenset[str]) -> bool:
    return dep in relations or dep.partition(":")[0] in relations


def _right_ends(tree: Tree, lefts: list[list[int]]) -> dict[int, int]:
    """For each noun that modifiers follow without a break, where the last of them ends."""
    deps, pos = tree.deps, tree.pos
    ends: dict[int, int] = {}
    nouns: dict[int, int] = {}  # of each such modifier
    for word, offset in enumerate(tree.offsets):
        if offset >= 0 or pos[noun := nouns.get(word + offset, word + offset)] not in _NOUNS:
            continue
        if any(deps[child] != "advmod" or lefts[child] for child in lefts[word]):
            continue
        between = range(ends.get(noun, noun + 1), min(lefts[word], default=word))
        is_name = pos[word] == "PROPN" and _is_in(deps[word], _NAMES)
        is_name = is_name and "Case=Gen" not in tree.feats[word]
        belongs = is_name or _is_in(deps[word], _ON_THE_RIGHT)
        if belongs and all(tree.is_space[other] for other in between):
            ends[noun], nouns[word] = word + 1, noun
    return ends


def find(tree: Tree, lang: str | None) -> list[tuple[int, int]]:
    offsets, deps, pos, _, left_edges, is_space = tree
    lefts: list[list[int]] = [[] for _ in deps]
    rights: list[list[int]] = [[] for _ in deps]
    for word, offset in enumerate(offsets):
        if offset:
            (lefts if offset > 0 else rights)[word + offset].append(word)

    ends = _right_ends(tree, lefts) if lang != "en" else {}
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
                start = left_edges[child]
            elif deps[child] != "punct" and not is_space[child]:
                break
        for child in rights[word]:
            if _is_in(deps[child], _CONTINUATIONS) and child < limit:
                end = child + 1
            elif deps[child] != "punct" and not is_space[child]:
                break
        end = max(end, ends.get(word, 0))
        # A modifier's subtree may begin with a bracket, a quote or a line break.
        while start < word and (is_space[start] or deps[start] == "punct"):
            start += 1
        chunks.append((start, end))
        limit = start
    return chunks[::-1]
