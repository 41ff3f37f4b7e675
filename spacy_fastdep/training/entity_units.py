"""Learning entities without touching the tags and trees, in units that nothing else reads.

Entities are scored from the tagger's hidden units. A model gains a few of those, and a few columns
of its embeddings to feed them. Their weights towards everything else are zero, and stay so.
"""

from dataclasses import replace
from typing import Any

import numpy
from thinc.api import Model

from ..model import parameters
from ..model.architectures import add_layers, build
from ..storage.parts import PRUNING
from ..storage.settings import MAX_WIDTH, SPACE_WIDTH, Settings
from .weights import TrainableModel

N_UNITS, N_COLUMNS = 32, 16
_TABLES = ("window.words.E", "window.affixes.E")
# They have an entry for each unit, along their last axis.
_UNITS = ("tagger.hidden.W", "tagger.hidden.b", "scan.tagger.gains", "tagger.meter.mean_square")


def widened(trainable: TrainableModel) -> TrainableModel:
    """One that predicts alike, and has such units if it has a window tagger and room for them."""
    settings, arrays = trainable.settings, parameters.dump(trainable.model)
    limit = settings.classifier.width if settings.encoder.kind == "scan" else MAX_WIDTH
    old = settings.window
    if settings.tags.source != "tagger" or old.tagger_width + N_UNITS > limit:
        return trainable
    if _free_units(arrays).any():
        return trainable
    new = replace(
        old, tagger_width=old.tagger_width + N_UNITS, embed_width=old.embed_width + N_COLUMNS
    )
    for name, n_others in _readers(settings).items():
        # A place in the window has the word's columns, the affixes', and perhaps some others.
        places = arrays[name].reshape(-1, 2 * old.embed_width + n_others, arrays[name].shape[1])
        gaps = numpy.repeat([old.embed_width, 2 * old.embed_width], N_COLUMNS)
        arrays[name] = numpy.insert(places, gaps, 0, axis=1).reshape(-1, places.shape[2])
    model = build(replace(settings, window=new), trainable.model.maybe_get_ref("tok2vec"))
    for node in parameters.own_nodes(add_layers(model, trainable.model.attrs["sizes"])):
        node.initialize()
    for name, fresh in parameters.dump(model).items():
        grown = fresh.copy() if name in _UNITS else numpy.zeros_like(fresh)
        grown[tuple(map(slice, arrays[name].shape))] = arrays[name]
        arrays[name] = grown
    parameters.load(model, arrays)
    return trainable.without_parts(PRUNING)._replace(model=model)


def entity_masks(model: Model) -> dict[str, Any]:
    """For each parameter that only entities depend on in part, a factor for its gradient."""
    settings, arrays = model.attrs["settings"], parameters.dump(model)
    masks: dict[str, Any] = {"entities.W": 1.0, "entities.b": 1.0}
    if settings.tags.source != "tagger":
        return masks
    is_free, width = _free_units(arrays), settings.window.embed_width
    is_read = numpy.zeros(2 * width, bool)
    for name, n_others in _readers(settings).items():
        weights = arrays[name][:, ~is_free] if name == "tagger.hidden.W" else arrays[name]
        places = weights.reshape(-1, 2 * width + n_others, weights.shape[1])
        is_read |= places[:, : 2 * width].any(axis=(0, 2))
    found = dict.fromkeys(_UNITS, is_free) | dict(
        zip(_TABLES, ~is_read.reshape(2, -1), strict=True)
    )
    return masks | {
        name: model.ops.xp.asarray(one.astype("float32")) for name, one in found.items()
    }


def keep_gradients(model: Model, masks: dict[str, Any]) -> None:
    """Drops the others, so that the optimizer doesn't even decay their weights."""
    for node in parameters.own_nodes(model):
        for param in node.grad_names:
            if (mask := masks.get(f"{node.name}.{param}")) is None:
                del node._params._grads[node.id, param]
            else:
                node.set_grad(param, node.get_grad(param) * mask)


def _free_units(arrays: dict[str, numpy.ndarray]) -> numpy.ndarray:
    read = [arrays[name] for name in ("tagger.output.W", "scan.feedback.W") if name in arrays]
    return numpy.count_nonzero(numpy.hstack(read), axis=1) == 0


def _readers(settings: Settings) -> dict[str, int]:
    """The matrices that read the window's embeddings, and how many other inputs a place has."""
    readers = {"tagger.hidden.W": 0}
    if settings.encoder.kind == "scan":
        readers["scan.gates.W"] = 0
    if not settings.window.segmenter_embed_width:
        readers["segmenter.hidden.W"] = SPACE_WIDTH
    return readers
