"""A learned tokenizer: its state as plain data, and its steps in order."""

from collections.abc import Mapping, Sequence
from copy import copy
from itertools import pairwise
from typing import Any

import numpy

from ....annotations import encoded
from ....errors import UserError
from ..lexicon import Lexicon, Lexicons
from ..normalizer import normalized
from .codes import N_CHARACTER_ROWS, Kind
from .expansions import Expansion
from .inner_cases import cuts_for
from .native import NativeTokenizer
from .special_cases import CaseFinder
from .splitter import Splitter
from .tokens import Tokens

# The version of the hashes and features that the arrays' keys come from.
FEATURES = 1
# A rule's number is held in 16 bits.
MAX_EXPANSIONS = 2**15 - 1
# In characters. Finding a case costs, at each word, a step for each word that it might cover.
MAX_CASE = 200
_TYPES = {
    "character_values": "int32",
    "character_runs": "int32",
    "pairs": "uint8",
    "lexicon_keys": "uint32",
    "lexicon": "uint8",
    "weight_keys": "uint32",
    "weights": "int16",
}


class Tokenizer:
    """It never changes, so threads may share it. It can be pickled."""

    def __init__(
        self,
        arrays: Mapping[str, numpy.ndarray],
        matches_words: bool = False,
        expansions: Sequence[Expansion] = (),
        special_cases: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """Raises a ValueError that says what is wrong with the arrays."""
        self.arrays, self.matches_words = _checked(arrays), matches_words
        self.expansions = tuple(expansions)
        rule_keys = [(rule.text, rule.is_ending) for rule in self.expansions]
        self.native = NativeTokenizer(self.arrays, rule_keys, matches_words)
        self._lexicons = Lexicons()
        self.special_cases: dict[str, list[str]] = {}
        self._cases: dict[bytes, numpy.ndarray] = {}
        self._add_cases(special_cases)

    def __reduce__(self) -> tuple:
        return Tokenizer.from_saved, self.to_saved()

    def __copy__(self) -> "Tokenizer":
        other = object.__new__(Tokenizer)
        vars(other).update(vars(self))
        return other

    def to_saved(self) -> tuple[dict[str, Any], dict[str, numpy.ndarray]]:
        """What JSON can hold, and the arrays."""
        description = {
            "features": FEATURES,
            "matches_words": self.matches_words,
            "expansions": list(map(_saved_expansion, self.expansions)),
            "special_cases": self.special_cases,
        }
        return description, self.arrays

    @classmethod
    def from_saved(cls, description: Any, arrays: Mapping[str, numpy.ndarray]) -> "Tokenizer":
        """Raises a ValueError that says what is wrong with them."""
        match description:
            case {
                "features": version,
                "matches_words": bool(matches_words),
                "expansions": list(rules),
                "special_cases": dict(cases),
            } if version == FEATURES and len(rules) <= MAX_EXPANSIONS:
                return cls(arrays, matches_words, list(map(_expansion, rules)), cases)
        raise ValueError("the tokenizer's description is damaged, or is from a later release")

    def with_special_cases(self, cases: Mapping[str, Sequence[str]]) -> "Tokenizer":
        """A tokenizer that also gives each of these strings as the tokens that spell it."""
        other = copy(self)
        other._add_cases(cases)
        return other

    def _add_cases(self, cases: Mapping[str, Sequence[str]]) -> None:
        spans = {_case_spans(*case) for case in cases.items()}
        self._cases = self._cases | {text: numpy.array(own, "int32") for text, own in spans}
        self.special_cases = self.special_cases | {text: list(own) for text, own in cases.items()}
        self._case_finder = CaseFinder(self._cases)
        with_cases = self._cut_with_cases if self._cases else None
        self.splitter = Splitter(self.native, self.expansions, with_cases)

    def split(self, data: bytes, ends: list[int]) -> Tokens:
        """`data` is texts end to end in UTF-8, as `annotations.encoded` gives them."""
        return self.splitter.split(data, ends, self._lexicons.current())

    def _cut_with_cases(
        self, data: bytes, ends: list[int], lexicon: Lexicon
    ) -> tuple[Tokens, numpy.ndarray]:
        tokens = self.splitter.cut(data, ends, lexicon)
        if found := self._case_finder.occurrences(data, ends):
            if cuts := cuts_for(self.native, data, tokens, found):
                tokens = self.splitter.cut(data, sorted([*ends, *cuts]), lexicon)
                bounds = tokens.spans[:, 0].searchsorted([0, *ends]).tolist()
                tokens = tokens._replace(bounds=bounds)
            if matches := self._case_finder.find(data, tokens.spans, tokens.bounds):
                return tokens.recut(matches, self._cases)
        return tokens, numpy.zeros(len(tokens.spans), bool)

    def tokens(self, text: str) -> list[tuple[str, list[str]]]:
        """Each token and its words. This is slow, and is for looking at."""
        data, ends = encoded([text])
        spans, starts, _, forms = self.split(data, ends)
        words = [data[start:end].decode() for start, end in spans.tolist()]
        for word, form in enumerate(forms.strings() if forms else ()):
            words[word] = form or words[word]
        return [
            (data[spans[first, 0] : spans[end - 1, 1]].decode(), words[first:end])
            for first, end in pairwise([*numpy.flatnonzero(starts), len(words)])
        ]


def _case_spans(text: Any, tokens: Any) -> tuple[bytes, tuple[tuple[int, int], ...]]:
    is_list = isinstance(tokens, list | tuple) and all(isinstance(one, str) for one in tokens)
    if not isinstance(text, str) or not is_list or not all(tokens) or "".join(tokens) != text:
        raise UserError(f"the tokens of the special case {text!r:.60} must spell it exactly")
    if not text or text != text.strip() or len(text) > MAX_CASE:
        raise UserError(
            f"the special case {text!r:.60} must have from 1 to {MAX_CASE} characters, and no "
            "whitespace at either end"
        )
    # Cases are sought in normalised text.
    tokens = list(map(normalized, tokens))
    whole, spans = "".join(tokens).encode(), []
    end = len(whole.decode().lstrip().encode()) - len(whole)
    for token in tokens:
        end += len(token.encode())
        if word := token.strip().encode():
            start = end - len(token.lstrip().encode())
            spans.append((start, start + len(word)))
    return whole.decode().strip().encode(), tuple(spans)


def _saved_expansion(rule: Expansion) -> list[Any]:
    saved = [rule.text, rule.is_ending, list(rule.words)]
    return [*saved, rule.stem_end] if rule.stem_end else saved


def _expansion(saved: Any) -> Expansion:
    match saved:
        case [str(text), bool(is_ending), list(words)] if len(words) + is_ending > 1 and all(
            isinstance(word, str) and word and word == " ".join(word.split()) for word in words
        ):
            return Expansion(text, is_ending, tuple(words))
        case [str(), True, list(), str(stem_end)] if stem_end.split() == [stem_end]:
            return _expansion(saved[:3])._replace(stem_end=stem_end)
    raise ValueError(f"the tokenizer's expansions cannot hold {saved!r:.60}")


def _checked(arrays: Mapping[str, numpy.ndarray]) -> dict[str, numpy.ndarray]:
    for name, dtype in _TYPES.items():
        if name not in arrays or arrays[name].dtype.name != dtype:
            raise ValueError(f"the tokenizer's {name} is missing, or is not an array of {dtype}")
    own = {name: numpy.ascontiguousarray(arrays[name], dtype) for name, dtype in _TYPES.items()}
    runs, n_listed, n_weights = own["character_runs"], own["lexicon"].size, own["weight_keys"].size
    shapes = [(runs.size,)] * 2 + [(len(Kind),) * 2] + [(n_listed,)] * 2
    for name, shape in zip(_TYPES, [*shapes, (n_weights,), (n_weights, 2)], strict=True):
        if own[name].shape != shape:
            raise ValueError(f"the tokenizer's {name} has the shape {own[name].shape}, not {shape}")
    if runs.sum(dtype="int64") != N_CHARACTER_ROWS or runs.min() < 0:
        raise ValueError("the tokenizer's character_runs do not cover Unicode")
    return own
