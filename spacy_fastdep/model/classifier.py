"""The transition classifier: one quartic layer under an action and a label softmax."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from thinc.api import Model, chain

from ..transitions.slots import Action, Slot, child_columns
from .arrays import Sizes
from .layers import Array, dense, dropout, embed, gather, meter, quartic


class States(NamedTuple):
    words: Array
    tags: Array
    labels: Array
    slot_words: Array


def transition_classifier(
    sizes: Sizes,
    slots: Sequence[Slot],
    *,
    word_width: int,
    tag_width: int,
    label_width: int,
    hidden_width: int,
    input_dropout: float,
) -> Model:
    """States to (action scores, label scores)."""
    children = child_columns(slots)
    n_in = len(slots) * (word_width + tag_width) + len(children) * label_width
    layers = [
        embed("parser.words", sizes.words, word_width),
        embed("parser.tags", 1 + 2 * sizes.tags, tag_width, blank_first=True),
        embed("parser.labels", 1 + sizes.labels, label_width, blank_first=True),
        gather(),
        chain(
            dropout(input_dropout),
            # The quartic is flat around zero, so units that start there would not learn.
            dense("parser.hidden", n_in, hidden_width, bias=(0.1, 0.5)),
            meter("parser.meter", hidden_width),
            quartic(),
            dropout(),
        ),
        dense("parser.action_output", hidden_width, len(Action)),
        dense("parser.label_output", hidden_width, sizes.labels),
    ]
    return Model("transition_classifier", _forward, layers=layers, attrs={"children": children})


def _forward(model: Model, states: States, is_train: bool) -> tuple[tuple[Array, Array], Callable]:
    embed_words, embed_tags, embed_labels, read, hidden_layer, to_actions, to_labels = model.layers
    xp = model.ops.xp
    words, backprop_words = embed_words(states.words, is_train)
    tags, backprop_tags = embed_tags(states.tags, is_train)
    labels, backprop_labels = embed_labels(states.labels, is_train)
    slots, backprop_slots = read((xp.hstack([words, tags]), states.slot_words), is_train)
    arcs, backprop_arcs = read((labels, states.slot_words[:, model.attrs["children"]]), is_train)
    hidden, backprop_hidden = hidden_layer(xp.hstack([slots, arcs]), is_train)
    action_scores, backprop_actions = to_actions(hidden, is_train)
    label_scores, backprop_label_scores = to_labels(hidden, is_train)

    def backprop(d_scores: tuple[Array, Array]) -> None:
        d_hidden = backprop_actions(d_scores[0]) + backprop_label_scores(d_scores[1])
        d_features = backprop_hidden(d_hidden)
        backprop_labels(backprop_arcs(d_features[:, slots.shape[1] :]))
        d_vectors = backprop_slots(d_features[:, : slots.shape[1]])
        backprop_words(d_vectors[:, : words.shape[1]])
        backprop_tags(d_vectors[:, words.shape[1] :])

    return (action_scores, label_scores), backprop
