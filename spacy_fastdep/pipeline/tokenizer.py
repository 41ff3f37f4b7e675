"""The learned tokenizer as spaCy's `nlp.tokenizer`. `docs/api.md` describes it."""

import weakref
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy
from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from .. import pretrained
from ..annotations import Column, Utf8
from ..errors import UserError
from ..pretrained.credits import Credits
from ..runtime import tokenizer_file
from ..runtime.text.tokenizer.model import Tokenizer
from ..runtime.tokenizer_file import SavedTokenizer
from ..storage.parts import TOKENIZER_V1
from . import credits
from .docs import word_lists
from .docs.builder import DocBuilder, NormTable
from .docs.norms import of_language

_SPACY_SETTINGS = {"prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match"}
_SPACY_SETTINGS |= {"rules", "faster_heuristics", "max_cache_size"}
_SPACY_METHODS = {"explain", "find_prefix", "find_suffix", "find_infix"}
_NO_RULES = (
    "fast_dep's tokenizer is learned, and has no `{}`. Call its add_special_case, or get spaCy's "
    'tokenizer with spacy_fastdep.load(model, tokenizer="spacy").'
)


class DocTokenizer:
    def __init__(
        self,
        vocab: Vocab,
        saved: SavedTokenizer | None = None,
        bundled: str | None = None,
        nlp: Language | None = None,
    ) -> None:
        """The `bundled` model's tokenizer is loaded only if nothing saved comes first."""
        self._vocab, self._builder = vocab, DocBuilder(vocab)
        self._saved, self._bundled = saved, bundled
        self._host = None if nlp is None else weakref.ref(nlp)
        word_lists.register()

    def __reduce__(self) -> tuple:
        return DocTokenizer, (self.vocab, self._saved, self._bundled)

    def __setattr__(self, name: str, value: object) -> None:
        if name in _SPACY_SETTINGS:
            raise UserError(_NO_RULES.format(name))
        super().__setattr__(name, value)

    def __getattr__(self, name: str) -> NoReturn:
        if name in _SPACY_SETTINGS or name in _SPACY_METHODS:
            raise AttributeError(_NO_RULES.format(name))
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @property
    def vocab(self) -> Vocab:
        return self._vocab

    @property
    def credits(self) -> Credits | None:
        return self._saved.credits if self._saved else None

    @property
    def has_learned(self) -> bool:
        if self._saved is None and self._bundled is not None:
            self._adopt(tokenizer_file.of_bundled(self._bundled))
        return self._saved is not None

    @cached_property
    def _language_norms(self) -> NormTable | None:
        return of_language(self.vocab.lang)

    def _adopt(self, saved: SavedTokenizer | None) -> "DocTokenizer":
        old, self._saved = self.credits, saved
        credits.follow(self._host() if self._host else None, old, self.credits)
        return self

    @property
    def saved(self) -> SavedTokenizer:
        if not self.has_learned or self._saved is None:
            raise UserError(
                f"{TOKENIZER_V1} has learned nothing: set its `pretrained` to a "
                "bundled model that has a tokenizer, or open a pipeline that `fastdep train` wrote"
            )
        return self._saved

    def __call__(self, text: str) -> Doc:
        data = text.encode()
        spans, token_starts, _, forms = self.saved.tokenizer.split(data, [len(data)])
        positions = numpy.empty(len(spans), "int32")
        return self.doc_of(text, (data, 0, len(data)), spans, token_starts, forms, positions)

    def doc_of(
        self,
        text: str,
        place: tuple[Utf8, int, int],
        spans: numpy.ndarray,
        token_starts: numpy.ndarray,
        forms: Column | None,
        positions: numpy.ndarray,
    ) -> Doc:
        """For a text that has been split. `positions` is given each word's token."""
        tokenizer, norms, has_language_norms, _ = self.saved
        table = self._language_norms if has_language_norms else None
        doc = self._builder.build(*place, spans, token_starts, positions, table)
        if forms is not None:
            word_lists.list_words(doc, positions, *forms)
        for case in norms:
            if case in text:
                _set_norms(doc, tokenizer.special_cases[case], norms[case])
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def add_special_case(self, string: str, substrings: Iterable[Mapping[Any, str]]) -> None:
        """As in spaCy: each of the `substrings` has an ORTH, and may have a NORM."""
        pieces = [intify_attrs(dict(one), _do_deprecated=True) for one in substrings]
        if any(ORTH not in one or one.keys() - {ORTH, NORM} for one in pieces):
            raise UserError(
                f"each token of the special case {string!r:.60} needs an ORTH, and may have only "
                "a NORM besides"
            )
        tokenizer = self.saved.tokenizer.with_special_cases({string: [one[ORTH] for one in pieces]})
        norms = {case: own for case, own in self.saved.norms.items() if case != string}
        if any(own := [one.get(NORM, "") for one in pieces]):
            norms[string] = own
        self._saved = self.saved._replace(tokenizer=tokenizer, norms=norms)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_tokenization(examples)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return tokenizer_file.encode(self.saved)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "DocTokenizer":
        return self._adopt(tokenizer_file.decode(data, "the saved bytes"))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "DocTokenizer":
        return self._adopt(tokenizer_file.read(Path(path)))


def make_tokenizer(name: str | None, nlp: Language) -> DocTokenizer:
    return DocTokenizer(nlp.vocab, bundled=pretrained.choose(name, nlp.lang), nlp=nlp)


def install(nlp: Language, tokenizer: Tokenizer) -> None:
    """Make it the pipeline's tokenizer, in the config too, so that it is saved and loaded."""
    nlp.tokenizer = DocTokenizer(nlp.vocab, SavedTokenizer(tokenizer, {}), nlp=nlp)
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": TOKENIZER_V1, "pretrained": None}


def _set_norms(doc: Doc, pieces: list[str], norms: list[str]) -> None:
    firsts = numpy.flatnonzero(doc.to_array(ORTH) == numpy.uint64(doc.vocab.strings[pieces[0]]))
    for first in firsts.tolist():
        tokens = doc[first : first + len(pieces)]
        if [token.text for token in tokens] == pieces and tokens.text == "".join(pieces):
            for token, norm in zip(tokens, norms, strict=True):
                token.norm_ = norm or token.norm_
