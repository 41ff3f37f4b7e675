"""The encoder that runs a stack of bidirectional LSTMs over each sentence."""

from thinc.api import Model, chain

from ...storage.inventory import Sizes
from ...storage.settings import Settings
from ..arrays import Inputs
from ..embeddings import embed
from ..layers import Forward, dropout, pick, side_by_side
from .lookup import lookup_encoder
from .lstm import bilstm


def bilstm_encoder(settings: Settings, sizes: Sizes, tok2vec: Model | None) -> tuple[Model, int]:
    own = settings.encoder
    vectors, width = lookup_encoder(settings, sizes, tok2vec)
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
