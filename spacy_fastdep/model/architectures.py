"""The registered architecture, and the model's top level."""

from collections.abc import Callable
from typing import Any

from thinc.api import Model, chain

from ..errors import UserError
from ..parser.settings import Settings
from .arrays import Inputs, Scores, Sizes
from .classifier import States, transition_classifier
from .encoders import ENCODERS
from .layers import dense, dropout, nothing
from .parameters import own_nodes
from .tagger import guess_tags, window_tagger

MAIN_V1 = "spacy_fastdep.Main.v1"
# In logits: the parser reads a second tag that is at least a twentieth as likely as the best.
RUNNER_UP_MARGIN = 3.0

Block = dict[str, Any] | None


def build_main_v1(
    words: Block = None,
    tags: Block = None,
    window: Block = None,
    encoder: Block = None,
    classifier: Block = None,
    tok2vec: Model | None = None,
) -> Model[Inputs, Scores]:
    """Vacariu's Main model and its variants. `docs/training.md` explains the blocks."""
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
    settings: Settings = model.attrs["settings"]
    build_encoder = ENCODERS[settings.encoder.kind]
    encoder, width = build_encoder(settings, sizes, model.maybe_get_ref("tok2vec"))
    scaffold = nothing()
    if settings.encoder.scaffold:
        scaffold = chain(dropout(settings.encoder.dropout), dense("scaffold", width, sizes.tags))
    window = window_tagger(settings.window, sizes, with_tags=settings.tags.source == "tagger")
    model.layers[:] = [window, encoder, scaffold, transition_classifier(settings, sizes, width)]
    model.attrs["sizes"] = sizes
    return model


def _init(model: Model, X: Any = None, Y: Sizes | None = None) -> None:
    if Y is None:
        raise ValueError(f"{MAIN_V1} takes its sizes from the data: use nlp.initialize")
    for node in own_nodes(add_layers(model, Y)):
        node.initialize()


def _forward(model: Model, inputs: Inputs, is_train: bool) -> tuple[Scores, Callable]:
    window, encoder, scaffold, classifier = model.layers
    (tags, starts), backprop_window = window(inputs, is_train)
    vectors, backprop_encoder = encoder(inputs, is_train)
    scaffold_tags, backprop_scaffold = scaffold(vectors, is_train)
    # The parser learns from guesses made under dropout, and so learns to survive bad tags.
    tag_rows = inputs.tags if tags is None else guess_tags(model.ops.xp, tags, RUNNER_UP_MARGIN)
    states = States(vectors, tag_rows, inputs.labels, inputs.slot_words)
    (actions, labels), backprop_classifier = classifier(states, is_train)

    def backprop(d_scores: Scores) -> None:
        d_vectors = backprop_classifier((d_scores.actions, d_scores.labels))
        backprop_encoder(d_vectors + backprop_scaffold(d_scores.scaffold))
        backprop_window((d_scores.tags, d_scores.starts))

    return Scores(tags, scaffold_tags, starts, actions, labels), backprop
