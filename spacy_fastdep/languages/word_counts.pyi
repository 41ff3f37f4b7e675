from collections.abc import Collection
from typing import final

import numpy

from ..annotations import Utf8

@final
class WordCounter:
    def __init__(self, first: Collection[str], second: Collection[str]) -> None: ...
    def count(self, data: Utf8, spans: numpy.ndarray) -> numpy.ndarray: ...
