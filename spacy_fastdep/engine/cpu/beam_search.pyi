import numpy

from ..beam import Beam
from .job import Job

def search(job: Job, first: int, stop: int, encoded: numpy.ndarray | None, beam: Beam) -> None: ...
