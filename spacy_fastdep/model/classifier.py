"""The transition classifier: the features in a state's slots, to its scores."""

from typing import NamedTuple

from thinc.api import Model, chain, noop

from ..storage.inventory import Sizes
from ..storage.settings import Settings, turned_units
from ..transitions.slots import scan_columns
from .activations import activation
from .embeddings import embed
from .layers import (
    Array,
    Forward,
    dense,
    dropout,
    gather,
    gathered,
    identity_dense,
    meter,
    pick,
    scaled_copies,
)
from .outputs import OUTPUTS


class States(NamedTuple):
    words: Array  # the encoder's vectors
    tags: Array
    labels: Array
    slot_words: Array
    context: Array = None  # a scan's vectors


def transition_classifier(settings: Settings, sizes: Sizes, word_width: int) -> Model:
    """States to (action scores, label scores). Backwards, it gives (d_words, d_context)."""
    own, columns = settings.classifier, settings.feature_columns
    widths = {"words": word_width, "tags": settings.tags.width, "labels": own.label_width}
    vectors = {
        "words": noop(),
        "tags": embed("parser.tags", 1 + 2 * sizes.tags, widths["tags"], blank_first=True),
        "labels": embed("parser.labels", 1 + sizes.labels, widths["labels"], blank_first=True),
    }
    features: Model = Model(
        "slot_features",
        _features_forward,
        layers=[chain(pick(name), vectors[name]) for name in columns],
        attrs={"columns": list(columns.values()), "rate": own.dropout},
    )
    n_in = sum(len(slots) * widths[name] for name, slots in columns.items())
    # A power is flat around zero, so units that start there would not learn.
    first = dense("parser.hidden", n_in, own.width, bias=(0.1, 0.5))
    terms: list[Model] = [chain(features, first)]
    if settings.encoder.kind == "scan":
        terms += [scaled_copies("scan.slots", turned_units(own.width)), gather()]
    sums: Model = Model(
        "sums", _sums_forward, layers=terms, attrs={"columns": scan_columns(settings.slots)}
    )
    hidden = [meter("parser.meter", own.width), activation(own.activation), dropout()]
    for depth in range(own.extra_layers):
        layer = identity_dense(f"parser.extra.{depth}", own.width)
        hidden += [layer, activation(own.extra_activation), dropout()]
    output = OUTPUTS[own.output](own.width, sizes.labels)
    return chain(sums, *hidden, output)


def _sums_forward(model: Model, states: States, is_train: bool) -> Forward:
    sums, backprop_features = model.layers[0](states, is_train)
    if states.context is None:
        return sums, lambda d_sums: (backprop_features(d_sums), None)
    xp, (scale, read) = model.ops.xp, model.layers[1:]
    rows, backprop_rows = scale(states.context, is_train)
    _, n_slots, width = rows.shape
    words = states.slot_words.take(xp.asarray(model.attrs["columns"]), axis=1)
    places = xp.where(words < 0, -1, words * n_slots + xp.arange(n_slots, dtype=words.dtype))
    found, backprop_read = read((rows.reshape(-1, width), places), is_train)

    def backprop(d_sums: Array) -> tuple[Array, Array]:
        d_rows = backprop_read(xp.tile(d_sums, n_slots)).reshape(rows.shape)
        return backprop_features(d_sums), backprop_rows(d_rows)

    return sums + found.reshape(-1, n_slots, width).sum(axis=1), backprop


def _features_forward(model: Model, states: States, is_train: bool) -> Forward:
    vectors, callbacks = zip(*(source(states, is_train) for source in model.layers), strict=True)
    slots = (model.ops.xp.asarray(columns) for columns in model.attrs["columns"])
    sources = [
        (own, states.slot_words.take(s, axis=1)) for own, s in zip(vectors, slots, strict=True)
    ]
    features, backprop_gathered = gathered(model.ops, sources, model.attrs["rate"] * is_train)

    def backprop(d_features: Array) -> Array:
        pairs = zip(callbacks, backprop_gathered(d_features), strict=True)
        d_words, *_ = (backprop_source(d_vectors) for backprop_source, d_vectors in pairs)
        return d_words

    return features, backprop
