"""CoNLL 2018 scores: punctuation counts, and the subtypes of relations do not."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import eq
from typing import NamedTuple

from ..formats.conllu.sentence import (
    BLANK,
    DEPREL,
    FEATS,
    LEMMA,
    UPOS,
    XPOS,
    Sentence,
    base_relation,
)
from .alignment import ROOT, Analysis, Word, align

# The shared task's lists. CLAS, MLAS and BLEX count only the words that have a content relation.
CONTENT_RELATIONS = frozenset(
    ["acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep"]
    + ["discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod"]
    + ["nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative"]
    + ["xcomp"]
)
FUNCTION_RELATIONS = frozenset(["aux", "case", "cc", "clf", "cop", "det", "mark"])
UNIVERSAL_FEATURES = frozenset(
    ["Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"]
    + ["Mood", "Number", "NumType", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"]
    + ["Tense", "VerbForm", "Voice"]
)

# Whether a system word is right, given its index and that of the gold word that it matches.
Check = Callable[[int, int], bool]


@dataclass
class Tally:
    gold: int = 0
    system: int = 0
    correct: int = 0

    @property
    def precision(self) -> float:
        return 100 * self.correct / max(self.system, 1)

    @property
    def recall(self) -> float:
        return 100 * self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(self.gold + self.system, 1)


class Report(NamedTuple):
    metrics: dict[str, Tally]
    by_label: dict[str, Tally]


def score(
    gold_sentences: Iterable[Sentence], system_sentences: Iterable[Sentence], complete: bool = False
) -> Report:
    """Every measure if `complete`, or else the main ones of the columns that are there.

    Gold words with no head are left out of the measures of arcs.
    """
    pair = _Comparison(Analysis(gold_sentences), Analysis(system_sentences))
    gold, system = pair.gold, pair.system
    metrics = {
        "Tokens": _overlap(gold.tokens, system.tokens),
        "Sentences": _overlap(gold.sentences, system.sentences),
        "Words": pair.tally_words(),
    }
    for name, column, check in [("UPOS", UPOS, pair.same_upos), ("XPOS", XPOS, pair.same_xpos)]:
        if complete or any(word.row[column] != BLANK for word in gold.words):
            metrics[name] = pair.tally_words(check)
    if complete or pair.both_have(FEATS):
        metrics["UFeats"] = pair.tally_words(pair.same_features)
    if complete:
        metrics["AllTags"] = pair.tally_words(pair.same_morphology, pair.same_xpos)
    if complete or pair.both_have(LEMMA):
        metrics["Lemmas"] = pair.tally_words(pair.same_lemma)
    by_label = pair.tally_arcs(pair.same_arc)
    metrics["UAS"] = _total(pair.tally_arcs(pair.same_head).values())
    metrics["LAS"] = _total(by_label.values())
    if complete:
        for name, checks in [
            ("CLAS", []),
            ("MLAS", [pair.same_morphology, pair.same_function_words]),
            ("BLEX", [pair.same_lemma]),
        ]:
            tallies = pair.tally_arcs(pair.same_arc, *checks)
            metrics[name] = _total(tallies[label] for label in tallies.keys() & CONTENT_RELATIONS)
    return Report(metrics, by_label)


class _Comparison:
    def __init__(self, gold: Analysis, system: Analysis) -> None:
        self.gold, self.system, self.gold_of = gold, system, align(gold, system)
        self.gold_children, self.system_children = map(_function_words, (gold, system))

    def both_have(self, column: int) -> bool:
        sides = self.gold.words, self.system.words
        return all(any(word.row[column] != BLANK for word in words) for words in sides)

    def tally_words(self, *checks: Check) -> Tally:
        matches = list(self.gold_of.items())
        for check in checks:
            matches = [match for match in matches if check(*match)]
        return Tally(len(self.gold.words), len(self.system.words), len(matches))

    def tally_arcs(self, *checks: Check) -> dict[str, Tally]:
        """By relation."""
        tallies: dict[str, Tally] = defaultdict(Tally)
        for word in self.gold.words:
            if word.head is not None:
                tallies[_relation(word)].gold += 1
        for own, word in enumerate(self.system.words):
            right = self.gold_of.get(own)
            if right is None or self.gold.words[right].head is not None:
                tally = tallies[_relation(word)]
                tally.system += 1
                tally.correct += right is not None and all(check(own, right) for check in checks)
        return dict(tallies)

    def _cells(self, own: int, right: int, column: int) -> tuple[str, str]:
        return self.system.words[own].row[column], self.gold.words[right].row[column]

    def same_upos(self, own: int, right: int) -> bool:
        return eq(*self._cells(own, right, UPOS))

    def same_xpos(self, own: int, right: int) -> bool:
        return eq(*self._cells(own, right, XPOS))

    def same_features(self, own: int, right: int) -> bool:
        found, wanted = map(_universal, self._cells(own, right, FEATS))
        return found == wanted

    def same_morphology(self, own: int, right: int) -> bool:
        return self.same_upos(own, right) and self.same_features(own, right)

    def same_lemma(self, own: int, right: int) -> bool:
        found, wanted = self._cells(own, right, LEMMA)
        return wanted in (found, BLANK)

    def same_head(self, own: int, right: int) -> bool:
        head = self.system.words[own].head
        head = head if head is None or head == ROOT else self.gold_of.get(head)
        return head == self.gold.words[right].head

    def same_arc(self, own: int, right: int) -> bool:
        found, wanted = map(base_relation, self._cells(own, right, DEPREL))
        return found == wanted and self.same_head(own, right)

    def same_function_words(self, own: int, right: int) -> bool:
        found, wanted = self.system_children.get(own, []), self.gold_children.get(right, [])
        return list(map(self.gold_of.get, found)) == wanted and all(
            self.same_arc(*match) and self.same_morphology(*match)
            for match in zip(found, wanted, strict=True)
        )


def _relation(word: Word) -> str:
    return base_relation(word.row[DEPREL])


def _function_words(analysis: Analysis) -> dict[int | None, list[int]]:
    """By their heads."""
    children = defaultdict(list)
    for index, word in enumerate(analysis.words):
        if _relation(word) in FUNCTION_RELATIONS:
            children[word.head].append(index)
    return children


def _universal(features: str) -> list[str]:
    return sorted(one for one in features.split("|") if one.partition("=")[0] in UNIVERSAL_FEATURES)


def _overlap(gold: list, system: list) -> Tally:
    return Tally(len(gold), len(system), len(set(gold) & set(system)))


def _total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*((t.gold, t.system, t.correct) for t in tallies), strict=True)))
