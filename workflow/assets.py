"""Downloads, their checksums, and local copies of them."""

import hashlib
import http.client
import os
import tarfile
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from spacy_fastdep.errors import UserError
from spacy_fastdep.progress import say

_FAILURES = (OSError, ValueError, tarfile.TarError, http.client.HTTPException)


def local_copy(*parts: str) -> Path | None:
    """That folder under FASTDEP_DATA, if there is one."""
    data = os.environ.get("FASTDEP_DATA")
    if data and not Path(data).is_dir():
        raise UserError(f"FASTDEP_DATA is {data}, which is not a folder")
    return Path(data, *parts) if data and Path(data, *parts).is_dir() else None


def archive_files(url: str) -> Iterator[tuple[PurePosixPath, Callable[[], bytes]]]:
    """Each file of a .tar.gz, with a function that reads it before the next is asked for."""

    def content() -> bytes:
        with _downloading(url):
            return archive.extractfile(member).read()  # type: ignore[union-attr]

    say(f"Downloading {url}")
    with (
        _downloading(url),
        urllib.request.urlopen(url, timeout=60) as response,
        tarfile.open(fileobj=response, mode="r|gz") as archive,
    ):
        for member in archive:
            if member.isfile():
                yield PurePosixPath(member.name), content


@contextmanager
def _downloading(url: str) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise UserError(f"cannot download {url}: {error}") from None


def verify(folder: Path, checksums: dict[str, str], source: str) -> None:
    for name, expected in checksums.items():
        if not (folder / name).is_file():
            raise UserError(f"{source} has no {name}")
        found = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        if found != expected:
            raise UserError(f"{name} from {source} has the SHA-256 {found}, not {expected}")
