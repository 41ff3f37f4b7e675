"""A model's parameters as plain named arrays."""

from collections.abc import Iterator, Mapping

import numpy
from thinc.api import Model

from .arrays import Sizes


def _walk(model: Model) -> Iterator[tuple[str, Model, str]]:
    for node in model.walk():
        for param in node.param_names:
            yield f"{node.name}.{param}", node, param


def dump(model: Model) -> dict[str, numpy.ndarray]:
    return {name: node.ops.to_numpy(node.get_param(param)) for name, node, param in _walk(model)}


def load(model: Model, sizes: Sizes, arrays: Mapping[str, numpy.ndarray]) -> None:
    """Give `model` its layers and these parameters, or raise a ValueError that says why not."""
    model.attrs["add_layers"](model, sizes)
    if unexpected := set(arrays) - {name for name, _, _ in _walk(model)}:
        raise ValueError(f"the architecture has no parameter {min(unexpected)}")
    for name, node, param in _walk(model):
        if name not in arrays:
            raise ValueError(f"the parameter {name} is missing")
        array, shape = arrays[name], node.attrs["shapes"][param]
        if array.shape != shape:
            raise ValueError(f"{name} has the shape {array.shape}, but should have {shape}")
        if not numpy.isfinite(array).all():
            raise ValueError(f"{name} holds NaN or infinite weights")
        if param == "mean_square" and (array < 0).any():
            raise ValueError(f"{name} holds negative values")
        node.set_param(param, node.ops.xp.array(array))


def grow(arrays: Mapping[str, numpy.ndarray], old: Sizes, new: Sizes) -> dict[str, numpy.ndarray]:
    """Parameters with room for more words, affixes, tags and labels, which predict as before."""
    grown = dict(arrays)

    def pad(name: str, axis: int, extra: int, fill: numpy.ndarray | float = 0.0) -> None:
        shape = list(arrays[name].shape)
        shape[axis] = extra
        grown[name] = numpy.concatenate([arrays[name], numpy.full(shape, fill, "float32")], axis)

    for name in ("tagger.words.E", "parser.words.E"):
        pad(name, 0, new.words - old.words, arrays[name][0])
    pad("tagger.affixes.E", 0, new.affixes - old.affixes)
    pad("parser.labels.E", 0, new.labels - old.labels)
    blank = numpy.zeros((new.tags - old.tags, arrays["parser.tags.E"].shape[1]), "float32")
    best, runners_up = numpy.split(arrays["parser.tags.E"], [1 + old.tags])
    grown["parser.tags.E"] = numpy.concatenate([best, blank, runners_up, blank])
    for layer, extra in [
        ("tagger.output", new.tags - old.tags),
        ("parser.label_output", new.labels - old.labels),
    ]:
        # A new class starts under the mean score, which the best class never is.
        pad(f"{layer}.W", 1, extra, arrays[f"{layer}.W"].mean(axis=1, keepdims=True))
        pad(f"{layer}.b", 0, extra, arrays[f"{layer}.b"].mean() - 1)
    return grown
