from collections.abc import Collection

from .fields import ListField
from .strings import Strings

def json_rows(
    openings: Strings,
    texts: Strings,
    lists: dict[str, ListField],
    closings: Strings,
    unquoted: Collection[str] = ...,
) -> bytes: ...
