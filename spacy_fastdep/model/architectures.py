"""The registered architectures."""

from collections.abc import Callable
from typing import Any

from thinc.api import Model

from ..transitions.slots import THESIS_SLOTS
from .arrays import Inputs, Scores, Sizes
from .classifier import States, transition_classifier
from .tagger import guess_tags, window_tagger

MAIN_V1 = "spacy_fastdep.Main.v1"
# The engine's bound on integer overflow holds up to this width.
MAX_WIDTH = 4096
MAX_WINDOW = 9
# In logits: the parser reads a second tag that is at least a twentieth as likely as the best.
RUNNER_UP_MARGIN = 3.0


def build_main_v1(
    hidden_width: int = 192,
    word_width: int = 40,
    tag_width: int = 32,
    label_width: int = 24,
    parser_dropout: float = 0.15,
    tagger_width: int = 128,
    tagger_embed_width: int = 48,
    tagger_dropout: float = 0.3,
    tagger_sparsity: float = 0.003,
    segmenter_width: int = 32,
    window: int = 5,
    word_dropout: float = 0.5,
) -> Model[Inputs, Scores]:
    """Vacariu's Main model, fed by a window tagger. `docs/training.md` explains the settings.

    Its layers are added by `model.initialize(Y=sizes)` or `parameters.load`.
    """
    settings = dict(locals())
    _check(settings)

    def add_layers(model: Model, sizes: Sizes) -> None:
        model.layers[:] = [
            window_tagger(
                sizes,
                embed_width=tagger_embed_width,
                window=window,
                tagger_width=tagger_width,
                segmenter_width=segmenter_width,
                input_dropout=tagger_dropout,
                sparsity=tagger_sparsity,
            ),
            transition_classifier(
                sizes,
                THESIS_SLOTS,
                word_width=word_width,
                tag_width=tag_width,
                label_width=label_width,
                hidden_width=hidden_width,
                input_dropout=parser_dropout,
            ),
        ]

    attrs = {"settings": settings, "slots": THESIS_SLOTS, "add_layers": add_layers}
    return Model(MAIN_V1, _forward, init=_init, attrs=attrs)


# By model name. A saved model can name only these.
ARCHITECTURES: dict[str, Callable[..., Model]] = {MAIN_V1: build_main_v1}


def _check(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if name == "window":
            valid, wanted = value in range(1, MAX_WINDOW + 1, 2), f"odd and at most {MAX_WINDOW}"
        elif name in ("word_dropout", "tagger_sparsity"):
            valid, wanted = value >= 0, "at least 0"
        elif name.endswith("_dropout"):
            valid, wanted = 0 <= value < 1, "at least 0 and below 1"
        else:
            valid, wanted = value in range(1, MAX_WIDTH + 1), f"from 1 to {MAX_WIDTH}"
        if not valid or not (name.endswith(("_dropout", "_sparsity")) or isinstance(value, int)):
            raise ValueError(f"{MAIN_V1}: {name} must be {wanted}, not {value!r}")


def _init(model: Model, X: Any = None, Y: Sizes | None = None) -> None:
    if Y is None:
        raise ValueError(f"{MAIN_V1} takes its sizes from the data: use nlp.initialize")
    model.attrs["add_layers"](model, Y)
    for node in model.walk():
        if node.param_names:
            node.initialize()


def _forward(model: Model, inputs: Inputs, is_train: bool) -> tuple[Scores, Callable]:
    tagger, classifier = model.layers
    (tags, starts), backprop_tagger = tagger(inputs, is_train)
    # The parser learns from guesses made under dropout, and so learns to survive bad tags.
    guesses = guess_tags(model.ops.xp, tags, RUNNER_UP_MARGIN)
    states = States(inputs.words, guesses, inputs.labels, inputs.slot_words)
    (actions, labels), backprop_classifier = classifier(states, is_train)

    def backprop(d_scores: Scores) -> None:
        backprop_classifier((d_scores.actions, d_scores.labels))
        backprop_tagger((d_scores.tags, d_scores.starts))

    return Scores(tags, starts, actions, labels), backprop
