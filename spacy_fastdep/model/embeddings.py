"""Layers that look vectors up by id."""

from typing import Any

from thinc.api import Model

from .layers import Array, Forward, normal, parametric


def embed(name: str, n_rows: int, width: int, *, blank_first: bool = False) -> Model:
    """Rows of ids to sums of vectors. With `blank_first`, id 0 adds nothing."""
    shapes = {"E": (n_rows, width)}
    return parametric(name, _embed_forward, _embed_init, shapes, blank_first=blank_first)


def _embed_init(model: Model, X: Any = None, Y: Any = None) -> None:
    table = normal(model, "E", 0.1)
    if model.attrs["blank_first"]:
        table[0] = 0
    model.set_param("E", table)


def _embed_forward(model: Model, ids: Array, is_train: bool) -> Forward:
    table: Array = model.get_param("E")
    xp = model.ops.xp

    def backprop(d_vectors: Array) -> None:
        # Added in place: a batch touches few rows, and a table may have millions of values.
        if not model.has_grad("E"):
            model.set_grad("E", xp.zeros_like(table))
        d_table: Array = model.get_grad("E")
        # Not `repeat`, which CuPy runs as a loop over the rows.
        for_each_id = d_vectors.take(xp.arange(ids.size) // ids.shape[1], axis=0)
        model.ops.scatter_add(d_table, ids.ravel(), for_each_id)
        if model.attrs["blank_first"]:
            d_table[0] = 0

    return table.take(ids.T, axis=0).sum(axis=0), backprop


def projected_embed(name: str, n_rows: int, vector_width: int, width: int) -> Model:
    """Ids to fixed `vectors` under a learned projection. Rows of zeros share a learned vector."""
    shapes = {"vectors": (n_rows, vector_width), "W": (vector_width, width), "unknown": (width,)}
    return parametric(name, _projected_forward, _projected_init, shapes)


def _projected_init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("vectors", model.ops.xp.zeros(model.attrs["shapes"]["vectors"], "float32"))
    model.set_param("W", normal(model, "W", 0.1))
    model.set_param("unknown", normal(model, "unknown", 0.1))


def _projected_forward(model: Model, ids: Array, is_train: bool) -> Forward:
    vectors: Array = model.get_param("vectors")[ids[:, 0]]
    is_unknown = ~vectors.any(axis=1, keepdims=True)

    def backprop(dY: Array) -> None:
        model.inc_grad("W", vectors.T @ dY)
        model.inc_grad("unknown", (dY * is_unknown).sum(axis=0))

    return vectors @ model.get_param("W") + is_unknown * model.get_param("unknown"), backprop
