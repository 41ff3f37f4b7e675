"""The `fast_dep` component. `docs/api.md` describes its public methods."""

import sys
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy
import srsly
from spacy.language import Language
from spacy.pipeline.lemmatizer import lemmatizer_score
from spacy.pipeline.morphologizer import morphologizer_score  # type: ignore[import-not-found]
from spacy.pipeline.trainable_pipe import TrainablePipe
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from .. import pretrained
from ..annotations import COLUMNS, Annotations
from ..errors import UserError
from ..formats.noun_chunks import is_universal
from ..model.architectures import build
from ..pretrained.credits import Credits, of_bundled
from ..runtime.core import Options, ParserCore, checked_beam, finds_own_words
from ..runtime.text.tokenizer.model import Tokenizer
from ..storage import model_files
from ..storage.inventory import Inventory
from ..storage.parts import CREDITS, PRUNING, Part
from ..storage.settings import MAIN_V1, Settings
from ..training import entity_units, weights, word_vectors
from ..training.counts import CorpusCounts
from ..training.trainer import Trainer
from ..training.weights import TrainableModel
from . import columns, credits, host, noun_chunks
from .devices import gpu_id_of, on_same_device
from .docs import other_tokens, probabilities
from .docs.parser import DocParser
from .docs.writer import ROOT
from .examples import gold_batch, pack

GetExamples = Callable[[], Iterable[Example]]
_OPTIONS = ("n_threads", "set_tags", "overwrite_tags", "set_probabilities", "scorer")
_OPTIONS += ("set_lemmas", "set_morph", "set_ents", "beam")  # type: ignore[assignment]
_SCORERS = {"lemmas": lemmatizer_score, "feats": morphologizer_score, "entities": get_ner_prf}


class FastDependencyParser(TrainablePipe):
    """Members that `docs/api.md` doesn't list are for this package's own use."""

    _trainable: TrainableModel | None
    # These two are built from it on first use.
    _doc_parser: DocParser | None
    _trainer: Trainer | None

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
        if model.name != MAIN_V1:
            raise UserError(f"fast_dep needs the architecture {MAIN_V1}")
        if n_threads < 1:
            raise UserError(f"n_threads must be at least 1, not {n_threads}")
        super().__init__(vocab, model, name)
        self.n_threads = n_threads
        self.beam = checked_beam(beam)
        self.set_tags = set_tags
        self.overwrite_tags = overwrite_tags
        self.set_lemmas = set_lemmas
        self.set_morph = set_morph
        self.set_ents = set_ents
        self.set_probabilities = set_probabilities
        self.scorer = scorer
        self._name = name
        # What `initialize` starts from. Loaded weights bring their own architecture.
        self.configured: Settings = model.attrs["settings"]
        self._configured_tok2vec = model.maybe_get_ref("tok2vec")
        self._added_labels: list[str] = []
        self._wants_entities: bool | None = None
        self._host: Callable[[], Language | None] = lambda: None
        self._host_is_checked = self.expects_other_tokens = False
        # As last seen. A copy that is pickled for a worker process has no pipeline to ask.
        self._assigned_later: set[str] = set()
        self._host_tokens = host.OWN_TOKENS
        self.credits: Credits | None = None
        self._adopt(model, None)
        # A bundled model that is loaded only if no saved weights come first.
        self._deferred: str | None = bundled
        self._choose_noun_chunks()
        if set_probabilities:
            probabilities.register()

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name
        if link := host.linking_pipeline(sys._getframe(1)):
            if self._host() is not link.nlp:
                credits.follow(link.nlp, None, self.credits)
            self._host, self._host_is_checked = weakref.ref(link.nlp), False
            host.report_own_assigns(link.nlp, name, self)
            try:
                if not link.is_from_config:
                    self._load_deferred()
            except UserError:
                # `add_pipe` has already inserted the component.
                link.nlp.remove_pipe(name)
                raise
            self._choose_noun_chunks()

    @property
    def settings(self) -> Settings:
        self._load_deferred()
        return self.model.attrs["settings"]

    @property
    def trainable(self) -> TrainableModel:
        return self.require_weights()

    @trainable.setter
    def trainable(self, trainable: TrainableModel) -> None:
        self._adopt(trainable.model, trainable)

    def require_weights(self) -> TrainableModel:
        self._load_deferred()
        if self._trainable is None:
            raise UserError(
                f"'{self.name}' has no weights: the bundled models are for "
                f"{', '.join(pretrained.DEFAULTS)}, and load unasked only if `model` and "
                "`pretrained` are the defaults. Train one with `python -m spacy_fastdep train "
                f"TRAIN.conllu --lang {self.vocab.lang or 'xx'} -o DIR`, or call "
                "nlp.initialize."
            )
        return self._trainable

    @property
    def trainer(self) -> Trainer:
        if PRUNING in self.trainable.parts:
            # It was chosen for weights that are about to change.
            self.trainable = self.trainable.without_parts(PRUNING)
        self._trainer = self._trainer or Trainer(self.trainable)
        return self._trainer

    @property
    def doc_parser(self) -> DocParser:
        self.require_weights()
        if (parser := self._doc_parser) is None:
            parser = self._doc_parser = DocParser(self.finite_weights(), self.model)
        return parser

    def finite_weights(self) -> model_files.SavedModel:
        saved = self.trainable.to_saved(with_tok2vec=False)
        for name, array in saved.arrays.items():
            if not numpy.isfinite(array).all():
                raise UserError(f"{name} holds NaN or infinite weights: lower the learning rate")
        return saved

    @property
    def core(self) -> ParserCore:
        return self.doc_parser.core

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _OPTIONS}

    @property
    def assigns(self) -> list[str]:
        """The attributes that it sets, with this model and in this pipeline."""
        names = self._tag_columns(self._later_attributes())
        if self._loaded_inventory():
            names += self._word_columns()
        return columns.assigned_by(names)

    def _tag_columns(self, left_to_others: set[str]) -> list[str]:
        names = columns.TAGS if self.settings.predicts_tags else ()
        return columns.chosen(self, names, left_to_others)

    def _word_columns(self) -> list[str]:
        """Which of lemmas, features and entities to set."""
        return columns.chosen(self, self.core.word_columns, self._later_attributes())

    def _later_attributes(self) -> set[str]:
        if (nlp := self._host()) is not None:
            self._assigned_later = host.left_to_others(nlp, self)
        return self._assigned_later

    @property
    def labels(self) -> tuple[str, ...]:
        inventory = self._loaded_inventory()
        if not inventory:
            return tuple(self._added_labels)
        return tuple(dict.fromkeys([ROOT, *inventory.relations, *inventory.entity_types]))

    @property
    def hide_labels(self) -> bool:
        # `spacy.load` asks for the labels before it reads our files.
        return self._deferred is not None

    @property
    def label_data(self) -> dict[str, Any] | None:
        inventory = self._loaded_inventory()
        return inventory.to_json() if inventory else None

    def __call__(self, doc: Doc) -> Doc:
        try:
            self._annotate([doc])
        except Exception as error:
            self.get_error_handler()(self.name, self, [doc], error)
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 1000, tokens_are_words: bool = False
    ) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            try:
                self._annotate(docs, tokens_are_words)
            except Exception as error:
                parsed: Iterable[Doc] = self._one_by_one(docs, error, tokens_are_words)
            else:
                parsed = docs
            yield from parsed

    def _one_by_one(
        self, docs: list[Doc], batch_error: Exception, tokens_are_words: bool
    ) -> Iterator[Doc]:
        """Finds the Docs that are to blame. If none is, the handler gets the batch's error."""
        errors: dict[int, Exception] = {}
        for i, doc in enumerate(docs):
            try:
                self._annotate([doc], tokens_are_words)
            except Exception as error:
                errors[i] = error
        if not errors:
            self.get_error_handler()(self.name, self, docs, batch_error)
        for i, doc in enumerate(docs):
            if i in errors:
                self.get_error_handler()(self.name, self, [doc], errors[i])
            else:
                yield doc

    def _annotate(self, docs: list[Doc], tokens_are_words: bool = False) -> None:
        predict = self._predict_tokens if tokens_are_words else self.predict
        self.set_annotations(docs, predict(docs))

    def _predict_tokens(self, docs: Iterable[Doc]) -> Annotations:
        return self.doc_parser.predict(list(docs), self._options())

    def predict(self, docs: Iterable[Doc]) -> Annotations:
        if not self.finds_own_words:
            return self._predict_tokens(docs)
        docs = list(docs)
        if self._host_tokens == host.CHARACTERS and other_tokens.are_characters(docs):
            raise other_tokens.unreadable("single characters")
        return self.doc_parser.predict_own_words(docs, self._options())

    @property
    def finds_own_words(self) -> bool:
        """Whether it cuts the text itself, and maps its parse onto the pipeline's tokens."""
        if self._tokens_of_host() == host.OWN_TOKENS:
            return False
        return finds_own_words(self.core.saved, self.vocab.lang)

    def _tokens_of_host(self) -> str:
        if (nlp := self._host()) is not None:
            self._host_tokens = (
                host.OWN_TOKENS if self.expects_other_tokens else host.tokens_of(nlp)
            )
        return self._host_tokens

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
        tags = self._tag_columns(self._assigned_later)
        if not self._host_is_checked:
            self._check_host(bool(tags and self.set_tags))
        overwrites = dict.fromkeys(tags, self.overwrite_tags)
        if "lemmas" in scores.columns:
            overwrites["lemmas"] = bool(self.set_lemmas)
        if "feats" in scores.columns:
            overwrites["feats"] = bool(self.set_morph)
        if "entities" in scores.columns:
            overwrites["entities"] = False
        self.doc_parser.write(list(docs), scores, overwrites)

    def _check_host(self, forces_tags: bool) -> None:
        self._host_is_checked = True
        if forces_tags and (nlp := self._host()) is not None:
            host.warn_of_silenced_taggers(nlp, self.name)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        if self.scorer is not None:
            for name in self._tag_columns(self._later_attributes()):
                scores |= Scorer.score_token_attr(examples, COLUMNS[name].spacy.lower())
        if self.scorer is not None and self._loaded_inventory():
            for name in self._word_columns():
                scores |= _SCORERS[name](examples)
        return scores

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | list[str] | None = None,
        pseudo_projective: bool | None = None,
        max_words: int | None = None,
        entities: bool | None = None,
    ) -> None:
        sample = [example.predicted for example in islice(get_examples(), 10)]
        counts = pack(get_examples()).counts()
        self.initialize_from_counts(counts, labels, pseudo_projective, max_words, entities, sample)

    def initialize_from_counts(
        self,
        counts: CorpusCounts,
        labels: dict[str, Any] | list[str] | None = None,
        pseudo_projective: bool | None = None,
        max_words: int | None = None,
        entities: bool | None = None,
        sample: Iterable[Doc] = (),
    ) -> None:
        settings, has_weights = self.configured, self._loaded_inventory() is not None
        if not settings.predicts_tags:
            counts.cased_tags.clear()
        self._wants_entities = entities
        if not self._learns_entities():
            counts.entities.clear()
        labels = labels or self._added_labels
        inventory = weights.choose_inventory(counts, labels, pseudo_projective, max_words)
        if not inventory.labels:
            problem = f"The examples hold no labelled arcs for '{self.name}' to learn from"
            if not has_weights:
                raise UserError(f"{problem}: give them heads and deps")
            warnings.warn(f"{problem}, so it keeps its loaded weights.", stacklevel=2)
            return
        if has_weights:
            warnings.warn(
                f"initialize discards the weights that '{self.name}' has loaded. To fine-tune "
                "them use nlp.resume_training(); to start afresh quietly, set pretrained=null.",
                stacklevel=2,
            )
        weights.report(self.name, counts, inventory, settings)
        vectors = None
        if settings.words.pretrained:
            inventory, vectors = word_vectors.adopt(self.vocab, inventory, counts, settings.words)
        self.trainable = weights.random_model(
            settings, inventory, self._tok2vec, list(sample), vectors
        )

    def add_label(self, label: str) -> int:
        inventory = self._loaded_inventory()
        added = weights.with_relations(Inventory(), self._added_labels)
        # Kept even if there are weights, as `initialize` starts afresh.
        if weights.with_relations(added, [label]) != added:
            self._added_labels.append(label)
        old = inventory or added
        if (new := weights.with_relations(old, [label])) == old:
            return 0
        if inventory is not None:
            self.trainable = self.trainable.grown(new)
        return 1

    def extend(self, get_examples: GetExamples) -> None:
        """Make room for the examples' new labels, tags and words, keeping what is learned."""
        self.extend_from_counts(pack(get_examples()).counts())

    def extend_from_counts(self, counts: CorpusCounts) -> None:
        old = self.trainable.inventory
        lifts = any(sought for _, sought in old.labels)
        if not (old.entity_types or self._learns_entities()):
            counts.entities.clear()
        self.trainable = self.trainable.grown(counts.extend(old, pseudo_projective=lifts))

    def _learns_entities(self) -> bool:
        """Unless they are switched off, or another component finds them."""
        chosen = (self._wants_entities, self.set_ents, "doc.ents" not in self._later_attributes())
        return next(one for one in chosen if one is not None) and self.settings.predicts_tags

    def _add_entity_types(self, examples: list[Example]) -> None:
        old = self.trainable.inventory
        types = {span.label_ for example in examples for span in example.reference.ents}
        if new := sorted(types - set(old.entity_types)):
            inventory = replace(old, entity_types=(*old.entity_types, *new))
            self.trainable = entity_units.widened(self.trainable.grown(inventory))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "FastDependencyParser.update")
        if self._learns_entities():
            self._add_entity_types(examples)
        if (gold := gold_batch(examples, self.trainer)) is not None:
            self._doc_parser = None
            losses[self.name] += self.trainer.learn(gold, drop)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)
        self._doc_parser = None

    def use_params(self, params: dict) -> Iterator[None]:
        # A bare generator, because `Language.use_params` drives it with `next`.
        try:
            with self.model.use_params(params):
                self._doc_parser = None
                yield
        finally:
            self._doc_parser = None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(model_files.encode(self._saved()))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "FastDependencyParser":
        try:
            files = srsly.msgpack_loads(data)
        except Exception as error:  # msgpack has no common class for malformed input
            cause = f"they are cut short or not msgpack ({error})"
            raise model_files.damaged("the saved bytes", cause) from None
        if not isinstance(files, dict) or model_files.CONTENTS not in files:
            raise model_files.damaged("the saved bytes", "they hold no fast_dep model")
        return self._load(model_files.decode(files))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        was_deferred = self._deferred is not None
        model_files.write_folder(self._saved(), Path(path))
        if was_deferred:
            credits.rewrite_meta(self._host(), Path(path).parent)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "FastDependencyParser":
        return self._load(model_files.read_folder(Path(path)))

    def __reduce__(self) -> tuple:
        configured = self.configured, self._tok2vec
        state = {"error_handler": self.get_error_handler(), "_added_labels": self._added_labels}
        state["_assigned_later"] = self._later_attributes()
        state["_host_tokens"] = self._tokens_of_host()
        given = self.vocab, configured, self.name, self.options, self.to_bytes(), state
        return _unpickle, (*given, gpu_id_of(self.model.ops))

    @property
    def _tok2vec(self) -> Model | None:
        # `replace_listeners` changes the model's own.
        return self.model.maybe_get_ref("tok2vec") or self._configured_tok2vec

    def _load_deferred(self) -> None:
        if self._deferred is not None:
            saved = model_files.read_folder(pretrained.folder(self._deferred))
            # As a part, they stay with the weights through saving and fine-tuning.
            credited = Part(of_bundled(self._deferred)._asdict(), {})
            self._load(saved._replace(parts={**saved.parts, CREDITS: credited}))

    def _loaded_inventory(self) -> Inventory | None:
        self._load_deferred()
        return None if self._trainable is None else self._trainable.inventory

    def _saved(self) -> model_files.SavedModel:
        if self._loaded_inventory() is None:
            return model_files.SavedModel(self.settings)
        return self.trainable.to_saved()

    def _load(self, saved: model_files.SavedModel) -> "FastDependencyParser":
        model = weights.build_for(saved, self._tok2vec)
        if CREDITS in saved.parts:
            try:
                Credits.from_json(saved.parts[CREDITS].meta)
            except ValueError as error:
                raise saved.damaged(f"{CREDITS}.json", error) from None
        if saved.inventory is None:
            self._adopt(model, None)
            return self
        # Built now, so that faults show at load and forked workers share the tables.
        doc_parser = DocParser(saved._replace(tok2vec=None), model)
        self.trainable = TrainableModel.from_saved(saved, model)
        self._doc_parser = doc_parser
        return self

    def _adopt(self, model: Model, trainable: TrainableModel | None) -> None:
        self.model, self._trainable = model, trainable
        self._doc_parser = self._trainer = self._deferred = None
        part = trainable.parts.get(CREDITS) if trainable else None
        old, self.credits = self.credits, Credits.from_json(part.meta) if part else None
        credits.follow(self._host(), old, self.credits)
        self._choose_noun_chunks()

    def _choose_noun_chunks(self) -> None:
        """Done ahead of parsing, which under `n_process` happens in another process."""
        if self._trainable is not None:
            universal = is_universal(self._trainable.inventory.relations)
        elif self._deferred is not None:
            universal = self._deferred in pretrained.UNIVERSAL
        else:
            return
        nlp = self._host()
        for vocab in [self.vocab] if nlp is None else [self.vocab, nlp.vocab]:
            noun_chunks.follow_labels(vocab, universal)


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
        return parser.from_bytes(data)
