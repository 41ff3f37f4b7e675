from typing import final

from ...annotations import Annotations

@final
class Writer:
    def __init__(
        self, parsed: Annotations, headers: list[str], ends_text: list[bool], id_prefix: bytes
    ) -> None: ...
    def sentences(self, start: int, end: int, number: int) -> bytes: ...
