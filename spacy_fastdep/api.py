"""The ways to open a model: `Parser` gives arrays, and `load` a spaCy pipeline."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from . import pretrained
from .annotations import Annotations
from .errors import UserError
from .runtime import tokenizer_file
from .runtime.annotator import TOKENIZERS, Annotator, CoreAnnotator
from .runtime.core import ParserCore
from .runtime.inputs import check_size, sentences_of, texts_of
from .storage import model_files
from .storage.folders import BUNDLED, LoneParser, lone_parser, resolved

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

# Places in the text, and in Arrow's strings, are held in 32 bits.
MAX_CHARACTERS = 200_000_000


class ParseResult:
    """The parses of some documents, in the order that they were given."""

    def __init__(self, annotations: Annotations, layout: str, n_threads: int) -> None:
        self._annotations, self._layout, self._n_threads = annotations, layout, n_threads

    def __len__(self) -> int:
        return len(self._annotations.bounds) - 1

    def to_arrow(self, layout: str = "documents") -> Any:
        """A `pyarrow.Table` as in the Parquet output, whose rows are "documents" or "words"."""
        from .formats.arrow import to_arrow
        from .formats.word_rows import LAYOUTS

        if layout not in LAYOUTS:
            raise UserError(f"the layout must be {' or '.join(LAYOUTS)}, not {layout!r}")
        return to_arrow(self._annotations, layout=layout, n_threads=self._n_threads)

    def to_conllu(self) -> str:
        from .formats.conllu.conversion import write_conllu

        parts: list[bytes] = []
        write_conllu(self._annotations, parts.append, self._layout, n_threads=self._n_threads)
        return b"".join(parts).decode()

    def to_docs(self, vocab: "Vocab") -> list["Doc"]:
        from .pipeline.docs.conversion import to_docs

        return to_docs(self._annotations, vocab)


class Parser:
    """Make one with `Parser.load`. Threads may share it, and it can be pickled.

    >>> Parser.load("en_ewt_fast").parse(["Otters swim."]).to_arrow()["deprels"].to_pylist()
    [['nsubj', 'root', 'punct']]
    """

    def __init__(self, annotator: Annotator, bundled: tuple | None = None) -> None:
        self._annotator, self._bundled = annotator, bundled

    @classmethod
    def load(
        cls,
        model: str | os.PathLike | None = None,
        threads: int = 1,
        gpu_id: int = -1,
        tokenizer: str = "model",
        beam: int | None = None,
    ) -> "Parser":
        """`model` is a bundled model or its language, an installed pipeline or a pipeline's folder.

        It is en_ewt_fast by default. `tokenizer` is "model" for the model's own, or "spacy" for
        spaCy's. `beam` is the most states to keep. By default it is the pipeline's own setting.
        """
        _check_threads(threads)
        name, options = _name(model), (threads, gpu_id, tokenizer, beam)
        # It may be unpickled beside a folder of that name.
        bundled = (BUNDLED + name, *options) if name in pretrained.LANGUAGES else None
        return cls(open_annotator(name, *options), bundled)

    def __reduce__(self) -> tuple:
        # A bundled model is on every machine that can unpickle it. A folder may not be.
        return (Parser.load, self._bundled) if self._bundled else (Parser, (self._annotator,))

    def parse(self, texts: Iterable[str | None] | Any) -> ParseResult:
        """Each text is a document. `texts` may be a column, and a null is an empty text."""
        parsed = self._annotator.parse_text(texts_of(texts, MAX_CHARACTERS), "lines")
        return ParseResult(parsed, "lines", self._annotator.n_threads)

    def parse_words(self, sentences: Iterable[Sequence[str]] | Any) -> ParseResult:
        """Each list of words is one sentence, and becomes a document."""
        from .formats.conllu.conversion import from_words

        lists = [(words, [True] * len(words)) for words in sentences_of(sentences)]
        check_size((word for words, _ in lists for word in words), MAX_CHARACTERS)
        given = from_words(lists, [str(n + 1) for n in range(len(lists))])
        return ParseResult(self._annotator.parse_words(given), "tokens", self._annotator.n_threads)


def load(
    model: str | os.PathLike | None = None,
    threads: int | None = None,
    beam: int | None = None,
    *,
    tokenizer: str = "model",
    vocab: "Vocab | bool" = True,
    disable: str | Iterable[str] = (),
    enable: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    config: Mapping[str, Any] = {},
) -> "Language":
    """A whole spaCy pipeline. See `Parser.load` and `spacy.load` for the arguments."""
    from .pipeline.loading import load_pipeline, open_pipeline

    if threads is not None:
        _check_threads(threads)
    _check_tokenizer(tokenizer)
    given = _name(model), threads, tokenizer, beam
    if vocab is True and not (disable or enable or exclude or config):
        return load_pipeline(*given)
    return open_pipeline(
        *given, vocab=vocab, disable=disable, enable=enable, exclude=exclude, config=config
    )


def open_annotator(
    model: str, n_threads: int, gpu_id: int, tokenizer: str = "model", beam: int | None = None
) -> Annotator:
    """Imports spaCy only for a pipeline that needs it."""
    _check_tokenizer(tokenizer)
    if lone := lone_parser(model):
        saved = model_files.read_folder(lone.component)
        if saved.inventory and saved.settings.reads_only_words:
            core = ParserCore(saved, gpu_id)
            options = n_threads, lone.omitted, lone.beam if beam is None else beam
            return CoreAnnotator(core, _splitter(lone, core, tokenizer), *options)
    from .pipeline.annotator import annotator_for
    from .pipeline.devices import on_device
    from .pipeline.loading import load_pipeline

    with on_device(gpu_id):
        return annotator_for(load_pipeline(model, n_threads, tokenizer, beam), gpu_id)


def _splitter(lone: LoneParser, core: ParserCore, tokenizer: str) -> Any:
    """A saved pipeline keeps its own tokenizer, which a user may have changed."""
    if lone.tokenizer and not lone.is_learned:
        return partial(_spacy_splitter, lone.lang, lone.tokenizer.read_bytes())
    own = None
    if tokenizer == "model":
        own = tokenizer_file.read(lone.tokenizer).tokenizer if lone.tokenizer else core.tokenizer
    return own or partial(_spacy_splitter, lone.lang, None)


def _spacy_splitter(lang: str, saved: bytes | None) -> Any:
    from .pipeline.spacy_tokens import SpacySplitter

    return SpacySplitter.from_saved(lang, saved)


def _name(model: str | os.PathLike | None) -> str:
    if model is None:
        return pretrained.DEFAULT
    return resolved(model) if isinstance(model, str) else os.path.abspath(model)


def _check_threads(threads: object) -> None:
    if type(threads) is not int or threads < 1:
        raise UserError(f"threads must be at least 1, not {threads!r}")


def _check_tokenizer(tokenizer: object) -> None:
    if tokenizer not in TOKENIZERS:
        raise UserError(f"the tokenizer must be {' or '.join(TOKENIZERS)}, not {tokenizer!r}")
