"""The `tokenizer` file of a pipeline whose tokenizer is ours. It can be read without spaCy."""

import io
import json
from pathlib import Path
from typing import NamedTuple

import numpy

from .. import pretrained
from ..pretrained import credits
from ..pretrained.credits import Credits
from ..storage import stamps
from ..storage.parts import CREDITS, TOKENIZER, damaged, decode_part, read_arrays, read_json
from .text.tokenizer.model import Tokenizer

# The array that holds the rest as JSON.
_DESCRIPTION = "description"


class SavedTokenizer(NamedTuple):
    tokenizer: Tokenizer
    norms: dict[str, list[str]]  # of the tokens of some special cases; "" for none
    # Later components may have learned from the norms, so a pipeline without them stays so.
    has_language_norms: bool = True
    credits: Credits | None = None


def encode(saved: SavedTokenizer) -> bytes:
    meta, arrays = saved.tokenizer.to_saved()
    own = {"norms": saved.norms, "has_language_norms": saved.has_language_norms}
    credited = saved.credits and saved.credits._asdict()
    description = json.dumps({TOKENIZER: meta, **own, CREDITS: credited}).encode()
    file = io.BytesIO()
    numpy.savez(file, **arrays, **{_DESCRIPTION: numpy.frombuffer(description, "uint8")})  # type: ignore[arg-type]
    return stamps.stamped_zip(file.getvalue(), stamps.hash_of_tokenizer(meta, arrays))


def decode(data: bytes, source: str) -> SavedTokenizer:
    arrays = read_arrays(data, source)
    description = read_json(bytes(arrays.pop(_DESCRIPTION, b"")), source)
    try:
        tokenizer = Tokenizer.from_saved(description.get(TOKENIZER), arrays)
        credited = Credits.from_json(description[CREDITS]) if description.get(CREDITS) else None
    except ValueError as error:
        raise damaged(source, error) from None
    norms, cases = description.get("norms"), tokenizer.special_cases
    if not isinstance(norms, dict) or not all(
        isinstance(own, list) and list(map(type, own)) == [str] * len(cases.get(case, ())) != []
        for case, own in norms.items()
    ):
        raise damaged(source, "its norms do not fit its special cases")
    return SavedTokenizer(tokenizer, norms, bool(description.get("has_language_norms")), credited)


def read(path: Path) -> SavedTokenizer:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise damaged(str(path), error.strerror) from None


def of_bundled(name: str) -> SavedTokenizer | None:
    folder = pretrained.folder(name)
    if not (files := {file.name: file.read_bytes() for file in folder.glob(f"{TOKENIZER}.*")}):
        return None
    part = decode_part(TOKENIZER, files, f"{folder}/")
    return SavedTokenizer(Tokenizer.from_saved(*part), {}, credits=credits.of_bundled(name))
