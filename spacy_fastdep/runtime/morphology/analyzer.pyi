from collections.abc import Sequence
from typing import final

from .context import Context
from .model import Morphology
from .readings import Readings

@final
class Analyzer:
    readings: Readings
    context: Context
    gives: Sequence[str]
    feats: list[str]
    def __init__(
        self, model: Morphology, tags: Sequence[tuple[str, str, str]], relations: Sequence[str]
    ) -> None: ...
