"""Choosing what to put in place of each thing that UD forbids, from the parser's own mistakes.

A rule is kept only if the treebank obeys it, so other schemes lose nothing by this.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy

from ..annotations import ROOT, Annotations
from ..formats.conllu.sentence import UD_TAGS, Sentence, arcs_of, base_relation, tag_pairs
from ..runtime.repairs import EXCUSES_HEAD, FAULTS, OBJECT, SUBJECT, Repair, bits_of, repair_table

MISMATCHED, BACKWARD, REPEATED = FAULTS
_NOMINALS = {"NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM"}
# The UPOS that UD's validator allows with each of these relations.
_ALLOWED = {
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "case": UD_TAGS - _NOMINALS - {"AUX"} | {"NOUN"},
    "cc": UD_TAGS - _NOMINALS - {"VERB", "AUX", "INTJ"},
    "cop": {"AUX", "PRON", "DET", "SYM"},
    "det": {"DET", "PRON"},
    "expl": {"PRON", "DET", "PART"},
    "mark": UD_TAGS - _NOMINALS - {"AUX", "INTJ"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "punct": {"PUNCT"},
}
_RIGHTWARD = ("appos", "conj", "fixed", "flat", "goeswith")
# A treebank obeys a rule if it has at most so many faults for each arc with that relation.
TOLERANCE = 0.002

_Fault = tuple[str, str, str]  # its kind, the UPOS and the relation


class _Gold(NamedTuple):
    tags: list[tuple[str, str]]
    relations: list[str]
    heads: numpy.ndarray


def learn(
    treebank: Sequence[Sentence],
    parses: Sequence[Annotations],
    tags: Sequence[tuple[str, str]],
    relations: Sequence[str],
) -> list[Repair]:
    """`parses` are unrepaired parses of the treebank, whose classes are `tags` and `relations`."""
    gold = _read(treebank)
    faults = _obeyed(_possible_faults(tags, relations), gold)
    truths: dict[_Fault, list[tuple[tuple[str, str], str]]] = defaultdict(list)
    for parsed in parses:
        own_tags = parsed.columns["upos"].codes if "upos" in parsed.columns else 0 * parsed.heads
        own = own_tags, parsed.columns["deprels"].codes, parsed.heads
        for word, fault in _found(faults, tags, relations, *own):
            is_attached = gold.heads[word] == parsed.heads[word]
            truths[fault].append((gold.tags[word], gold.relations[word] if is_attached else ""))
    usual = Counter(zip(gold.tags, gold.relations, strict=True))
    options = _Options(set(faults), tags, relations, usual)
    return [repair for fault in faults if (repair := options.best(fault, truths[fault]))]


def kept(repairs: Sequence[Repair], treebank: Sequence[Sentence]) -> list[Repair]:
    """Those whose rules another treebank obeys too."""
    obeyed = set(_obeyed([repair[:3] for repair in repairs], _read(treebank)))
    return [repair for repair in repairs if repair[:3] in obeyed]


def _read(treebank: Sequence[Sentence]) -> _Gold:
    tags, relations, heads = list[tuple[str, str]](), list[str](), list[int]()
    for sentence in treebank:
        own_heads, own = arcs_of(sentence)
        heads += [len(tags) + (i if head is None else head) for i, head in enumerate(own_heads)]
        relations += [ROOT if relation == "ROOT" else relation for relation in own]
        tags += tag_pairs(sentence)
    return _Gold(tags, relations, numpy.array(heads, "int32"))


def _possible_faults(tags: Iterable[tuple[str, str]], relations: Iterable[str]) -> list[_Fault]:
    faults = []
    for upos, relation in product(
        sorted({upos for upos, _ in tags}), sorted({*relations} - {ROOT})
    ):
        base = base_relation(relation)
        is_allowed = upos in _ALLOWED.get(base, UD_TAGS) and (upos != "PUNCT" or base == "punct")
        if upos in UD_TAGS and not is_allowed:
            faults.append((MISMATCHED, upos, relation))
        if base in _RIGHTWARD:
            faults.append((BACKWARD, upos, relation))
        if bits_of(relation) & (SUBJECT | OBJECT):
            faults.append((REPEATED, upos, relation))
    return faults


def _obeyed(faults: Sequence[_Fault], gold: _Gold) -> list[_Fault]:
    tags, relations = list(dict.fromkeys(gold.tags)), list(dict.fromkeys(gold.relations))
    codes = _numbered(gold.tags, tags), _numbered(gold.relations, relations)
    found = _found(_possible_faults(tags, relations), tags, relations, *codes, gold.heads)
    uses, counts = Counter(gold.relations), Counter(_rule(fault) for _, fault in found)
    return [fault for fault in faults if counts[_rule(fault)] <= TOLERANCE * uses[fault[2]]]


def _numbered(items: Sequence[Hashable], values: Sequence[Hashable]) -> numpy.ndarray:
    numbers = {value: number for number, value in enumerate(values)}
    return numpy.array([numbers[item] for item in items], int)


def _rule(fault: _Fault) -> tuple[str, ...]:
    return fault if fault[0] == MISMATCHED else fault[::2]


def _found(
    faults: Sequence[_Fault],
    tags: Sequence[tuple[str, str]],
    relations: Sequence[str],
    *arrays: numpy.ndarray,
) -> Iterator[tuple[int, _Fault]]:
    """Each faulty word, given the words' tags, labels and heads."""
    own_tags, labels, heads = arrays
    for kind in FAULTS:
        # Any change shows where the faults are.
        marks = [Repair(*fault, " ") for fault in faults if fault[0] == kind]
        table = repair_table(marks, tags, [*relations, " "])
        found = table.repair(heads, own_tags.astype("uint16"), labels.astype("uint16"))
        for word in numpy.flatnonzero(found).tolist():
            yield word, (kind, tags[own_tags[word]][0], relations[labels[word]])


class _Options:
    def __init__(
        self,
        faults: set[_Fault],
        tags: Sequence[tuple[str, str]],
        relations: Sequence[str],
        usual: Counter[tuple[tuple[str, str], str]],
    ) -> None:
        self.faults, self.tags, self.relations = faults, set(tags), set(relations) - {ROOT}
        self.usual = [pair for pair, _ in usual.most_common()]

    def best(self, fault: _Fault, truths: Sequence[tuple[tuple[str, str], str]]) -> Repair | None:
        """The one that is most often right. The treebank's commonest settles a tie."""
        kind, upos, relation = fault
        right_tags = Counter(tag[0] for tag, _ in truths)
        right_relations = Counter(base_relation(own) for _, own in truths)
        exact = Counter(part for truth in truths for part in truth)
        scored = {}
        for tag, new in self.usual:
            if upos in ("", tag[0]) and self._is_safe(kind, upos, new):
                gain = right_tags[upos] + right_relations[base_relation(new)]
                scored[Repair(*fault, new)] = gain, exact[new]
            elif kind == MISMATCHED and new == relation and tag in self.tags:
                gain = right_tags[tag[0]] + right_relations[base_relation(relation)]
                if (MISMATCHED, tag[0], relation) not in self.faults:
                    scored[Repair(*fault, relation, *tag)] = gain, exact[tag]
        return max(scored, key=scored.__getitem__, default=None)

    def _is_safe(self, kind: str, upos: str, relation: str) -> bool:
        """Faults are mended in the order of FAULTS, and a repair must leave none behind."""
        earlier = FAULTS[: FAULTS.index(kind) + 1]
        is_plain = relation in self.relations and not bits_of(relation) & EXCUSES_HEAD
        return is_plain and not any((one, upos, relation) in self.faults for one in earlier)
