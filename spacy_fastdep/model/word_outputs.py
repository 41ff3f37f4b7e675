"""The entity head, which reads whatever the tags are read from."""

from thinc.api import Model, concatenate

from ..storage.inventory import Sizes
from .layers import dense


def tags_and_entities(name: str, width: int, sizes: Sizes) -> Model:
    """The tags' scores, followed by the entities' if the model has any."""
    tags = dense(name, width, sizes.tags)
    return concatenate(tags, dense("entities", width, sizes.entities)) if sizes.entities else tags
