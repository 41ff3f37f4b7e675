"""Learning what depends on a token's neighbours: inner spaces, and unspelled multiword tokens."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from os.path import commonprefix

import numpy

from ...runtime.text.tokenizer.codes import Kind
from ...runtime.text.tokenizer.expansions import Expansion
from ...runtime.text.tokenizer.model import MAX_EXPANSIONS
from ...runtime.text.tokenizer.native import NativeTokenizer
from .classifier import Weights, learn_weights
from .gold import Gold
from .texts import GoldToken

MIN_JOINS = 3
# The different tokens that must show an ending before it is a rule.
MIN_STEMS, MIN_ENDING = 2, 5
JOIN_COST, EXPANSION_COST = 0.3, 0.05
_INNER_SPACE = re.compile(r"\s+")


def joinable_pairs(native: NativeTokenizer, folds: Sequence[Gold]) -> numpy.ndarray:
    """The pairs of kinds that words have on the two sides of an inner space."""
    counts = numpy.zeros(len(Kind) ** 2, int)
    for fold in folds:
        for form, count in fold.counts.items():
            for space in _INNER_SPACE.finditer(form):
                pair = (form[space.start() - 1] + form[space.end()]).encode()
                counts[native.gaps(pair, [len(pair)])[0][:, 1]] += count
    return counts.reshape(len(Kind), -1) >= MIN_JOINS


def learn_joins(native: NativeTokenizer, folds: Sequence[Gold]) -> Weights:
    def parts(fold: Gold) -> tuple[numpy.ndarray, list[int], Callable[[int], bool]]:
        spans = []
        for piece, (start, end) in zip(fold.pieces, fold.spans.tolist(), strict=True):
            for space in _INNER_SPACE.finditer(piece.form):
                spans.append((start, end - len(piece.form[space.start() :].encode())))
                start = end - len(piece.form[space.end() :].encode())
            spans.append((start, end))
        own = numpy.array(spans, "int32").reshape(-1, 2)
        bounds = own[:, 0].searchsorted([0, *fold.ends]).tolist()
        return own, bounds, lambda part: not fold.verdicts[own[part, 0]]

    return _learn(native, folds, parts, True, JOIN_COST)


def find_expansions(folds: Sequence[Gold]) -> list[Expansion]:
    """Each token's commonest words, in lower case, and the endings that several tokens share."""
    seen: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for token in (piece for fold in folds for piece in fold.pieces if piece.words):
        seen[token.form.lower()][tuple(word.lower() for word in token.words)] += 1
    wholes = [Expansion(form, False, own.most_common(1)[0][0]) for form, own in seen.items()]
    endings = {
        rule.text: rule
        for rule, count in reversed(Counter(_endings(wholes)).most_common())
        if count >= MIN_STEMS
    }
    needed = [rule for rule in wholes if not set(_endings([rule])) & set(endings.values())]
    needed.sort(key=lambda rule: -seen[rule.text].total())
    return [*endings.values(), *needed][:MAX_EXPANSIONS]


def _endings(wholes: list[Expansion]) -> Iterator[Expansion]:
    for text, _, words, _ in wholes:
        size = len(commonprefix([text, words[0]]))
        ending = text[size:]
        # Plain letters are too weak a sign: Italian "cavallo" is no "cava lo".
        if size > 1 and (
            ending[:1] == "-" or (len(ending) >= MIN_ENDING and not ending[0].isascii())
        ):
            yield Expansion(ending, True, words[1:], words[0][size:])


def learn_expansions(native: NativeTokenizer, folds: Sequence[Gold]) -> Weights:
    def pieces(fold: Gold) -> tuple[numpy.ndarray, list[int], Callable[[int], bool]]:
        tokens: list[GoldToken] = fold.pieces
        return fold.spans, fold.bounds, lambda piece: bool(tokens[piece].words)

    return _learn(native, folds, pieces, False, EXPANSION_COST)


def _learn(
    native: NativeTokenizer, folds: Sequence[Gold], read: Callable, joins: bool, cost: float
) -> Weights:
    examples, answers = [], []
    for fold in folds:
        spans, bounds, answer = read(fold)
        asked = native.neighbour_keys(fold.data, spans, bounds, joins)
        examples += [keys for _, keys in asked]
        answers += [answer(token) for token, _ in asked]
    return learn_weights(examples, (numpy.array(answers), numpy.full(len(answers), cost)))
