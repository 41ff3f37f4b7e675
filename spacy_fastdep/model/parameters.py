"""A model's parameters as plain named arrays."""

from collections.abc import Iterator, Mapping

import numpy
from thinc.api import Model


def own_nodes(model: Model) -> list[Model]:
    """The layers with parameters, apart from a tok2vec's, which looks after its own."""
    tok2vec = model.maybe_get_ref("tok2vec")
    foreign = set() if tok2vec is None else {node.id for node in tok2vec.walk()}
    return [node for node in model.walk() if node.param_names and node.id not in foreign]


def _walk(model: Model) -> Iterator[tuple[str, Model, str]]:
    for node in own_nodes(model):
        for param in node.param_names:
            yield f"{node.name}.{param}", node, param


def dump(model: Model) -> dict[str, numpy.ndarray]:
    return {name: node.ops.to_numpy(node.get_param(param)) for name, node, param in _walk(model)}


def load(model: Model, arrays: Mapping[str, numpy.ndarray]) -> None:
    for name, node, param in _walk(model):
        node.set_param(param, node.ops.xp.array(arrays[name], "float32"))


def load_grown(model: Model, smaller: Model) -> None:
    """Give `model`, which has more words, affixes, tags or labels, weights that predict alike."""
    arrays = dump(smaller)
    for name, node, param in _walk(model):
        if name not in arrays:
            # A first entity head starts by finding none.
            arrays[name] = numpy.zeros(node.attrs["shapes"][param], "float32")
            arrays[name][..., 0] = 3.0 if param == "b" else 0.0
        if arrays[name].shape != node.attrs["shapes"][param]:
            arrays[name] = _grown(name, arrays[name], node.attrs["shapes"][param])
    load(model, arrays)


def _grown(name: str, array: numpy.ndarray, shape: tuple[int, ...]) -> numpy.ndarray:
    is_table = name.endswith((".E", ".vectors"))
    axis = 0 if is_table else -1
    # A new row is like row 0: the unknown word, or blank. A new class starts under the mean
    # score, which the best class never is.
    fill = array[:1] if is_table else array.mean(axis=-1, keepdims=True) - name.endswith(".b")
    # These hold one entry, and then two runs: best and second tags, or left and right arcs.
    has_two_runs = name.startswith(("parser.tags.", "parser.combined_output."))
    runs = numpy.split(array, [array.shape[axis] // 2 + 1] if has_two_runs else 1, axis)
    padding = fill.repeat((shape[axis] - array.shape[axis]) // len(runs), axis)
    return numpy.concatenate([part for run in runs for part in (run, padding)], axis)
