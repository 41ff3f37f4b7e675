from collections.abc import Callable

from ...annotations import Annotations

def write_words(
    parsed: Annotations,
    write: Callable[[bytes], object],
    headers: list[bytes],
    id_prefix: bytes,
    number: int,
) -> None: ...
