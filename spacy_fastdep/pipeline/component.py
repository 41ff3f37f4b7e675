"""The `fast_dep` component. `docs/api.md` describes its public methods."""

import sys
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline.trainable_pipe import TrainablePipe
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from .. import pretrained
from ..errors import UserError
from ..model.architectures import MAIN_V1, build
from ..parser import storage
from ..parser.inventory import Inventory
from ..parser.settings import Settings
from ..training import weights as training
from ..training.batches import BatchMaker
from ..training.counts import CorpusCounts
from . import host, noun_chunks
from .docs import probabilities
from .docs.writer import ROOT
from .runtime import Predictions, Runtime

GetExamples = Callable[[], Iterable[Example]]
_OPTIONS = ("n_threads", "set_tags", "overwrite_tags", "set_probabilities", "scorer")


class FastDependencyParser(TrainablePipe):
    _runtime: Runtime | None
    _make_batch: BatchMaker | None
    # A bundled model that is loaded only if no saved weights come first.
    _deferred: str | None

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        n_threads: int,
        set_tags: bool,
        overwrite_tags: bool,
        set_probabilities: bool,
        scorer: Callable | None,
    ) -> None:
        if model.name != MAIN_V1:
            raise UserError(f"fast_dep needs the architecture {MAIN_V1}")
        if n_threads < 1:
            raise UserError(f"n_threads must be at least 1, not {n_threads}")
        super().__init__(vocab, model, name)
        self.n_threads = n_threads
        self.set_tags = set_tags
        self.overwrite_tags = overwrite_tags
        self.set_probabilities = set_probabilities
        self.scorer = scorer
        self._name = name
        # What `initialize` starts from. Loaded weights bring their own architecture.
        self._configured: Settings = model.attrs["settings"]
        self._configured_tok2vec = model.maybe_get_ref("tok2vec")
        self._added_labels: list[str] = []
        self._host: Callable[[], Language | None] = lambda: None
        self._host_is_checked = False
        self._adopt(storage.Saved(model, None))
        if set_probabilities:
            probabilities.register()

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name
        if (nlp := host.linking_pipeline(sys._getframe(1))) is not None:
            self._host, self._host_is_checked = weakref.ref(nlp), False
            self._tell_host()

    @property
    def labels(self) -> tuple[str, ...]:
        inventory = self._loaded_inventory()
        return (ROOT, *inventory.relations) if inventory else tuple(self._added_labels)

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

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            try:
                self._annotate(docs)
            except Exception:
                parsed: Iterable[Doc] = self._one_by_one(docs)
            else:
                parsed = docs
            yield from parsed

    def _one_by_one(self, docs: list[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                self._annotate([doc])
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)
            else:
                yield doc

    def _annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def predict(self, docs: Iterable[Doc]) -> Predictions:
        return self._ready_runtime().predict(list(docs), self.n_threads, self.set_probabilities)

    def set_annotations(self, docs: Iterable[Doc], scores: Predictions) -> None:
        docs, runtime = list(docs), self._ready_runtime()
        if not self._host_is_checked:
            if self._sets_tags and (nlp := self._host()) is not None:
                host.warn_of_silenced_taggers(nlp, self.name)
            self._host_is_checked = True
        runtime.writer.write(docs, scores.read, scores.parses, self._sets_tags, self.overwrite_tags)
        probabilities.write(docs, scores)
        if runtime.is_universal:
            noun_chunks.follow_vocab(docs)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        if self._sets_tags and self.scorer is not None:
            scores |= Scorer.score_token_attr(examples, "pos")
            scores |= Scorer.score_token_attr(examples, "tag")
        return scores

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | list[str] | None = None,
        pseudo_projective: bool | None = None,
        max_words: int | None = None,
    ) -> None:
        census = CorpusCounts.of(get_examples())
        if not self._configured.predicts_tags:
            census.cased_tags.clear()
        has_weights = self._loaded_inventory() is not None
        inventory = training.choose_inventory(
            census, labels or self._added_labels, pseudo_projective, max_words
        )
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
        training.report(self.name, census, inventory, self._configured)
        sample = [example.predicted for example in islice(get_examples(), 10)]
        tok2vec = self._tok2vec
        self._adopt(
            training.start(self._configured, tok2vec, inventory, census, self.vocab, sample)
        )

    def add_label(self, label: str) -> int:
        inventory = self._loaded_inventory()
        old = inventory or training.with_relations(Inventory(), self._added_labels)
        new = training.with_relations(old, [label])
        if new == old:
            return 0
        if inventory is None:
            self._added_labels.append(label)
        else:
            self._adopt(training.grow(self.model, new))
        return 1

    def extend(self, get_examples: GetExamples) -> None:
        """Make room for the examples' new labels, tags and words, keeping what is learned."""
        old = self._required_inventory()
        lifts = any(sought for _, sought in old.labels)
        new = CorpusCounts.of(get_examples()).extend(old, pseudo_projective=lifts)
        self._adopt(training.grow(self.model, new))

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
        inventory = self._required_inventory()
        self._make_batch = self._make_batch or BatchMaker(inventory, self._settings)
        batch = self._make_batch(examples)
        if batch is not None:
            self._runtime = None
            losses[self.name] += training.learn(self.model, batch, drop)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)
        self._runtime = None

    def use_params(self, params: dict) -> Iterator[None]:
        # A bare generator, because `Language.use_params` drives it with `next`.
        try:
            with self.model.use_params(params):
                self._runtime = None
                yield
        finally:
            self._runtime = None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return storage.to_bytes(self._saved())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "FastDependencyParser":
        return self._load(storage.from_bytes(data, self._tok2vec))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        storage.to_disk(self._saved(), Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "FastDependencyParser":
        return self._load(storage.from_disk(Path(path), self._tok2vec))

    def __reduce__(self) -> tuple:
        configured = self._configured, self._tok2vec
        options = {name: getattr(self, name) for name in _OPTIONS}
        state = {"error_handler": self.get_error_handler(), "_added_labels": self._added_labels}
        return _unpickle, (self.vocab, configured, self.name, options, self.to_bytes(), state)

    @property
    def _settings(self) -> Settings:
        return self.model.attrs["settings"]

    @property
    def _sets_tags(self) -> bool:
        return self.set_tags and self._settings.predicts_tags

    @property
    def _tok2vec(self) -> Model | None:
        # `replace_listeners` changes the model's own.
        return self.model.maybe_get_ref("tok2vec") or self._configured_tok2vec

    def _stop_lowering(self) -> bool:
        """Leave lifted arcs lifted from now on. Returns whether that is a change."""
        old = self._required_inventory()
        new = replace(old, labels=tuple((relation, "") for relation, _ in old.labels))
        self._adopt(storage.Saved(self.model, new))
        return new != old

    def _use_bundled(self, setting: str | None, *, defer: bool = False) -> None:
        name = pretrained.choose(setting, self.vocab.lang)
        if name is not None and defer:
            self._deferred = name
            # Under `n_process` this one may never load.
            noun_chunks.follow_labels(self.vocab, name in pretrained.UNIVERSAL)
        elif name is not None:
            self.from_disk(pretrained.folder(name))

    def _loaded_inventory(self) -> Inventory | None:
        self._use_bundled(self._deferred)
        return self._inventory

    def _required_inventory(self) -> Inventory:
        if (inventory := self._loaded_inventory()) is None:
            raise UserError(
                f"'{self.name}' has no weights: the bundled models are for "
                f"{', '.join(pretrained.DEFAULTS)}, and load unasked only if `model` and "
                "`pretrained` are the defaults. Train one with `python -m spacy_fastdep train "
                f"TRAIN.conllu --dev DEV.conllu --lang {self.vocab.lang or 'xx'} -o DIR`, or call "
                "nlp.initialize."
            )
        return inventory

    def _ready_runtime(self) -> Runtime:
        runtime = self._runtime
        if runtime is None:
            inventory = self._required_inventory()
            runtime = self._runtime = self._runtime or Runtime(self.model, inventory)
        return runtime

    def _saved(self) -> storage.Saved:
        inventory = self._loaded_inventory()
        return storage.Saved(self.model, inventory)

    def _load(self, saved: storage.Saved) -> "FastDependencyParser":
        # Built now, so that faults show at load and forked workers share the tables.
        self._adopt(saved, Runtime(saved.model, saved.inventory) if saved.inventory else None)
        return self

    def _adopt(self, saved: storage.Saved, runtime: Runtime | None = None) -> None:
        self.model, self._inventory = saved
        self._runtime = runtime
        self._make_batch = None
        self._deferred = None
        self._tell_host()

    def _tell_host(self) -> None:
        """Done ahead of parsing, which under `n_process` happens in another process."""
        nlp = self._host()
        if nlp is not None and self.name in nlp.component_names:
            host.declare_tags(nlp, self.name, self._sets_tags, self._settings.tags.source)
        if self._inventory is not None:
            for vocab in [self.vocab] if nlp is None else [self.vocab, nlp.vocab]:
                noun_chunks.follow_labels(
                    vocab, noun_chunks.is_universal(self._inventory.relations)
                )


def _unpickle(
    vocab: Vocab, configured: tuple, name: str, options: dict, data: bytes, state: dict
) -> FastDependencyParser:
    parser = FastDependencyParser(vocab, build(*configured), name, **options)
    for attribute, value in state.items():
        setattr(parser, attribute, value)
    return parser.from_bytes(data)
