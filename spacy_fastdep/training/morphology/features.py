"""Features: each word's candidates, and the weights that choose among them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy

from ...annotations import Annotations, Column
from ...runtime.morphology.analyzer import Analyzer
from ...runtime.morphology.model import (
    CASELESS,
    LONGEST_SUFFIX,
    N_COLUMNS,
    SCALE,
    Analysis,
    Morphology,
    Table,
    shortened,
)
from ...storage.parts import MORPHOLOGY, ModelPart, encode_part
from . import softmax
from .backoff import Backoff, Smoothing
from .words import GoldWord, Tag, keys_of, look_up

CANDIDATES = Smoothing(0.02, 12, 0.1)
# The keys that change the fewest words are left out first, until the part is this small.
COMPACT_GAINS, MAX_COMPACT_BYTES = (0.2, 0.4, 0.7, 1.2, 2.0), 800_000
SCORE_STEP, WEIGHT_STEP = 6, 4
# The counts that a more general key weighs as: at a suffix, and at a whole word.
SUFFIX_WEIGHT, WORD_WEIGHT = 4.0, 1.5
# A word's second lemma is left to its context if the treebank has it this often.
MIN_LEMMA_COUNT = 5
N_FOLDS, N_EPOCHS, LEARN_RATE = 5, 3, 0.1
ROW_LIMITS, EXAMPLES_A_ROW = (1 << 8, 1 << 15), 8


class Classes(NamedTuple):
    """Each word's analysis, with and without its own lemma, as numbers; -1 if it is unknown."""

    whole: numpy.ndarray
    general: numpy.ndarray


class Parses(NamedTuple):
    """The network's parses of the treebank, and how it numbers tags and relations."""

    versions: Sequence[Annotations]
    tags: Sequence[tuple[str, str, str]]
    relations: Sequence[str]


def with_analyses(model: Morphology, words: Sequence[GoldWord]) -> tuple[Morphology, Classes]:
    """A class for each UPOS and analysis. Each UPOS has its own use of the weights' columns."""
    lemmas: dict[tuple[str, Tag], Counter[str]] = defaultdict(Counter)
    for word in words:
        lemmas[word.form.lower(), word.tag][word.lemma.lower()] += bool(word.lemma)
    ambiguous = {
        key for key, own in lemmas.items() if sum(n >= MIN_LEMMA_COUNT for n in own.values()) > 1
    }
    numbers, rows = {("", Analysis("")): 0}, []
    for word in words:
        own, lemma = lemmas[word.form.lower(), word.tag], word.lemma.lower()
        is_second = own[lemma] >= MIN_LEMMA_COUNT and lemma != own.most_common(1)[0][0]
        pair = Analysis(word.feats or "", word.lemma * is_second), Analysis(word.feats or "")
        row = [numbers.setdefault((word.tag[0], one), len(numbers)) for one in pair]
        is_unknown = word.is_typo or (word.feats is None and "feats" in model.gives)
        # It would count as an example of the first lemma.
        is_unknown |= not word.lemma and (word.form.lower(), word.tag) in ambiguous
        rows.append([-1, -1] if is_unknown else row)
    classes = Classes(*numpy.array(rows).T)
    uses = numpy.bincount(classes.whole[classes.whole >= 0], minlength=len(numbers)).tolist()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (upos, analysis), count in zip(numbers, uses, strict=True):
        counts[upos].update(dict.fromkeys(_values(analysis), count))
    bits = {
        (upos, value): 1 << column
        for upos, own in counts.items()
        for column, (value, _) in enumerate(own.most_common(N_COLUMNS))
    }
    columns = [sum(bits.get((upos, value), 0) for value in _values(one)) for upos, one in numbers]
    analyses = [analysis for _, analysis in numbers]
    return model._replace(analyses=analyses, columns=numpy.array(columns, "uint32")), classes


def _values(analysis: Analysis) -> list[str]:
    return list(dict.fromkeys(filter(None, [*analysis.feats.split("|"), analysis.lemma])))


def with_candidates(
    model: Morphology, words: Sequence[GoldWord], classes: Classes, chosen: Iterable[int]
) -> Morphology:
    entries = _backoff(model, words, classes, chosen).entries(CANDIDATES)
    return model._replace(tables={**model.tables, "features": Table.of(entries)})


def with_compact_candidates(
    model: Morphology, words: Sequence[GoldWord], classes: Classes
) -> Morphology:
    """Fewer and coarser, for a model whose files must be small."""
    tree = _backoff(model, words, classes, range(len(words)))
    weights = WEIGHT_STEP * numpy.rint(model.weights / WEIGHT_STEP)
    model = model._replace(weights=weights.clip(-127, 127).astype("int8"))
    for gain in COMPACT_GAINS:
        entries = {
            key: [(one, SCORE_STEP * round((n - own[0][1]) / SCORE_STEP)) for one, n in own]
            for key, own in tree.entries(CANDIDATES._replace(min_gain=gain)).items()
        }
        table = Table.of(entries, by_candidates=True)
        model = model._replace(tables={**model.tables, "features": table})
        files = encode_part(MORPHOLOGY, ModelPart(*model.to_saved()), compress=True)
        if sum(map(len, files.values())) <= MAX_COMPACT_BYTES:
            break
    return model


def _backoff(
    model: Morphology, words: Sequence[GoldWord], classes: Classes, chosen: Iterable[int]
) -> Backoff:
    """From the `chosen` words. At a suffix, each word type counts once."""
    whole, general = classes.whole.tolist(), classes.general.tolist()
    counts = Counter((words[i].form.lower(), words[i].tag, whole[i], general[i]) for i in chosen)
    by_type = defaultdict(list)
    for (form, tag, own, own_general), count in counts.items():
        if own >= 0:
            by_type[form, tag].append((own, own_general, count))
    tree = Backoff()
    for found, keys in zip(by_type.values(), keys_of(model, list(by_type)), strict=True):
        if not keys[CASELESS]:
            continue
        suffixes = [key for key in reversed(keys[LONGEST_SUFFIX:]) if key]
        tree.link([*((key, SUFFIX_WEIGHT) for key in suffixes), (keys[CASELESS], WORD_WEIGHT)])
        total = sum(count for _, _, count in found)
        for own, own_general, count in found:
            tree.counts[keys[CASELESS]][own] += count
            if own != own_general:
                # No suffix has a word's second lemma.
                tree.needed.add(keys[CASELESS])
            for key in suffixes:
                tree.counts[key][own_general] += count / total
    return tree


def with_weights(
    model: Morphology, words: Sequence[GoldWord], classes: Classes, parses: Parses
) -> Morphology:
    """Each part of the treebank is looked up in the lexicon of the rest, as new text would be."""
    n_rows = int(numpy.clip(1 << (len(words) // EXAMPLES_A_ROW).bit_length(), *ROW_LIMITS))
    model = model._replace(weights=numpy.zeros((n_rows, N_COLUMNS), "int8"))
    folds = numpy.arange(len(words)) * N_FOLDS // len(words)
    forms = Column.of(word.form for word in words)
    examples = []
    for fold in range(N_FOLDS):
        rest = with_candidates(model, words, classes, numpy.flatnonzero(folds != fold).tolist())
        analyzer = Analyzer(rest, parses.tags, parses.relations)
        wanted = numpy.where(folds == fold, classes.whole, -1)
        examples += [_examples(rest, analyzer, forms, one, wanted) for one in parses.versions]
    if stand_ins := _stand_ins(words, classes):
        (forms, wanted), whole = (
            stand_ins,
            with_candidates(model, words, classes, range(len(words))),
        )
        analyzer = Analyzer(whole, parses.tags, parses.relations)
        examples += [_examples(whole, analyzer, forms, one, wanted) for one in parses.versions]
    rows, columns, priors, answers = map(numpy.concatenate, zip(*examples, strict=True))
    generator = numpy.random.default_rng(0)
    order = numpy.concatenate([generator.permutation(len(rows)) for _ in range(N_EPOCHS)])
    weights = softmax.fit(rows, columns, priors, answers, order.astype("int64"), n_rows, LEARN_RATE)
    return model._replace(weights=numpy.rint(SCALE * weights).clip(-127, 127).astype("int8"))


def _stand_ins(words: Sequence[GoldWord], classes: Classes) -> tuple[Column, numpy.ndarray] | None:
    """A form with two lemmas is rare, so "is" and "has" also serve as examples of "'s".

    This gives the forms with those replaced, and the class of each that was replaced, or else -1.
    """
    is_second = (classes.whole != classes.general).tolist()
    types = {(word.form.lower(), word.tag) for word in compress(words, is_second)}
    ambiguous = {
        word[1:]: (word.form, own)
        for word, own in zip(words, classes.whole.tolist(), strict=True)
        if own >= 0 and (word.form.lower(), word.tag) in types
    }
    if not ambiguous:
        return None
    forms, wanted = zip(*(ambiguous.get(word[1:], (word.form, -1)) for word in words), strict=True)
    return Column.of(forms), numpy.array(wanted)


def _examples(
    model: Morphology,
    analyzer: Analyzer,
    forms: Column,
    parsed: Annotations,
    wanted: numpy.ndarray,
) -> tuple[numpy.ndarray, ...]:
    """The words that have several candidates, of which one is `wanted`."""
    readings = analyzer.readings.of_forms(forms, parsed.columns["upos"].codes)[1]
    rows, table = analyzer.context.feature_rows(readings, parsed), model.tables["features"]
    chosen = numpy.flatnonzero((wanted >= 0) & (_candidates(readings)[1] > 1))
    firsts, sizes = _candidates(readings[chosen])
    ranks = numpy.arange(CANDIDATES.max_candidates)
    exists = ranks < sizes[:, None]
    places = firsts[:, None] + ranks * exists
    is_right = exists & (table.classes[places] == wanted[chosen, None])
    priors = numpy.where(exists, table.scores[places] / SCALE, -numpy.inf).astype("float32")
    found = rows[chosen], model.columns[table.classes[places]], priors, is_right.argmax(1)
    kept = [array[is_right.any(1)] for array in found]
    return *kept[:3], kept[3].astype("int32")


def _candidates(readings: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Where each word's lie in the table, and how many it has, as in tables.pxd."""
    return readings[:, 0] >> 4, readings[:, 0] & 15


def with_exceptions(model: Morphology, words: Sequence[GoldWord]) -> Morphology:
    """For a model that has learned already: lists each word whose usual features it never gives."""
    feats: Mapping[tuple[str, Tag], Counter[str]] = defaultdict(Counter)
    for word in words:
        if word.feats is not None:
            feats[word.form.lower(), word.tag][word.feats] += 1
    table, analyses = model.tables["features"], list(model.analyses)
    entries, numbers = table.entries(), dict[str, int]()
    places = zip(*_candidates(look_up(model, feats)[1]), strict=True)
    for own, keys, (first, size) in zip(
        feats.values(), keys_of(model, list(feats)), places, strict=True
    ):
        wanted = own.most_common(1)[0][0]
        given = {analyses[number].feats for number in table.classes[first : first + size]}
        if keys[CASELESS] and wanted not in (given or {""}):
            if wanted not in numbers:
                numbers[wanted] = len(analyses)
                analyses.append(Analysis(wanted))
            entries[shortened(keys[CASELESS])] = [(numbers[wanted], 0)]
    return model._replace(
        analyses=analyses,
        columns=numpy.append(model.columns, numpy.zeros(len(numbers), "uint32")),
        tables={**model.tables, "features": Table.of(entries)},
    )
