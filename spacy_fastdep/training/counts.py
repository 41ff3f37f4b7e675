"""Counting a training corpus, to choose the inventory."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ..formats.conllu.sentence import BLANK, value_of
from ..runtime.text.spelling import affix_keys, plain, shape_key, word_key, word_shape
from ..storage.inventory import Inventory

# Rarer words are left to their affixes, and teach the row for unknown words.
MIN_WORD_COUNT = 2
MIN_AFFIX_TYPES = 3
MIN_SHAPE_COUNT = 3
# A limit on words also limits affixes, which cost as much to load.
WORDS_AN_AFFIX = 3
# Rarer lifted labels would slow every arc down, and hardly ever be predicted.
MIN_LIFTED_COUNT = 5
# Likewise for rarer pairs of UPOS and XPOS. Their words still teach their UPOS.
MIN_TAG_SHARE = 1 / 20_000
# Where this share of words marks case, it tells more than word order does, so tags carry it.
MIN_CASED_SHARE = 0.25
MIN_CASE_COUNT = 3


@dataclass
class CorpusCounts:
    texts: Counter[str] = field(default_factory=Counter)
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)
    tags: Counter[tuple[str, str]] = field(default_factory=Counter)
    n_sentences: int = 0
    n_unknown_heads: int = 0
    # Only of sentences that have features, as the others may have cases that nobody marked.
    cased_tags: Counter[tuple[tuple[str, str], str]] = field(default_factory=Counter)
    entities: Counter[str] = field(default_factory=Counter)  # by type

    @property
    def n_lifted_arcs(self) -> int:
        return sum(count for (_, sought), count in self.labels.items() if sought)

    def count_by(self, key: Callable[[str], str]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for text, count in self.texts.items():
            counts[key(plain(text))] += count
        return counts

    def extend(
        self, base: Inventory, *, pseudo_projective: bool = False, max_words: int | None = None
    ) -> Inventory:
        """`base`, followed by what this corpus adds to it, most frequent first."""
        words, shapes = self.count_by(word_key), self.count_by(shape_key)
        for text, count in self.texts.items():
            if text[:1] in "«»“”" and (shape := word_shape(text)) != shape_key(plain(text)):
                shapes[shape] += count
        affixes = Counter(key for word in words for key in affix_keys(word))
        new_words = _frequent(words, MIN_WORD_COUNT, base.words)[:max_words]
        max_affixes = max_words and max_words // WORDS_AN_AFFIX
        new_affixes = _frequent(shapes, MIN_SHAPE_COUNT, base.affixes)[:max_affixes]
        new_affixes += _frequent(affixes, MIN_AFFIX_TYPES, base.affixes)[:max_affixes]
        tags = base.tags + self._new_tags(base) or (("", ""),)
        if base.tags:
            cases = base.cases and base.cases + ("",) * (len(tags) - len(base.tags))
        else:
            tags, cases = self._split_by_case(tags)
        tags = tuple((upos, value_of(xpos)) for upos, xpos in tags)
        return Inventory(
            labels=base.labels + self._new_labels(base, pseudo_projective),
            tags=tags,
            words=base.words + new_words,
            word_counts=base.word_counts + tuple(words[word] for word in new_words),
            affixes=base.affixes + new_affixes,
            cases=cases,
            entity_types=base.entity_types + _frequent(self.entities, 1, base.entity_types),
        )

    def _new_labels(self, base: Inventory, pseudo_projective: bool) -> tuple:
        labels: Counter[tuple[str, str]] = Counter()
        for (relation, sought), count in self.labels.items():
            labels[relation, ""] += count
            if sought and pseudo_projective and count >= MIN_LIFTED_COUNT:
                labels[relation, sought] = count
        return _frequent(labels, 1, base.labels)

    def _new_tags(self, base: Inventory) -> tuple:
        # Half a tag needs no class of its own where a whole tag agrees with it.
        whole = [tag for tag in (*base.tags, *self.tags) if all(tag)]
        halves = [half for upos, xpos in whole for half in ((upos, ""), ("", xpos))]
        minimum = MIN_TAG_SHARE * self.tags.total()
        common = {tag for tag in whole if tag in base.tags or self.tags[tag] >= minimum}
        # An XPOS that comes without its UPOS needs some class.
        lone = {xpos for upos, xpos in self.tags if not upos} - {xpos for _, xpos in common}
        common |= {tag for tag in whole if tag[1] in lone}
        covered = {upos for upos, _ in common}
        rare = [tag for tag in whole if tag not in common and tag[0] in covered]
        blank = [(upos, BLANK) for upos, xpos in base.tags if not xpos]
        return _frequent(self.tags, 1, (*base.tags, *halves, *rare, *blank))

    def _split_by_case(self, tags: tuple) -> tuple[tuple, tuple]:
        n_words = self.cased_tags.total()
        n_cased = sum(count for (_, case), count in self.cased_tags.items() if case)
        if n_cased <= MIN_CASED_SHARE * n_words:
            return tags, ()
        minimum = max(MIN_CASE_COUNT, math.ceil(MIN_TAG_SHARE * n_words))
        cases = defaultdict(list)
        for tag, case in _frequent(self.cased_tags, minimum, ()):
            cases[tag].append(case)
        classes = [(tag, case) for tag in tags for case in cases.get(tag, [""])]
        return tuple(tag for tag, _ in classes), tuple(case for _, case in classes)


def _frequent(counts: Counter, minimum: int, known: Iterable) -> tuple:
    skipped = set(known)
    ranked = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    return tuple(item for item, count in ranked if count >= minimum and item not in skipped)
