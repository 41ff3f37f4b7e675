from collections.abc import Sequence

import numpy

def best_actions(
    actions: numpy.ndarray, heads: numpy.ndarray, lengths: Sequence[int] | None = None
) -> numpy.ndarray: ...
