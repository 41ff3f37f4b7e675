"""A head that is one affine layer over the encoder's vectors."""

from thinc.api import Model, chain

from ...storage.inventory import Sizes
from ...storage.settings import Settings
from ..arrays import Inputs
from ..layers import Array, Forward, dropout
from ..word_outputs import tags_and_entities


def linear_head(name: str, settings: Settings, width: int, sizes: Sizes) -> Model:
    # A model has one entity head, and a window tagger has it if there is one.
    sizes = sizes._replace(entities=0) if settings.tags.source == "tagger" else sizes
    layer: Model = chain(dropout(settings.encoder.dropout), tags_and_entities(name, width, sizes))
    return Model("linear_head", _forward, layers=[layer])


def _forward(model: Model, given: tuple[Array, Inputs], is_train: bool) -> Forward:
    return model.layers[0](given[0], is_train)
