"""From a path or a URL to its location."""

from ..errors import UserError
from .locations import Location


def locate(name: str) -> Location:
    if "://" not in name:
        return Location.of(name)
    # These are slow to import, and local files have no need of them.
    import fsspec
    from fsspec.implementations.local import LocalFileSystem

    from .remote import RemoteLocation
    from .web import WebLocation

    try:
        fs, path = fsspec.url_to_fs(name)
    except Exception as error:  # each driver has errors of its own
        raise UserError(f"cannot open {name}: {error}") from None
    if isinstance(fs, LocalFileSystem):
        return Location.of(path)
    location = RemoteLocation(path, fs)
    return WebLocation(path, fs) if "http" in location.protocols else location
