"""Encoders turn the inputs into one vector for each word, which the classifier reads in its slots.

Each kind has a module here and an entry in `ENCODERS`, under its `encoder.kind`.
"""

from collections.abc import Callable

from thinc.api import Model

from ...storage.inventory import Sizes
from ...storage.settings import Settings
from .bilstm import bilstm_encoder
from .lookup import lookup_encoder
from .tok2vec import tok2vec_encoder

# Each is given the config's tok2vec, if any, and returns its layer and the width of its vectors.
ENCODERS: dict[str, Callable[[Settings, Sizes, Model | None], tuple[Model, int]]] = {
    "none": lookup_encoder,
    # The slots read the word as well as the scan, which is part of the tagger.
    "scan": lookup_encoder,
    "bilstm": bilstm_encoder,
    "tok2vec": tok2vec_encoder,
}
