import numpy

from ..tables import ScanTables
from .job import Job
from .network import Network

class Scan:
    def __init__(self, network: Network, scan: ScanTables) -> None: ...
    def encode(self, job: Job, first: int, end: int) -> numpy.ndarray: ...
