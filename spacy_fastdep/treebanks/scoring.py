"""CoNLL 2018 scores: punctuation counts, and the subtypes of relations do not."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..formats.conllu.sentence import BLANK, DEPREL, UPOS, XPOS, Sentence, base_relation
from .alignment import ROOT, Analysis, align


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


def score(gold_sentences: Iterable[Sentence], system_sentences: Iterable[Sentence]) -> Report:
    """Gold words with no head are left out of UAS and LAS, as are tags that no gold word has."""
    gold, system = Analysis(gold_sentences), Analysis(system_sentences)
    gold_of = align(gold, system)
    matches = [(gold.words[j], system.words[i]) for i, j in gold_of.items()]
    metrics = {
        name: Tally(len(ours), len(theirs), len(set(ours) & set(theirs)))
        for name, ours, theirs in [
            ("Tokens", gold.tokens, system.tokens),
            ("Sentences", gold.sentences, system.sentences),
        ]
    }
    sizes = len(gold.words), len(system.words)
    metrics["Words"] = Tally(*sizes, len(matches))
    for name, column in [("UPOS", UPOS), ("XPOS", XPOS)]:
        if any(word.row[column] != BLANK for word in gold.words):
            metrics[name] = Tally(*sizes, sum(a.row[column] == b.row[column] for a, b in matches))

    by_label: dict[str, Tally] = defaultdict(Tally)
    for word in gold.words:
        if word.head is not None:
            by_label[base_relation(word.row[DEPREL])].gold += 1
    attached = 0
    for index, word in enumerate(system.words):
        right = gold.words[gold_of[index]] if index in gold_of else None
        if right is not None and right.head is None:
            continue
        label = base_relation(word.row[DEPREL])
        by_label[label].system += 1
        head = word.head if word.head is None or word.head == ROOT else gold_of.get(word.head)
        if right is not None and head == right.head:
            attached += 1
            by_label[label].correct += label == base_relation(right.row[DEPREL])
    tallies = by_label.values()
    sizes = sum(tally.gold for tally in tallies), sum(tally.system for tally in tallies)
    metrics["UAS"] = Tally(*sizes, attached)
    metrics["LAS"] = Tally(*sizes, sum(tally.correct for tally in tallies))
    return Report(metrics, dict(by_label))
