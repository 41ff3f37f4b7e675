import numpy

from ...text.words import Words
from ..arrays import Outputs
from .network import Network

class Job:
    words: Words
    outputs: Outputs
    cancelled: bool
    def __init__(
        self, network: Network, words: Words, with_probabilities: bool, with_entities: bool = False
    ) -> None: ...
    def segment(self, begin: int, stop: int) -> None: ...
    def sentences(self, begin: int, stop: int) -> tuple[int, int]: ...
    def tag(self, first: int, stop: int) -> None: ...
    def parse(self, first: int, stop: int, encoded: numpy.ndarray | None = None) -> None: ...
