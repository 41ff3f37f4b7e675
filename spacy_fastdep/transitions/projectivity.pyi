import numpy
from numpy.typing import ArrayLike

def check_acyclic(heads: numpy.ndarray) -> None: ...
def lift(heads: ArrayLike) -> numpy.ndarray: ...
def lower(
    heads: numpy.ndarray,
    labels: numpy.ndarray,
    relation_of: numpy.ndarray,
    sought_by: numpy.ndarray,
) -> None: ...
