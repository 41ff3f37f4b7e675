import numpy

from ..tables import EncoderTables
from .job import Job
from .network import Network

class BiLSTM:
    def __init__(self, network: Network, encoder: EncoderTables) -> None: ...
    def encode(self, job: Job, first: int, end: int) -> numpy.ndarray: ...
