"""The steps of learning a tokenizer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy

from ...formats.conllu.sentence import FORM, UPOS, Sentence
from ...runtime.text.tokenizer.codes import KEEP, MAX_ENDING, Kind, PairFlag
from ...runtime.text.tokenizer.model import Tokenizer
from ...runtime.text.tokenizer.native import NativeTokenizer
from ..text.statistics import TextStatistics
from .characters import character_table
from .classifier import Weights, learn_weights, merged
from .gold import Gold
from .lexicon import Lexicon
from .neighbours import find_expansions, joinable_pairs, learn_expansions, learn_joins
from .phrases import Phrases
from .synthetic import synthetic_texts
from .texts import Text, is_unspaced, tokens_of, treebank_texts
from .typos import without_typos

N_FOLDS = 10
# Two kinds of letter are quiet if a smaller share of the gaps between them are cuts.
QUIET_SHARE = 0.02
CUT_COST, RULE_COST = 0.1, 1.0
# More text would only take more time and memory.
MAX_TOKENS = 1_000_000
MAX_FINE_WEIGHTS, WEIGHT_STEP = 100_000, 8


def learn_from_treebanks(
    *treebanks: Sequence[Sentence],
    phrases: Phrases = Phrases(),  # noqa: B008
    text: TextStatistics | None = None,
    silver: Sequence[Sentence] = (),
) -> Tokenizer:
    """The keywords teach what the treebanks lack. `silver` shows which tokens to expand."""
    text, texts, real_words = text or TextStatistics(), list[Text](), list[str]()
    for treebank in treebanks:
        kept, own = without_typos(treebank, text.words)
        texts += treebank_texts(kept)
        real_words += own
    texts = texts[:: 1 + sum(map(len, texts)) // MAX_TOKENS]
    tokens = list(chain.from_iterable(texts))
    rows = (row for treebank in treebanks for sentence in treebank for row in sentence.words)
    words = {(row[FORM], row[UPOS]) for row in rows if _is_plain(row[FORM])}
    patterns = [*phrases.patterns, *real_words, *map(str.capitalize, real_words)]
    fillers = sorted(word for word in words if len(word[0]) > 2)
    examples = list(
        Phrases(patterns=patterns).examples(fillers, text.compounds if patterns else ())
    )
    abbreviations = sorted({*phrases.abbreviations, *_if_kept_whole(text.abbreviations, tokens)})
    texts += synthetic_texts(tokens, abbreviations, examples)
    return learn_tokenizer(texts, abbreviations, decided=list(map(tokens_of, silver)))


def _is_plain(form: str) -> bool:
    """In lower case, or in a script that has no case."""
    return form.isalpha() and form == form.lower()


def _if_kept_whole(abbreviations: list[str], tokens: Text) -> list[str]:
    """Some treebanks cut the stop off every abbreviation."""
    listed, n_whole, n_cut = set(abbreviations), 0, 0
    for token, following in pairwise(tokens):
        n_whole += token.form in listed
        n_cut += following.form == "." and f"{token.form}." in listed
    return abbreviations if n_whole >= n_cut else []


def learn_tokenizer(
    texts: Sequence[Text],
    abbreviations: Sequence[str] = (),
    from_rules: bool = False,
    decided: Sequence[Text] = (),
) -> Tokenizer:
    """Texts `from_rules` are plentiful and have no slips, so they are fitted closely."""
    edges = [len(texts) * fold // N_FOLDS for fold in range(N_FOLDS + 1)]
    folds = [Gold(texts[edges[fold] : edges[fold + 1]]) for fold in range(N_FOLDS)]
    unspaced = is_unspaced([piece for fold in folds for piece in fold.pieces[::10]])
    arrays = character_table(folds_marks=not from_rules) | {
        "pairs": numpy.zeros((len(Kind), len(Kind)), "uint8"),
        "lexicon_keys": numpy.zeros(0, "uint32"),
        "lexicon": numpy.zeros(0, "uint8"),
        "weight_keys": numpy.zeros(0, "uint32"),
        "weights": numpy.zeros((0, 2), "int16"),
    }
    blank = Tokenizer(arrays).native
    is_quiet, endings = _quiet_gaps(blank, folds, unspaced)
    is_joinable = joinable_pairs(blank, folds)
    arrays["pairs"] = (PairFlag.QUIET * is_quiet + PairFlag.JOINABLE * is_joinable).astype("uint8")
    lexicon = Lexicon(blank, folds, endings, abbreviations, unspaced)
    # With its own words in the lexicon, a fold would teach that every word is there.
    readers = (Tokenizer(arrays | lexicon.arrays(n), unspaced).native for n in range(N_FOLDS))
    parts = [_learn_cuts(readers, folds, RULE_COST if from_rules else CUT_COST)]
    expansions = find_expansions(folds)
    native = Tokenizer(arrays, unspaced, expansions).native
    if is_joinable.any():
        parts.append(learn_joins(native, folds))
    if expansions:
        parts.append(learn_expansions(native, [*folds, Gold(decided)] if decided else folds))
    arrays["weight_keys"], arrays["weights"] = merged(*parts)
    return Tokenizer(arrays | lexicon.arrays(), unspaced, expansions)


def compact(tokenizer: Tokenizer) -> Tokenizer:
    """With coarser weights, if there are so many that they are much of a model's size."""
    description, arrays = tokenizer.to_saved()
    if len(arrays["weights"]) <= MAX_FINE_WEIGHTS:
        return tokenizer
    rounded = WEIGHT_STEP * numpy.rint(arrays["weights"] / WEIGHT_STEP).clip(-4095, 4095)
    return Tokenizer.from_saved(description, arrays | {"weights": rounded.astype("int16")})


def _quiet_gaps(
    native: NativeTokenizer, folds: Sequence[Gold], unspaced: bool
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Which pairs of kinds are quiet, and the keys of the endings that are cut off at them."""
    rows = [native.gaps(fold.data, fold.ends)[0] for fold in folds]
    verdicts = numpy.concatenate(
        [fold.verdicts[own[:, 0]] for fold, own in zip(folds, rows, strict=True)]
    )
    _, pairs, keys, lengths = numpy.concatenate(rows).T
    n_gaps, n_cuts = (
        numpy.bincount(own, minlength=len(Kind) ** 2).reshape(len(Kind), -1)
        for own in (pairs, pairs[verdicts != KEEP])
    )
    may_be_quiet = numpy.diag(numpy.arange(len(Kind)) <= Kind.DIGIT)
    may_be_quiet[Kind.UPPER, Kind.LOWER] = True
    is_quiet = may_be_quiet & (n_cuts <= QUIET_SHARE * n_gaps)
    # A cut that is seen once, and isn't in a multiword token, is somebody's slip.
    is_ending = is_quiet.ravel()[pairs] & (verdicts != KEEP) & (lengths <= MAX_ENDING)
    endings, counts = numpy.unique(keys[is_ending].repeat(verdicts[is_ending]), return_counts=True)
    return is_quiet, endings[counts > 1]


def _learn_cuts(readers: Iterable[NativeTokenizer], folds: Sequence[Gold], cost: float) -> Weights:
    counts: defaultdict[bytes, list[int]] = defaultdict(lambda: [0, 0, 0])
    for reader, fold in zip(readers, folds, strict=True):
        rows, keys = reader.gaps(fold.data, fold.ends, fold.verdicts.tobytes())
        for own, verdict in zip(keys, fold.verdicts[rows[:, 0]].tolist(), strict=True):
            counts[own][verdict] += 1
    kept, tokens, words = numpy.array(list(counts.values())).reshape(-1, 3).T
    # Equal gaps vote, and a crowd counts for less than its size: heavy examples that contradict
    # each other would keep the weights from settling.
    margins = tokens + words - kept, (words - tokens) * words.any()
    return learn_weights(list(counts), *((own > 0, cost * numpy.sqrt(abs(own))) for own in margins))
