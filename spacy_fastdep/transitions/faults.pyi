from typing import final

import numpy

@final
class RepairTable:
    def __init__(
        self, fixes: numpy.ndarray, bits: numpy.ndarray, is_pronoun: numpy.ndarray
    ) -> None: ...
    def repair(
        self, heads: numpy.ndarray, tags: numpy.ndarray, labels: numpy.ndarray
    ) -> numpy.ndarray: ...
