import numpy
from spacy.tokens import Doc
from spacy.vocab import Vocab

class DocBuilder:
    def __init__(self, vocab: Vocab) -> None: ...
    def build(
        self,
        data: bytes,
        start: int,
        end: int,
        spans: numpy.ndarray,
        token_starts: numpy.ndarray,
        positions: numpy.ndarray | None = None,
    ) -> Doc: ...
