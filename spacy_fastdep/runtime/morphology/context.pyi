from typing import final

import numpy

from ...annotations import Annotations
from .model import Morphology

@final
class Context:
    def __init__(
        self, model: Morphology, tag_ids: numpy.ndarray, relation_ids: numpy.ndarray
    ) -> None: ...
    def feature_rows(self, readings: numpy.ndarray, parsed: Annotations) -> numpy.ndarray: ...
