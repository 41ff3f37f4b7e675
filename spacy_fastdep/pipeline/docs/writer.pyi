from spacy.tokens import Doc

from ...annotations import Annotations

ROOT: str
COPIES_UPOS: str

class DocWriter:
    def __init__(self, arcs_cross: bool) -> None: ...
    def write(self, docs: list[Doc], parsed: Annotations, overwrites: dict[str, bool]) -> None: ...
