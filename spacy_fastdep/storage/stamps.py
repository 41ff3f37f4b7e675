"""Hashes that tie a model's files together, so that a save that was cut short is noticed.

Every file carries the hash of the whole model. A list of hashes in one file would not do: that file
may be the one that was not replaced, and an older format has no list.
"""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy

KEY = "model_hash"
_COMMENT = re.compile(rf"{KEY}=([0-9a-f]{{64}})".encode())
_COMMENT_SIZE = len(KEY) + 1 + 64


def hash_of(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, data in sorted(files.items()):
        digest.update(f"{name} {len(data)}\n".encode())
        digest.update(data)
    return digest.hexdigest()


def hash_of_tokenizer(meta: Mapping[str, Any], arrays: Mapping[str, numpy.ndarray]) -> str:
    """Of what it has learned, and not of the special cases that a user may add."""
    files = {name: array.tobytes() for name, array in arrays.items()}
    return hash_of(files | {"expansions": json.dumps(meta.get("expansions")).encode()})


def stamped_json(data: bytes, stamp: str) -> bytes:
    return json.dumps({KEY: stamp} | json.loads(data), separators=(",", ":")).encode()


def stamped_zip(data: bytes, stamp: str) -> bytes:
    """In the archive's comment, with which the file ends."""
    with zipfile.ZipFile(file := io.BytesIO(data), "a") as archive:
        archive.comment = f"{KEY}={stamp}".encode()
    return file.getvalue()


def of_zip(data: bytes) -> str | None:
    found = _COMMENT.fullmatch(data[-_COMMENT_SIZE:])
    return found[1].decode() if found else None


def of_file(path: Path) -> str | None:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _COMMENT_SIZE))
        return of_zip(file.read())
