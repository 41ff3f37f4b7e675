"""A saved model's named arrays, checked and arranged as the engine takes them."""

import numpy

from ..storage.compaction import Unpacked
from ..storage.model_files import WEIGHTS, SavedModel
from ..storage.parts import PRUNING
from ..storage.settings import RUNNER_UP_MARGIN, SCAN_SLOTS, SPACE_WIDTH
from ..transitions.slots import Action
from .engine.arrays import Classifier, Encoder, Feature, Hidden, Output, Scan, Weights
from .engine.fixed_point import exact_product
from .pruning import KINDS, Pruning
from .text.vocabulary import known_affixes
from .text.words import N_SPACINGS


def export(saved: SavedModel, pruning: Pruning | None = None) -> Weights:
    return Exporter(saved, pruning).weights()


class Exporter:
    def __init__(self, saved: SavedModel, pruning: Pruning | None = None) -> None:
        assert saved.inventory
        self.saved, self.settings, self.inventory = saved, saved.settings, saved.inventory
        self.sizes, self.unread = saved.inventory.sizes, set(saved.arrays)
        self.pruning = pruning
        # Each table of words or affixes that has been exported, by its name in `Pruning`.
        self.tables: dict[str, dict[str, numpy.ndarray]] = {kind: {} for kind in KINDS}
        # The words that have rows of their own, and their affixes.
        self.own = pruning.shared["words"].own if pruning else numpy.arange(self.sizes.words)
        self.own_affixes = known_affixes(self.inventory, self.own.tolist())

    def weights(self) -> Weights:
        settings, sizes, window = self.settings, self.sizes, self.settings.window
        spellings = self._window_spellings("window", window.embed_width)
        tagger = tags = entities = None
        if settings.tags.source == "tagger":
            tagger = self._window("tagger", spellings, window.size, window.tagger_width)
            tags = self._output("tagger.output", window.tagger_width, sizes.tags)
            if sizes.entities:
                entities = self._output("entities", window.tagger_width, sizes.entities)
        parser, encoder = self._parser()
        weights = Weights(
            segmenter=self._segmenter(spellings),
            starts=self._output("segmenter.output", window.segmenter_width, 2),
            tagger=tagger,
            tags=tags,
            encoder=encoder,
            parser=parser,
            classifier=self._classifier(),
            slots=settings.slots,
            runner_up_margin=RUNNER_UP_MARGIN,
            scan=self._scan(spellings) if settings.encoder.kind == "scan" else None,
            entities=entities,
            label_sets=self.pruning.label_sets if self.pruning else None,
        )
        if self.unread:
            cause = f"the architecture has no parameter {min(self.unread)}"
            raise self.saved.damaged(WEIGHTS, cause)
        return weights

    def _take(self, name: str, *shape: int, rows: numpy.ndarray | None = None) -> numpy.ndarray:
        """All of an array, or some `rows`. The native code trusts these shapes."""
        self.unread.discard(name)
        arrays = self.saved.arrays
        if name not in arrays:
            raise self.saved.damaged(WEIGHTS, f"the parameter {name} is missing")
        found = arrays.shape(name) if isinstance(arrays, Unpacked) else arrays[name].shape
        if found != shape:
            cause = f"{name} has the shape {found}, but should have {shape}"
            raise self.saved.damaged(WEIGHTS, cause)
        if name.endswith("mean_square") and (arrays[name] < 0).any():
            raise self.saved.damaged(WEIGHTS, f"{name} holds negative values")
        if rows is None:
            return arrays[name]
        return arrays.rows(name, rows) if isinstance(arrays, Unpacked) else arrays[name][rows]

    def _output(self, name: str, n_in: int, n_out: int) -> Output:
        return Output(self._take(f"{name}.W", n_in, n_out), self._take(f"{name}.b", n_out))

    def _hidden(self, name: str, features: dict[str, Feature], width: int) -> Hidden:
        bias = self._take(f"{name}.hidden.b", width)
        return Hidden(features, bias, self._take(f"{name}.meter.mean_square", width))

    def _with_classes(self, kind: str, name: str, own: numpy.ndarray) -> numpy.ndarray:
        """A whole table of words or affixes, from the rows that are not shared."""
        if self.pruning and (shared := self.pruning.shared[kind]).n_classes:
            classes, shape = shared.classes.get(name), (shared.n_classes, own.shape[1])
            if classes is None or classes.shape != shape or classes.dtype != "float32":
                raise self.saved.damaged(f"{PRUNING}.npz", f"its {kind} do not fit the {name}")
            own = numpy.vstack([own, classes])
        self.tables[kind][name] = own
        return own

    def _spellings(
        self, name: str, words: numpy.ndarray, affixes: numpy.ndarray
    ) -> dict[str, numpy.ndarray]:
        # Added one column at a time, so that the rounding is the same everywhere.
        summed = sum(affixes.take(rows, axis=0) for rows in self.own_affixes.T)
        if self.pruning:
            affixes = affixes[self.pruning.shared["affixes"].own]
        return {
            "words": self._with_classes("words", name, numpy.hstack([words, summed])),
            "affixes": self._with_classes("affixes", name, affixes),
        }

    def _window_spellings(self, name: str, width: int) -> dict[str, numpy.ndarray]:
        rows = self.inventory.trained_rows[self.own]
        words = self._take(f"{name}.words.E", self.sizes.words, width, rows=rows)
        affixes = self._take(f"{name}.affixes.E", self.sizes.affixes, width)
        return self._spellings(name, words, affixes)

    def _segmenter(self, spellings: dict[str, numpy.ndarray]) -> Hidden:
        own = self.settings.window
        if own.segmenter_embed_width:
            spellings = self._window_spellings("segmenter", own.segmenter_embed_width)
        spaces = self._take("segmenter.spaces.E", own.n_spacings, SPACE_WIDTH)
        # The engine has a row for every spacing, whether or not the model tells them apart.
        vectors = spellings | {"spaces": spaces.take(range(N_SPACINGS), axis=0, mode="clip")}
        return self._window("segmenter", vectors, own.segmenter_places, own.segmenter_width)

    def _window(
        self, name: str, vectors: dict[str, numpy.ndarray], size: int, width: int
    ) -> Hidden:
        n_in = _input_width(vectors)
        weights = self._take(f"{name}.hidden.W", size * n_in, width).reshape(size, n_in, width)
        return self._hidden(name, _features(vectors, weights), width)

    def _word_vectors(self) -> numpy.ndarray:
        n_words, width, n_in = self.sizes.words, self.settings.words.width, self.saved.vector_width
        if not n_in:
            return self._take("parser.words.E", n_words, width, rows=self.own)
        vectors = self._take("parser.words.vectors", n_words, n_in)
        projected = exact_product(vectors, self._take("parser.words.W", n_in, width))
        unknown = self._take("parser.words.unknown", width)
        return numpy.where(vectors.any(axis=1, keepdims=True), projected, unknown)[self.own]

    def _parser(self) -> tuple[Hidden, Encoder | None]:
        settings, own = self.settings, self.settings.classifier
        encoder, columns = _ENCODERS[settings.encoder.kind], settings.feature_columns
        word_width, features, layers = encoder(self)
        shapes = {
            "words": (self.sizes.words, word_width),
            "tags": (1 + 2 * self.sizes.tags, settings.tags.width),
            "labels": (1 + self.sizes.labels, own.label_width),
        }
        ends = numpy.cumsum([len(slots) * shapes[name][1] for name, slots in columns.items()])
        parts = numpy.split(self._take("parser.hidden.W", int(ends[-1]), own.width), ends[:-1])
        weights = {
            name: part.reshape(len(slots), -1, own.width)
            for (name, slots), part in zip(columns.items(), parts, strict=True)
        }
        word_weights = weights.pop("words")
        tables = {
            name: Feature(self._take(f"parser.{name}.E", *shapes[name]), weights[name])
            for name in weights
        }
        if settings.encoder.kind in ("none", "scan"):
            vectors = self._with_classes("words", "parser", self._word_vectors())
            tables["words"] = Feature(vectors, word_weights)
            return self._hidden("parser", tables, own.width), None
        heads = self._encoder_heads(word_width)
        found = Encoder(settings.encoder.kind, word_weights, heads, features, layers)
        return self._hidden("parser", tables, own.width), found

    def _encoder_heads(self, width: int) -> dict[str, Output]:
        """By the names of the outputs that they give."""
        heads = {}
        if self.settings.encoder.scaffold:
            heads["tags"] = self._output("scaffold", width, self.sizes.tags)
            if self.sizes.entities and self.settings.tags.source != "tagger":
                heads["entities"] = self._output("entities", width, self.sizes.entities)
        return heads

    def _bilstm(self) -> tuple[int, dict[str, Feature], list[list[Output]]]:
        own = self.settings.encoder
        if own.affix_width:
            affixes = self._take("encoder.affixes.E", self.sizes.affixes, own.affix_width)
            vectors = self._spellings("encoder", self._word_vectors(), affixes)
        else:
            vectors = {"words": self._with_classes("words", "encoder", self._word_vectors())}
        n_gates, layers = 4 * own.width, []
        for depth in range(own.depth):
            weights = self._take(f"encoder.{depth}.U", 2, own.width, n_gates)
            if depth:
                below = self._take(f"encoder.{depth}.W", 2, 2 * own.width, n_gates)
                weights = numpy.concatenate([below, weights], axis=1)
            layers.append(list(map(Output, weights, self._take(f"encoder.{depth}.b", 2, n_gates))))
        first = self._take("encoder.0.W", 2, _input_width(vectors), n_gates)
        return 2 * own.width, _features(vectors, first), layers

    def _scan(self, spellings: dict[str, numpy.ndarray]) -> Scan:
        own, n_in = self.settings.encoder, _input_width(spellings)
        width, n_hidden = self.settings.classifier.width, self.settings.window.tagger_width
        weights, bias = self._output("scan.gates", own.size * n_in, 4 * own.width)
        return Scan(
            _features(spellings, weights.reshape(own.size, n_in, -1)),
            bias,
            self._output("scan.projection", 2 * own.width, width),
            self._take("scan.tagger.gains", 1, n_hidden)[0],
            self._output("scan.feedback", n_hidden, width),
            self._take("scan.slots.gains", SCAN_SLOTS, width),
        )

    def _classifier(self) -> Classifier:
        own, n_labels = self.settings.classifier, self.sizes.labels
        actions = gates = None
        if own.output == "combined":
            labels = self._output("parser.combined_output", own.width, 1 + 2 * n_labels)
        else:
            actions = self._output("parser.action_output", own.width, len(Action))
            labels = self._output("parser.label_output", own.width, n_labels)
        if actions and own.output in ("scaled", "shifted"):
            # The action scores are linear in the hidden units, so the adjustment is too.
            W, b = self._output("parser.label_adjustment", len(Action), n_labels)
            gates = Output(exact_product(actions.weights, W), exact_product(actions.bias, W) + b)
            if own.output == "shifted":
                labels, gates = Output(*map(numpy.add, labels, gates)), None
        extra_layers = [
            self._output(f"parser.extra.{depth}", own.width, own.width)
            for depth in range(own.extra_layers)
        ]
        return Classifier(
            own.activation, actions, labels, gates, extra_layers, own.extra_activation
        )


# Each gives the width of a word's vector, and the `features` and `layers` of an `Encoder`.
_ENCODERS = {
    "none": lambda exporter: (exporter.settings.words.width, {}, []),
    "scan": lambda exporter: (exporter.settings.words.width, {}, []),
    "bilstm": Exporter._bilstm,
    "tok2vec": lambda exporter: (exporter.saved.tok2vec_width, {}, []),
}


def _input_width(vectors: dict[str, numpy.ndarray]) -> int:
    """The affixes share their weights with the end of a known word's vector."""
    return sum(table.shape[1] for name, table in vectors.items() if name != "affixes")


def _features(vectors: dict[str, numpy.ndarray], weights: numpy.ndarray) -> dict[str, Feature]:
    features, end = {}, 0
    for name, table in vectors.items():
        end += table.shape[1] * (name != "affixes")
        features[name] = Feature(table, weights[:, end - table.shape[1] : end])
    return features
