"""`Parser`, for people who want arrays and no Docs. `docs/parser.md` describes it."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from . import pretrained
from .annotations import Annotations, Document
from .errors import UserError
from .formats.conllu.conversion import from_words, write_conllu
from .parser import storage
from .parser.annotator import Annotator, CoreAnnotator
from .parser.core import ParserCore
from .parser.folders import lone_parser

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

# Places in the text, and in Arrow's strings, are held in 32 bits.
MAX_CHARACTERS = 200_000_000


class ParseResult:
    """The parses of some documents, in the order that they were given."""

    def __init__(self, annotations: Annotations, layout: str) -> None:
        self._annotations, self._layout = annotations, layout

    def __len__(self) -> int:
        return len(self._annotations.bounds) - 1

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a row for each document, as in the Parquet output."""
        from .formats.arrow import to_arrow

        return to_arrow(self._annotations)

    def to_conllu(self) -> str:
        parts: list[bytes] = []
        write_conllu(self._annotations, parts.append, self._layout)
        return b"".join(parts).decode()

    def to_docs(self, vocab: "Vocab") -> list["Doc"]:
        from .pipeline.docs.conversion import to_docs

        return to_docs(self._annotations, vocab)


class Parser:
    """Make one with `Parser.load`. Threads may share it, and it can be pickled.

    >>> Parser.load("en_ewt_fast").parse(["Otters swim."]).to_arrow()["deprels"].to_pylist()
    [['nsubj', 'root', 'punct']]
    """

    def __init__(self, annotator: Annotator, bundled: tuple[str, int, int] | None = None) -> None:
        self._annotator, self._bundled = annotator, bundled

    @classmethod
    def load(
        cls, model: str | os.PathLike = pretrained.DEFAULT, threads: int = 1, gpu_id: int = -1
    ) -> "Parser":
        """`model` is a bundled model, an installed pipeline or a pipeline's folder."""
        if type(threads) is not int or threads < 1:
            raise UserError(f"threads must be at least 1, not {threads!r}")
        name = model if isinstance(model, str) else os.path.abspath(model)
        bundled = (name, threads, gpu_id) if name in pretrained.LANGUAGES else None
        return cls(open_annotator(name, threads, gpu_id), bundled)

    def __reduce__(self) -> tuple:
        # A bundled model is on every machine that can unpickle it. A folder may not be.
        return (Parser.load, self._bundled) if self._bundled else (Parser, (self._annotator,))

    def parse(self, texts: Iterable[str | None] | Any) -> ParseResult:
        """Each text is a document. `texts` may be an Arrow array, and a null is an empty text."""
        documents = [
            Document(_checked("" if text is None else text, f"text {n}"), str(n))
            for n, text in enumerate(_as_list(texts), 1)
        ]
        _check_size(document.text for document in documents)
        return ParseResult(self._annotator.parse_text(documents, "lines"), "lines")

    def parse_words(self, sentences: Iterable[Sequence[str]] | Any) -> ParseResult:
        """Each list of words is one sentence, and becomes a document."""
        lists = []
        for n, sentence in enumerate(_as_list(sentences), 1):
            if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable | None):
                raise UserError(f"sentence {n} must be a list of words, not {sentence!r:.40}")
            words = [_checked(word, f"a word of sentence {n}") for word in _as_list(sentence)]
            if not all(map(str.strip, words)):
                raise UserError(f"sentence {n} has a word that is empty or only whitespace")
            lists.append((words, [True] * len(words)))
        _check_size(word for words, _ in lists for word in words)
        given = from_words(lists, [str(n + 1) for n in range(len(lists))])
        return ParseResult(self._annotator.parse_words(given), "tokens")


def open_annotator(model: str, n_threads: int, gpu_id: int) -> Annotator:
    """Imports spaCy only for a pipeline that needs it."""
    if lone := lone_parser(model):
        saved = storage.read_folder(lone.component)
        if saved.inventory and saved.settings.reads_only_words:
            own_rules = lone.tokenizer.read_bytes() if lone.tokenizer else None
            rules = partial(_spacy_rules, lone.lang, own_rules)
            return CoreAnnotator(ParserCore(saved, gpu_id), rules, n_threads, lone.sets_tags)
    from .pipeline.annotator import annotator_for
    from .pipeline.devices import on_device
    from .pipeline.loading import load_pipeline

    with on_device(gpu_id):
        return annotator_for(load_pipeline(model, n_threads), gpu_id)


def _spacy_rules(lang: str, saved: bytes | None) -> Any:
    from .pipeline.spacy_tokens.loading import saved_rules

    return saved_rules(lang, saved)


def _as_list(items: Any) -> list:
    if items is None or isinstance(items, str | bytes):
        return [] if items is None else [items]
    return items.to_pylist() if hasattr(items, "to_pylist") else list(items)


def _checked(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise UserError(f"{name} must be a string, not {text!r:.40}")
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        raise UserError(f"{name} holds half of a surrogate pair, which is no character") from None
    return text


def _check_size(texts: Iterable[str]) -> None:
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise UserError(f"one call takes at most {MAX_CHARACTERS:,} characters: parse in batches")
