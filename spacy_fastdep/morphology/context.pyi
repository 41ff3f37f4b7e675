from typing import final

from numpy import ndarray

from .model import Morphology

@final
class Context:
    def __init__(self, model: Morphology, tag_ids: ndarray, relation_ids: ndarray) -> None: ...
    def choose(
        self, readings: ndarray, tags: ndarray, relations: ndarray, heads: ndarray, starts: ndarray
    ) -> ndarray: ...
    def clues(
        self, readings: ndarray, tags: ndarray, relations: ndarray, heads: ndarray, starts: ndarray
    ) -> ndarray: ...
