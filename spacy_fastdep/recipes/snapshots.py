"""All that training changes in a pipeline and its optimizer, as plain data."""

from typing import Any

import numpy
from spacy.language import Language
from thinc.api import Model, Optimizer, to_numpy

from ..pipeline.devices import gpu_id_of
from ..pipeline.loading import fast_parsers
from ..training.oracles import DynamicOracle

_OPTIMIZER_STATE = ("mom1", "mom2", "averages", "nr_update", "last_seen")


def is_trainable(pipe: Any) -> bool:
    return getattr(pipe, "is_trainable", False) and isinstance(getattr(pipe, "model", None), Model)


def take(nlp: Language, optimizer: Optimizer | None = None) -> dict[str, Any]:
    params, shims = _contents(nlp)
    state: dict[str, Any] = {
        "params": [to_numpy(node.get_param(name)).copy() for node, name in params],
        "shims": [shim.state() if hasattr(shim, "state") else shim.to_bytes() for shim in shims],
    }
    if optimizer:
        places = {key: place for place, key in enumerate(_keys(params, shims))}
        for name in _OPTIMIZER_STATE:
            found = (getattr(optimizer, name) or {}).items()
            state[name] = [(places[key], _plain(value)) for key, value in found if key in places]
        oracles = (parser.trainer.oracle for parser in fast_parsers(nlp))
        state["oracles"] = [getattr(oracle, "arrays", None) for oracle in oracles]
    return state


def restore(nlp: Language, state: dict[str, Any], optimizer: Optimizer | None = None) -> None:
    params, shims = _contents(nlp)
    for (node, name), array in zip(params, state["params"], strict=True):
        node.set_param(name, node.ops.xp.array(array))
    for shim, saved in zip(shims, state["shims"], strict=True):
        (shim.restore if hasattr(shim, "state") else shim.from_bytes)(saved)
    for parser in fast_parsers(nlp):
        # Its tables were built from the old weights.
        parser.trainable = parser.trainable
    if not optimizer:
        return
    keys, xp = _keys(params, shims), params[0][0].ops.xp
    for name in _OPTIMIZER_STATE:
        for place, value in state[name]:
            is_array = isinstance(value, numpy.ndarray)
            getattr(optimizer, name)[keys[place]] = xp.array(value) if is_array else value
    for parser, arrays in zip(fast_parsers(nlp), state["oracles"], strict=True):
        if arrays:
            saved = parser.finite_weights()._replace(arrays=arrays)
            parser.trainer.oracle = DynamicOracle(saved, gpu_id_of(parser.model.ops))


def _contents(nlp: Language) -> tuple[list[tuple[Model, str]], list[Any]]:
    """In an order that is the same in every run, which their ids are not."""
    models = [pipe.model for _, pipe in nlp.pipeline if is_trainable(pipe)]  # type: ignore[attr-defined]
    nodes = list({node.id: node for model in models for node in model.walk()}.values())
    params = [(node, name) for node in nodes for name in node.param_names if node.has_param(name)]
    return params, [shim for node in nodes for shim in node.shims]


def _keys(params: list[tuple[Model, str]], shims: list[Any]) -> list[tuple[int, str]]:
    """The optimizer's."""
    modules = [(shim.id, shim._model) for shim in shims if hasattr(shim._model, "named_parameters")]
    wrapped = [(own, name) for own, module in modules for name, _ in module.named_parameters()]
    return [*((node.id, name) for node, name in params), *wrapped]


def _plain(value: Any) -> Any:
    return value if isinstance(value, int) else to_numpy(value)
