"""The ways to open a model: `Parser` gives arrays, and `load` a spaCy pipeline."""

import hashlib
import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from . import pretrained
from .annotations import Annotations, Texts
from .errors import UserError
from .opening import Setup, add_noun_chunks, check_tokenizer, open_any
from .runtime.annotator import Annotator
from .runtime.by_language import ByLanguage
from .runtime.inputs import check_size, ids_of, sentences_of, strings_of, texts_of
from .storage.folders import BUNDLED, resolved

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
        """A `pyarrow.Table` as in the Parquet output, with a row for each of the `layout`.

        That is "documents", "words", "sentences", "entities" or "noun_chunks".
        """
        from .formats.arrow import LAYOUTS, to_arrow

        parsed = replace(self._annotations, source=_name_of_call(self._annotations))
        if layout not in LAYOUTS:
            raise UserError(f"the layout must be one of {', '.join(LAYOUTS)}, not {layout!r}")
        if layout == "noun_chunks":
            add_noun_chunks(parsed)
        return to_arrow(parsed, layout=layout, n_threads=self._n_threads)

    def to_conllu(self) -> str:
        from .formats.conllu.conversion import write_conllu

        parts: list[bytes] = []
        write_conllu(self._annotations, parts.append, self._layout, n_threads=self._n_threads)
        return b"".join(parts).decode()

    def to_docs(self, vocab: "Vocab") -> list["Doc"]:
        from .pipeline.docs.conversion import to_docs

        return to_docs(self._annotations, vocab)


def _name_of_call(parsed: Annotations) -> str:
    """From the call's input alone, so that tables from any calls and processes can be joined."""
    assert parsed.surface
    documents, data, ends, *_ = parsed.surface
    ids = documents.ids if isinstance(documents, Texts) else [one.id for one in documents]
    digest = hashlib.sha256(json.dumps([ends, ids]).encode())
    digest.update(data)
    return f"batch-{digest.hexdigest()[:16]}"


class Parser:
    """Make one with `Parser.load`. Threads may share it, and it can be pickled.

    >>> Parser.load("en_ewt_fast").parse(["Otters swim."]).to_arrow()["deprels"].to_pylist()
    [['nsubj', 'root', 'punct']]
    """

    def __init__(self, annotator: Annotator | ByLanguage, bundled: tuple | None = None) -> None:
        self._annotator, self._bundled = annotator, bundled

    @classmethod
    def load(
        cls,
        model: str | os.PathLike | None = None,
        threads: int = 1,
        gpu_id: int = -1,
        tokenizer: str = "model",
        beam: int | None = None,
        probabilities: bool = False,
    ) -> "Parser":
        """`model` is a bundled model or its language, an installed pipeline or a pipeline's folder.

        It is en_ewt_fast by default, and "auto" chooses a bundled model for each text. `tokenizer`
        is "model" for the model's own, or "spacy" for spaCy's. `beam` is the most states to keep.
        By default it is the pipeline's own setting. `probabilities` adds `arc_prob` to the results.
        """
        _check_threads(threads)
        name, setup = _name(model), Setup(threads, gpu_id, tokenizer, beam, probabilities)
        is_bundled = name in pretrained.LANGUAGES or name == pretrained.AUTO
        # It may be unpickled beside a folder of that name.
        return cls(open_any(name, setup), (BUNDLED + name, *setup) if is_bundled else None)

    def __reduce__(self) -> tuple:
        # A bundled model is on every machine that can unpickle it. A folder may not be.
        return (Parser.load, self._bundled) if self._bundled else (Parser, (self._annotator,))

    def parse(
        self, texts: Iterable[str | None] | Any, ids: Any = None, langs: Any = None
    ) -> ParseResult:
        """Each text is a document. `texts` may be a column, and a null is an empty text.

        `ids` name the texts. `langs`, for the model "auto", gives their languages where it can.
        """
        given, annotator = texts_of(texts, MAX_CHARACTERS), self._annotator
        if ids is not None:
            given.ids = ids_of(ids, len(given))
        if isinstance(annotator, ByLanguage):
            parsed = annotator.parse_text(given, "lines", _languages(given, langs))
        else:
            _refuse_languages(langs)
            parsed = annotator.parse_text(given, "lines")
        return ParseResult(parsed, "lines", annotator.n_threads)

    def parse_words(
        self, sentences: Iterable[Sequence[str]] | Any, ids: Any = None, langs: Any = None
    ) -> ParseResult:
        """Each list of words is one sentence, and becomes a document."""
        from .formats.conllu.conversion import from_words

        lists, annotator = sentences_of(sentences), self._annotator
        check_size((word for words in lists for word in words), MAX_CHARACTERS)
        names = ids_of(range(1, len(lists) + 1) if ids is None else ids, len(lists))

        def given(numbers: Sequence[int] | None) -> Annotations:
            numbers = range(len(lists)) if numbers is None else numbers
            spaced = [(lists[n], [True] * len(lists[n])) for n in numbers]
            return from_words(spaced, [names[n] for n in numbers])

        if isinstance(annotator, ByLanguage):
            chosen = _languages(Texts.of(map(" ".join, lists)), langs)
            parsed = annotator.gathered(
                chosen, lambda of, n: annotator.of(of).parse_words(given(n))
            )
        else:
            _refuse_languages(langs)
            parsed = annotator.parse_words(given(None))
        return ParseResult(parsed, "tokens", annotator.n_threads)


def _languages(texts: Texts, langs: Any) -> list[str]:
    from .languages import choice, codes

    langs = [langs] * len(texts) if isinstance(langs, str) else langs
    names = [] if langs is None else strings_of(langs, "language", len(texts))
    given = [name and codes.code_of(name) for name in names]
    chosen, quoted = choice.choose(texts, choice.survey(texts, given), given)
    if missing := set(chosen) - pretrained.DEFAULTS.keys():
        number = min(map(chosen.index, missing))
        raise UserError(f"text {number + 1}: {codes.no_model(chosen[number])}")
    for code, count in quoted.items():
        warnings.warn(codes.taken_for_quotations(code, count), stacklevel=3)
    return chosen


def _refuse_languages(langs: Any) -> None:
    if langs is not None:
        raise UserError('`langs` chooses among the bundled models, so it needs Parser.load("auto")')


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
    check_tokenizer(tokenizer)
    given = _name(model), threads, tokenizer, beam
    if vocab is True and not (disable or enable or exclude or config):
        return load_pipeline(*given)
    return open_pipeline(
        *given, vocab=vocab, disable=disable, enable=enable, exclude=exclude, config=config
    )


def _name(model: str | os.PathLike | None) -> str:
    if model is None:
        return pretrained.DEFAULT
    return resolved(model) if isinstance(model, str) else os.path.abspath(model)


def _check_threads(threads: object) -> None:
    if type(threads) is not int or threads < 1:
        raise UserError(f"threads must be at least 1, not {threads!r}")
