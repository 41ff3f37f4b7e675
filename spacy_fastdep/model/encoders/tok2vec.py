"""The encoder that takes its vectors from any spaCy tok2vec, or from a listener to one."""

from itertools import accumulate, pairwise

from thinc.api import Model

from ...storage.inventory import Sizes
from ...storage.settings import Settings
from ..arrays import Inputs
from ..layers import Array, Forward


def tok2vec_encoder(settings: Settings, sizes: Sizes, tok2vec: Model | None) -> tuple[Model, int]:
    assert tok2vec is not None
    return Model("from_tok2vec", _forward, layers=[tok2vec]), sizes.tok2vec_width


def _forward(model: Model, inputs: Inputs, is_train: bool) -> Forward:
    by_doc, backprop_docs = model.layers[0](inputs.docs, is_train)
    by_token = model.ops.flatten(by_doc)

    def backprop(d_words: Array) -> None:
        d_tokens = model.ops.xp.zeros_like(by_token)
        model.ops.scatter_add(d_tokens, inputs.tokens, model.ops.as_contig(d_words))
        bounds = accumulate(map(len, by_doc), initial=0)
        backprop_docs([d_tokens[start:end] for start, end in pairwise(bounds)])

    return by_token[inputs.tokens], backprop
