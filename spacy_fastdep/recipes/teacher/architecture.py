"""A pretrained transformer as a tok2vec. `docs/model.md` explains the settings."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model

from ...errors import UserError

TRANSFORMER_V1 = "spacy_fastdep.Transformer.v1"
ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"


def build_transformer_v1(
    name: str | None = None,
    layers: int | None = None,
    frozen_layers: int = 0,
    rate_scale: float = 0.05,
    window: int = 160,
) -> Model[list[Doc], list[Any]]:
    try:
        from .shim import TransformerShim
    except ImportError as error:
        raise UserError(
            f"a transformer needs PyTorch and transformers ({error}): install the `teacher` extra"
        ) from None
    if frozen_layers < 0 or rate_scale < 0 or window < 16 or (layers is not None and layers < 1):
        raise UserError(
            f"{TRANSFORMER_V1} needs layers of at least 1, frozen_layers and rate_scale of at "
            "least 0, and a window of at least 16"
        )
    shim = TransformerShim(frozen_layers, rate_scale, window)
    attrs = {"name": name, "layers": layers}
    return Model(TRANSFORMER_V1, _forward, init=_init, dims={"nO": None}, shims=[shim], attrs=attrs)


def _init(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    shim: Any = model.shims[0]
    by_language = ENGLISH if X and X[0].vocab.lang == "en" else MULTILINGUAL
    shim.load_pretrained(model.attrs["name"] or by_language, model.attrs["layers"])
    model.set_dim("nO", shim.width, force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    texts = [[token.text for token in doc] for doc in docs]
    vectors, backprop_vectors = model.shims[0](texts, is_train)

    def backprop(d_by_doc: list[Any]) -> list[Doc]:
        backprop_vectors(model.ops.xp.concatenate(d_by_doc))
        return []

    by_doc, start = [], 0
    for doc in docs:
        by_doc.append(vectors[start : start + len(doc)])
        start += len(doc)
    return by_doc, backprop
