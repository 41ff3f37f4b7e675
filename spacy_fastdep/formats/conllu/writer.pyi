from collections.abc import Callable

from ...annotations import Parsed

def write_conllu(
    parsed: Parsed,
    write: Callable[[bytes], object],
    headers: list[bytes],
    id_prefix: bytes,
    number: int,
) -> None: ...
