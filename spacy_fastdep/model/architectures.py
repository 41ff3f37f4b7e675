"""The registered architecture, and the model's top level."""

from collections.abc import Callable
from typing import Any

from thinc.api import Model

from ..errors import UserError
from ..storage.inventory import Sizes
from ..storage.settings import MAIN_V1, RUNNER_UP_MARGIN, Settings
from .arrays import Inputs, Scores
from .classifier import States, transition_classifier
from .encoders import ENCODERS
from .heads import HEADS
from .heads.window import guess_tags, spaced_embeddings, window_embeddings
from .parameters import own_nodes

Block = dict[str, Any] | None


def build_main_v1(
    words: Block = None,
    tags: Block = None,
    window: Block = None,
    encoder: Block = None,
    classifier: Block = None,
    tok2vec: Model | None = None,
) -> Model[Inputs, Scores]:
    """Vacariu's Main model and its variants. `docs/model.md` explains the blocks."""
    blocks = {"words": words, "tags": tags, "window": window, "encoder": encoder}
    return build(Settings.from_json(blocks | {"classifier": classifier}), tok2vec)


def build(settings: Settings, tok2vec: Model | None) -> Model:
    """A model whose own layers are yet to be added, by `add_layers`."""
    if (settings.encoder.kind == "tok2vec") != (tok2vec is not None):
        raise UserError('encoder.kind = "tok2vec" and a tok2vec block each need the other')
    # A listener must be found before the sizes are known.
    layers = [] if tok2vec is None else [tok2vec]
    attrs, refs = {"settings": settings}, {"tok2vec": tok2vec}
    return Model(MAIN_V1, _forward, init=_init, layers=layers, attrs=attrs, refs=refs)


def add_layers(model: Model, sizes: Sizes) -> Model:
    """The layers can be found by `get_ref`: each head, each head's source, and "classifier"."""
    settings: Settings = model.attrs["settings"]
    build_encoder = ENCODERS[settings.encoder.kind]
    layers, widths = {}, {}
    layers["window"], widths["window"] = window_embeddings(settings, sizes)
    layers["spaced"], widths["spaced"] = spaced_embeddings(settings, sizes, layers["window"])
    tok2vec = model.maybe_get_ref("tok2vec")
    layers["encoder"], widths["encoder"] = build_encoder(settings, sizes, tok2vec)
    for name, head in HEADS.items():
        if head.is_wanted(settings):
            layers[name] = head.build(settings, sizes, widths[head.source])
    layers["classifier"] = transition_classifier(settings, sizes, widths["encoder"])
    model.layers[:] = layers.values()
    for name, layer in layers.items():
        model.set_ref(name, layer)
    model.attrs["sizes"] = sizes
    return model


def _init(model: Model, X: Any = None, Y: Sizes | None = None) -> None:
    if Y is None:
        raise ValueError(f"{MAIN_V1} takes its sizes from the data: use nlp.initialize")
    for node in own_nodes(add_layers(model, Y)):
        node.initialize()


def _forward(model: Model, inputs: Inputs, is_train: bool) -> tuple[Scores, Callable]:
    vectors, scores, callbacks = dict[str, Any](), {}, dict[str, Callable]()
    heads = {name: head for name, head in HEADS.items() if model.has_ref(name)}
    for source in sorted({"encoder", *(head.source for head in heads.values())}):
        vectors[source], callbacks[source] = model.get_ref(source)(inputs, is_train)
    for name, head in heads.items():
        given = vectors[head.source], inputs
        scores[name], callbacks[name] = model.get_ref(name)(given, is_train)
    tag_rows, context = inputs.tags, None
    if model.attrs["settings"].encoder.kind == "scan":
        scores["tagger"], context = scores["tagger"]
    tag_head, n_tags = "tagger" if "tagger" in scores else "scaffold", model.attrs["sizes"].tags
    if model.attrs["sizes"].entities:
        both = scores[tag_head]
        scores[tag_head], scores["entities"] = both[:, :n_tags], both[:, n_tags:]
    if "tagger" in scores:
        # The parser learns from guesses made under dropout, and so learns to survive bad tags.
        tag_rows = guess_tags(model.ops.xp, scores["tagger"], RUNNER_UP_MARGIN)
    states = States(vectors["encoder"], tag_rows, inputs.labels, inputs.slot_words, context)
    (scores["actions"], labels), backprop_classifier = model.get_ref("classifier")(states, is_train)
    if labels is not None:
        scores["labels"] = labels

    def backprop(d_scores: Scores) -> None:
        d_transitions = d_scores["actions"], d_scores.get("labels")
        d_vectors: dict[str, Any] = dict.fromkeys(vectors, 0)
        d_vectors["encoder"], d_context = backprop_classifier(d_transitions)
        if "entities" in d_scores:
            d_both = model.ops.xp.hstack([d_scores[tag_head], d_scores["entities"]])
            d_scores = d_scores | {tag_head: d_both}
        if context is not None:
            d_scores = d_scores | {"tagger": (d_scores["tagger"], d_context)}
        for name, head in heads.items():
            d_vectors[head.source] += callbacks[name](d_scores[name])
        for source, gradient in d_vectors.items():
            callbacks[source](gradient)

    return scores, backprop
