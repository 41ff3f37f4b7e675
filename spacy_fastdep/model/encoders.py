"""Encoders: the inputs to one vector a word, which the classifier reads in its slots."""

from collections.abc import Callable
from itertools import accumulate, pairwise

from thinc.api import Model, chain

from ..parser.settings import Settings
from .arrays import Inputs, Sizes
from .embeddings import embed, projected_embed
from .layers import Array, Forward, dropout, pick, side_by_side
from .lstm import bilstm


def _embeddings(settings: Settings, sizes: Sizes, tok2vec: Model | None) -> tuple[Model, int]:
    width = settings.words.width
    if sizes.vector_width:
        table = projected_embed("parser.words", sizes.words, sizes.vector_width, width)
    else:
        table = embed("parser.words", sizes.words, width)
    return chain(pick("words"), table), width


def _bilstm(settings: Settings, sizes: Sizes, tok2vec: Model | None) -> tuple[Model, int]:
    own = settings.encoder
    vectors, width = _embeddings(settings, sizes, tok2vec)
    if own.affix_width:
        affixes = embed("encoder.affixes", sizes.affixes, own.affix_width, blank_first=True)
        vectors = side_by_side(vectors, chain(pick("affixes"), affixes))
        width += own.affix_width
    for depth in range(own.depth):
        layer = bilstm(f"encoder.{depth}", width, own.width, own.recurrent_dropout)
        layers = [chain(vectors, dropout(own.dropout)), layer]
        vectors, width = Model("in_context", _in_context_forward, layers=layers), 2 * own.width
    return vectors, width


def _in_context_forward(model: Model, inputs: Inputs, is_train: bool) -> Forward:
    vectors, backprop_vectors = model.layers[0](inputs, is_train)
    states, backprop_states = model.layers[1]((vectors, inputs.schedule), is_train)
    return states, lambda d_states: backprop_vectors(backprop_states(d_states))


def _tok2vec(settings: Settings, sizes: Sizes, tok2vec: Model | None) -> tuple[Model, int]:
    assert tok2vec is not None
    return Model("from_tok2vec", _tok2vec_forward, layers=[tok2vec]), sizes.tok2vec_width


def _tok2vec_forward(model: Model, inputs: Inputs, is_train: bool) -> Forward:
    by_doc, backprop_docs = model.layers[0](inputs.docs, is_train)
    by_token = model.ops.flatten(by_doc)

    def backprop(d_words: Array) -> None:
        d_tokens = model.ops.xp.zeros_like(by_token)
        model.ops.scatter_add(d_tokens, inputs.tokens, model.ops.as_contig(d_words))
        bounds = accumulate(map(len, by_doc), initial=0)
        backprop_docs([d_tokens[start:end] for start, end in pairwise(bounds)])

    return by_token[inputs.tokens], backprop


# Each gives the layer and the width of its vectors.
ENCODERS: dict[str, Callable[[Settings, Sizes, Model | None], tuple[Model, int]]] = {
    "none": _embeddings,
    "bilstm": _bilstm,
    "tok2vec": _tok2vec,
}
