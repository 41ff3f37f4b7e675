"""The one step between the Thinc model and the engine: parameters as plain arrays."""

import numpy
from thinc.api import Model

from ..engine.arrays import Encoder, Feature, Head, Hidden, Output, Weights
from ..engine.fixed_point import exact_product
from ..errors import UserError
from ..model import parameters
from ..model.architectures import RUNNER_UP_MARGIN
from ..model.classifier import feature_columns
from .inventory import Inventory
from .settings import Settings


def export(model: Model, inventory: Inventory) -> Weights:
    params = parameters.dump(model)
    if bad := [name for name, array in params.items() if not numpy.isfinite(array).all()]:
        raise UserError(f"{bad[0]} holds NaN or infinite weights: lower the learning rate")
    return _Exporter(params, model.attrs["settings"], inventory).weights()


class _Exporter:
    def __init__(
        self, params: dict[str, numpy.ndarray], settings: Settings, inventory: Inventory
    ) -> None:
        self.params, self.settings, self.inventory = params, settings, inventory

    def weights(self) -> Weights:
        has_tagger = self.settings.tags.source == "tagger"
        slot_weights = self._slot_weights()
        encoder = None
        if self.settings.encoder.kind != "none":
            encoder = self._encoder(slot_weights.pop("words"))
        features = {name: Feature(self._vectors(name), W) for name, W in slot_weights.items()}
        return Weights(
            segmenter=self._window("segmenter"),
            starts=self._output("segmenter.output"),
            tagger=self._window("tagger") if has_tagger else None,
            tags=self._output("tagger.output") if has_tagger else None,
            encoder=encoder,
            parser=self._hidden("parser", features),
            head=self._head(),
            slots=self.settings.slots,
            runner_up_margin=RUNNER_UP_MARGIN,
        )

    def _hidden(self, name: str, features: dict[str, Feature]) -> Hidden:
        params = self.params
        return Hidden(features, params[f"{name}.hidden.b"], params[f"{name}.meter.mean_square"])

    def _output(self, name: str) -> Output:
        return Output(self.params[f"{name}.W"], self.params[f"{name}.b"])

    def _vectors(self, feature: str) -> numpy.ndarray:
        if f"parser.{feature}.E" in self.params:
            return self.params[f"parser.{feature}.E"]
        vectors, W, unknown = (
            self.params[f"parser.words.{n}"] for n in ("vectors", "W", "unknown")
        )
        return numpy.where(vectors.any(axis=1, keepdims=True), exact_product(vectors, W), unknown)

    def _spellings(
        self, words: numpy.ndarray, affixes: numpy.ndarray, weights: numpy.ndarray
    ) -> dict[str, Feature]:
        # Added one column at a time, so that the rounding is the same everywhere.
        known_affixes = sum(affixes[column] for column in self.inventory.word_affixes.T)
        return {
            "words": Feature(numpy.hstack([words, known_affixes]), weights),
            "affixes": Feature(affixes, weights[:, words.shape[1] :]),
        }

    def _window(self, name: str) -> Hidden:
        weights = _by_place(self.params[f"{name}.hidden.W"], self.settings.window.size)
        words = self.params["window.words.E"][self.inventory.trained_rows]
        end = 2 * self.settings.window.embed_width
        features = self._spellings(words, self.params["window.affixes.E"], weights[:, :end])
        if name == "segmenter":
            features["spaces"] = Feature(self.params["segmenter.spaces.E"], weights[:, end:])
        return self._hidden(name, features)

    def _slot_weights(self) -> dict[str, numpy.ndarray]:
        """The hidden layer's weights for each feature. The words' come first, and take the rest."""
        rest, found = self.params["parser.hidden.W"], {}
        for name, columns in reversed(feature_columns(self.settings).items()):
            n_rows = len(rest) if name == "words" else len(columns) * self._vectors(name).shape[1]
            rest, own = numpy.split(rest, [len(rest) - n_rows])
            found[name] = _by_place(own, len(columns))
        return found

    def _encoder(self, slot_weights: numpy.ndarray) -> Encoder:
        own, params = self.settings.encoder, self.params
        scaffold = self._output("scaffold") if own.scaffold else None
        if own.kind == "tok2vec":
            return Encoder(slot_weights, scaffold, {}, [])
        words, first_weights = self._vectors("words"), params["encoder.0.W"]
        features = {"words": Feature(words, first_weights)}
        if own.affix_width:
            features = self._spellings(words, params["encoder.affixes.E"], first_weights)
        layers = []
        for depth in range(own.depth):
            W, U, b = (params[f"encoder.{depth}.{name}"] for name in ("W", "U", "b"))
            weights = numpy.concatenate([W, U], axis=1) if depth else U
            layers.append([Output(*direction) for direction in zip(weights, b, strict=True)])
        return Encoder(slot_weights, scaffold, features, layers)

    def _head(self) -> Head:
        own = self.settings.classifier
        actions = gates = None
        if own.output == "combined":
            labels = self._output("parser.combined_output")
        else:
            actions, labels = (self._output(f"parser.{n}_output") for n in ("action", "label"))
        if actions and own.output in ("scaled", "shifted"):
            # The action scores are linear in the hidden units, so the adjustment is too.
            W, b = self._output("parser.label_adjustment")
            gates = Output(exact_product(actions.weights, W), exact_product(actions.bias, W) + b)
            if own.output == "shifted":
                labels, gates = Output(*map(numpy.add, labels, gates)), None
        extra_layers = [self._output(f"parser.extra.{depth}") for depth in range(own.extra_layers)]
        return Head(own.activation, actions, labels, gates, extra_layers, own.extra_activation)


def _by_place(weights: numpy.ndarray, places: int) -> numpy.ndarray:
    return weights.reshape(places, -1, weights.shape[1])
