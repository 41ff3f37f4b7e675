import numpy
from spacy.tokens import Doc
from spacy.vocab import Vocab

class NormTable:
    def __init__(self, norms: dict[tuple[str, ...], list[str | None]]) -> None: ...

class DocBuilder:
    def __init__(self, vocab: Vocab) -> None: ...
    def build(
        self,
        data: bytes | memoryview,
        start: int,
        end: int,
        spans: numpy.ndarray,
        token_starts: numpy.ndarray,
        positions: numpy.ndarray | None = None,
        norms: NormTable | None = None,
    ) -> Doc: ...
