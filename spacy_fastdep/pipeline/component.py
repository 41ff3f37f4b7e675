"""The `fast_dep` component. `docs/api.md` describes its public methods."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy
from spacy.pipeline.lemmatizer import lemmatizer_score
from spacy.pipeline.morphologizer import morphologizer_score  # type: ignore[import-not-found]
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import COLUMNS, Annotations
from ..errors import UserError
from ..model.architectures import build
from ..runtime.core import Options, checked_beam, finds_own_words
from ..runtime.text.tokenizer.model import Tokenizer
from . import columns, host
from .devices import gpu_id_of, on_same_device
from .docs import other_tokens, probabilities
from .learning_pipe import LearningPipe

Predict = Callable[[list[Doc]], Annotations]
_OPTIONS = ("n_threads", "set_tags", "overwrite_tags", "set_probabilities", "scorer")
_OPTIONS += ("set_lemmas", "set_morph", "set_ents", "beam")  # type: ignore[assignment]
_SCORERS = {"lemmas": lemmatizer_score, "feats": morphologizer_score, "entities": get_ner_prf}


class FastDependencyParser(LearningPipe):
    """Members that `docs/api.md` doesn't list are for this package's own use."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        n_threads: int,
        beam: int,
        set_tags: bool | None,
        overwrite_tags: bool,
        set_lemmas: bool | None,
        set_morph: bool | None,
        set_ents: bool | None,
        set_probabilities: bool,
        scorer: Callable | None,
        bundled: str | None = None,
    ) -> None:
        if n_threads < 1:
            raise UserError(f"n_threads must be at least 1, not {n_threads}")
        super().__init__(vocab, model, name, bundled, set_ents)
        self.n_threads = n_threads
        self.beam = checked_beam(beam)
        self.set_tags = set_tags
        self.overwrite_tags = overwrite_tags
        self.set_lemmas = set_lemmas
        self.set_morph = set_morph
        self.set_probabilities = set_probabilities
        self.scorer = scorer
        if set_probabilities:
            probabilities.register()

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _OPTIONS}

    @property
    def assigns(self) -> list[str]:
        """The attributes that it sets, with this model and in this pipeline."""
        names = self._tag_columns(self.host.left_to_others(self))
        if self._loaded_inventory():
            names += self._word_columns()
        return columns.assigned_by(names)

    def _tag_columns(self, left_to_others: set[str]) -> list[str]:
        names = columns.TAGS if self.settings.predicts_tags else ()
        return columns.chosen(self, names, left_to_others)

    def _word_columns(self) -> list[str]:
        """Which of lemmas, features and entities to set."""
        return columns.chosen(self, self.core.word_columns, self.host.left_to_others(self))

    def __call__(self, doc: Doc) -> Doc:
        try:
            self.set_annotations([doc], self.predict([doc]))
        except Exception as error:
            self.get_error_handler()(self.name, self, [doc], error)
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 1000, tokens_are_words: bool = False
    ) -> Iterator[Doc]:
        predict = self._predict_tokens if tokens_are_words else self.predict
        for docs in minibatch(stream, size=batch_size):
            try:
                self.set_annotations(docs, predict(docs))
            except Exception as error:
                parsed: Iterable[Doc] = self._one_by_one(docs, error, predict)
            else:
                parsed = docs
            yield from parsed

    def _one_by_one(
        self, docs: list[Doc], batch_error: Exception, predict: Predict
    ) -> Iterator[Doc]:
        """Finds the Docs that are to blame. If none is, the handler gets the batch's error."""
        errors: dict[int, Exception] = {}
        for i, doc in enumerate(docs):
            try:
                self.set_annotations([doc], predict([doc]))
            except Exception as error:
                errors[i] = error
        if not errors:
            self.get_error_handler()(self.name, self, docs, batch_error)
        for i, doc in enumerate(docs):
            if i in errors:
                self.get_error_handler()(self.name, self, [doc], errors[i])
            else:
                yield doc

    def _predict_tokens(self, docs: Iterable[Doc]) -> Annotations:
        return self.doc_parser.predict(list(docs), self._options())

    def predict(self, docs: Iterable[Doc]) -> Annotations:
        if not self.finds_own_words:
            return self._predict_tokens(docs)
        docs = list(docs)
        if self.host.tokens() == host.CHARACTERS and other_tokens.are_characters(docs):
            raise other_tokens.unreadable("single characters")
        return self.doc_parser.predict_own_words(docs, self._options())

    @property
    def finds_own_words(self) -> bool:
        """Whether it cuts the text itself, and maps its parse onto the pipeline's tokens."""
        if self.host.tokens() == host.OWN_TOKENS:
            return False
        return finds_own_words(self.core.saved, self.vocab.lang)

    def predict_text(self, data: bytes, ends: numpy.ndarray, tokenizer: Tokenizer) -> Annotations:
        """As `predict`, for the Docs that the tokenizer would make of texts that lie end to end."""
        return self.doc_parser.predict_text(data, ends, tokenizer, self._options())

    def _options(self) -> Options:
        names = self._word_columns()
        if self.set_probabilities:
            names.append("probabilities")
        return Options(names, self.n_threads, self.beam)

    def set_annotations(self, docs: Iterable[Doc], scores: Annotations) -> None:
        # `predict` has just looked at the pipeline.
        tags = self._tag_columns(self.host.last_left_to_others)
        self.host.check_once(self.name, forces_tags=bool(tags and self.set_tags))
        overwrites = dict.fromkeys(tags, self.overwrite_tags)
        if "lemmas" in scores.columns:
            overwrites["lemmas"] = bool(self.set_lemmas)
        if "feats" in scores.columns:
            overwrites["feats"] = bool(self.set_morph)
        if "entities" in scores.columns:
            overwrites["entities"] = False
        self.doc_parser.write(list(docs), scores, overwrites)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        if self.scorer is not None:
            for name in self._tag_columns(self.host.left_to_others(self)):
                scores |= Scorer.score_token_attr(examples, COLUMNS[name].spacy.lower())
        if self.scorer is not None and self._loaded_inventory():
            for name in self._word_columns():
                scores |= _SCORERS[name](examples)
        return scores

    def __reduce__(self) -> tuple:
        configured = self.configured, self._tok2vec
        state = {"error_handler": self.get_error_handler(), "_added_labels": self._added_labels}
        state["host"] = self.host.as_last_seen(self)
        given = self.vocab, configured, self.name, self.options, self.to_bytes(), state
        return _unpickle, (*given, gpu_id_of(self.model.ops))


def _unpickle(
    vocab: Vocab,
    configured: tuple,
    name: str,
    options: dict,
    data: bytes,
    state: dict,
    gpu_id: int = -1,
) -> FastDependencyParser:
    with on_same_device(gpu_id):
        parser = FastDependencyParser(vocab, build(*configured), name, **options)
        for attribute, value in state.items():
            setattr(parser, attribute, value)
        parser.from_bytes(data)
    return parser
