"""A head that is one affine layer over the encoder's vectors."""

from thinc.api import Model, chain

from ...parser.settings import Settings
from ..arrays import Inputs
from ..layers import Array, Forward, dense, dropout


def linear_head(name: str, settings: Settings, width: int, n_classes: int) -> Model:
    layer: Model = chain(dropout(settings.encoder.dropout), dense(name, width, n_classes))
    return Model("linear_head", _forward, layers=[layer])


def _forward(model: Model, given: tuple[Array, Inputs], is_train: bool) -> Forward:
    return model.layers[0](given[0], is_train)
