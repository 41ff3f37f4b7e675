from collections.abc import Callable
from typing import final

import numpy

from ...text.words import Words
from ..arrays import Outputs
from ..beam import Beam
from .network import Encoder, Network

@final
class Decoder:
    run_length: int
    def __init__(self, network: Network, encoder: Encoder | None = None) -> None: ...

class Job:
    words: Words
    outputs: Outputs
    def __init__(
        self, decoder: Decoder, words: Words, with_probabilities: bool, with_entities: bool = False
    ) -> None: ...
    def segment(self, begin: int, stop: int) -> None: ...
    def parse(
        self,
        begin: int,
        stop: int,
        beam: Beam,
        encode: Callable[[int, int], numpy.ndarray] | None = ...,
    ) -> None: ...
