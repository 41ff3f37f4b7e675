from collections.abc import Sequence

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...engine.arrays import Parses
from .reader import DocWords

ROOT: str

class DocWriter:
    def __init__(
        self, relations: Sequence[str], tags: Sequence[tuple[str, str]], arcs_cross: bool
    ) -> None: ...
    def add_strings(self, vocab: Vocab) -> None: ...
    def write(
        self,
        docs: list[Doc],
        read: DocWords,
        parses: Parses,
        set_tags: bool,
        overwrite_tags: bool,
    ) -> None: ...
