"""The part of the component that holds its weights, and loads and saves them."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy
import srsly
from spacy.pipeline.trainable_pipe import TrainablePipe
from spacy.vocab import Vocab
from thinc.api import Model

from .. import pretrained
from ..errors import UserError
from ..formats.noun_chunks import is_universal
from ..pretrained.credits import Credits, of_bundled
from ..runtime.core import ParserCore
from ..storage import model_files
from ..storage.inventory import Inventory
from ..storage.parts import CREDITS, ModelPart
from ..storage.settings import MAIN_V1, Settings
from ..training import weights
from ..training.trainer import Trainer
from ..training.weights import TrainableModel
from . import credits, host, noun_chunks
from .docs.parser import DocParser
from .host import Host


class WeightedPipe(TrainablePipe):
    _trainable: TrainableModel | None
    # These two are built from it on first use.
    _doc_parser: DocParser | None
    _trainer: Trainer | None

    def __init__(self, vocab: Vocab, model: Model, name: str, bundled: str | None) -> None:
        if model.name != MAIN_V1:
            raise UserError(f"fast_dep needs the architecture {MAIN_V1}")
        super().__init__(vocab, model, name)
        self._name, self.host = name, Host()
        # What `initialize` starts from. Loaded weights bring their own architecture.
        self.configured: Settings = model.attrs["settings"]
        self._configured_tok2vec = model.maybe_get_ref("tok2vec")
        self.credits: Credits | None = None
        self._adopt(model, None)
        # A bundled model that is loaded only if no saved weights come first.
        self._deferred: str | None = bundled
        self._choose_noun_chunks()

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name
        if link := host.linking_pipeline(sys._getframe(1)):
            if self.host.nlp is not link.nlp:
                credits.follow(link.nlp, None, self.credits)
            self.host.join(link.nlp, name, self)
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
    def hide_labels(self) -> bool:
        # `spacy.load` asks for the labels before it reads our files.
        return self._deferred is not None

    @property
    def label_data(self) -> dict[str, Any] | None:
        inventory = self._loaded_inventory()
        return inventory.to_json() if inventory else None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(model_files.encode(self._saved()))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "WeightedPipe":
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
            credits.rewrite_meta(self.host.nlp, Path(path).parent)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "WeightedPipe":
        return self._load(model_files.read_folder(Path(path)))

    @property
    def _tok2vec(self) -> Model | None:
        # `replace_listeners` changes the model's own.
        return self.model.maybe_get_ref("tok2vec") or self._configured_tok2vec

    def _load_deferred(self) -> None:
        if self._deferred is not None:
            saved = model_files.read_folder(pretrained.folder(self._deferred))
            # As a part, they stay with the weights through saving and fine-tuning.
            credited = ModelPart(of_bundled(self._deferred)._asdict(), {})
            self._load(saved._replace(parts={**saved.parts, CREDITS: credited}))

    def _loaded_inventory(self) -> Inventory | None:
        self._load_deferred()
        return None if self._trainable is None else self._trainable.inventory

    def _saved(self) -> model_files.SavedModel:
        if self._loaded_inventory() is None:
            return model_files.SavedModel(self.settings)
        return self.trainable.to_saved()

    def _load(self, saved: model_files.SavedModel) -> "WeightedPipe":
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
        credits.follow(self.host.nlp, old, self.credits)
        self._choose_noun_chunks()

    def _choose_noun_chunks(self) -> None:
        """Done ahead of parsing, which under `n_process` happens in another process."""
        if self._trainable is not None:
            universal = is_universal(self._trainable.inventory.relations)
        elif self._deferred is not None:
            universal = self._deferred in pretrained.UNIVERSAL
        else:
            return
        nlp = self.host.nlp
        for vocab in [self.vocab] if nlp is None else [self.vocab, nlp.vocab]:
            noun_chunks.follow_labels(vocab, universal)
