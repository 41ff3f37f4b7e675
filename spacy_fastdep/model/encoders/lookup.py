"""The encoder that reads no context: a word's vector is its row in a table."""

from thinc.api import Model, chain

from ...storage.inventory import Sizes
from ...storage.settings import Settings
from ..embeddings import embed, projected_embed
from ..layers import pick


def lookup_encoder(settings: Settings, sizes: Sizes, tok2vec: Model | None) -> tuple[Model, int]:
    width = settings.words.width
    if sizes.vector_width:
        table = projected_embed("parser.words", sizes.words, sizes.vector_width, width)
    else:
        table = embed("parser.words", sizes.words, width)
    return chain(pick("words"), table), width
