"""spaCy's own tokens, for `--tokenizer spacy` and for models saved without a tokenizer."""

import re
import threading
from collections.abc import Iterator
from itertools import pairwise

import numpy
import spacy
from spacy.attrs import IDX, LENGTH
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from ..errors import UserError
from ..runtime.text.normalizer import normalized
from ..runtime.text.tokenizer.tokens import Tokens

# Each affix costs spaCy a pass over the rest, so it takes hours over a long row of "=". After this
# many on one side, the rest is one token.
MAX_AFFIXES = 200
# A tokenizer keeps every word that it has met, so it is replaced when it has this many.
MAX_LEXEMES = 300_000
_LONG_CHUNK = re.compile(rf"(?<!\S)\S{{{MAX_AFFIXES + 1},}}")
_PATTERNS = "prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match"


class SpacySplitter:
    """Threads may share one."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._original, self._lock = tokenizer, threading.Lock()
        self._tokenizer = self._copy()

    @classmethod
    def from_saved(cls, lang: str, saved: bytes | None) -> "SpacySplitter":
        """With nothing `saved`, the language's own rules."""
        if saved is None:
            return cls(rule_tokenizer(lang))
        try:
            return cls(Tokenizer(Vocab()).from_bytes(saved))
        except Exception as error:  # msgpack and re each fail in their own ways
            raise UserError(f"cannot load the pipeline's tokenizer: {error}") from None

    def split(self, data: bytes, ends: list[int]) -> Tokens:
        texts = [data[start:end].decode() for start, end in pairwise([0, *ends])]
        found, offset = [numpy.zeros((0, 2), "int64")], 0
        with self._lock:
            for text in texts:
                found += self._places(text, offset)
                offset += len(text)
        starts, lengths = numpy.concatenate(found).T
        spans = _visible(numpy.stack([starts, starts + lengths], 1), "".join(texts))
        if not data.isascii():
            spans = numpy.flatnonzero(numpy.frombuffer(data + b" ", "int8") >= -64)[spans]
        bounds = spans[:, 0].searchsorted([0, *ends]).tolist()
        return Tokens(spans.astype("int32"), numpy.ones(len(spans), bool), bounds)

    def _places(self, text: str, offset: int) -> Iterator[numpy.ndarray]:
        """Arrays of the tokens' starts and lengths, in characters."""
        done = 0
        for chunk in _LONG_CHUNK.finditer(text):
            if cuts := self._endless_affixes(chunk[0]):
                yield self._tokenized(text[done : chunk.start()], offset + done)
                starts = numpy.array(cuts[:-1]) + offset + chunk.start()
                yield numpy.stack([starts, numpy.diff(cuts)], 1)
                done = chunk.end()
        yield self._tokenized(text[done:], offset + done)

    def _tokenized(self, text: str, offset: int) -> numpy.ndarray:
        if len(self._tokenizer.vocab) > MAX_LEXEMES:
            self._tokenizer = self._copy()
        places = self._tokenizer(text).to_array([IDX, LENGTH]).view("int64")
        places[:, 0] += offset
        return places

    def _endless_affixes(self, chunk: str) -> list[int]:
        """The bounds of the tokens of a chunk that has too many affixes, or else nothing."""
        starts, ends = [0], [len(chunk)]
        while max(len(starts), len(ends)) <= MAX_AFFIXES:
            prefix = self._original.find_prefix(chunk[starts[-1] : ends[-1]])
            suffix = self._original.find_suffix(chunk[starts[-1] + prefix : ends[-1]])
            if not prefix and not suffix:
                return []
            if prefix:
                starts.append(starts[-1] + prefix)
            if suffix:
                ends.append(ends[-1] - suffix)
        return sorted({*starts, *ends})

    def _copy(self) -> Tokenizer:
        # With a bare Vocab, which works out no attributes for a new word.
        original = self._original
        return Tokenizer(
            Vocab(),
            original.rules,
            faster_heuristics=original.faster_heuristics,
            max_cache_size=MAX_LEXEMES,
            **{name: getattr(original, name) for name in _PATTERNS},
        )


def _visible(spans: numpy.ndarray, text: str) -> numpy.ndarray:
    """Without the tokens that hold only whitespace and invisible characters."""
    firsts = numpy.frombuffer(text.encode("utf-32-le"), "<u4")[spans[:, 0]]
    blanks = [code for code in numpy.unique(firsts).tolist() if not normalized(chr(code)).strip()]
    is_blank = numpy.isin(firsts, blanks)
    is_blank[is_blank] = [not normalized(text[a:b]).strip() for a, b in spans[is_blank].tolist()]
    return spans[~is_blank]


def rule_tokenizer(lang: str) -> Tokenizer:
    """The language's rules, even where spaCy would call another library, as for Japanese."""
    config = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
    return spacy.blank(lang, config=config).tokenizer  # type: ignore[return-value]
