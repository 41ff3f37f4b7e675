"""One named part of a saved model, and its two files."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy

from ..errors import UserError
from . import compaction

CREDITS, MORPHOLOGY, PRUNING = "credits", "morphology", "pruning"
REPAIRS, TOKENIZER = "repairs", "tokenizer"
# The tokenizer's name in a pipeline's config.
TOKENIZER_V1 = "spacy_fastdep.Tokenizer.v1"
_IS_COMPRESSED, _DESCRIPTION = "is_compressed", "description.json"


class ModelPart(NamedTuple):
    meta: dict[str, Any]  # saved as NAME.json
    arrays: Mapping[str, numpy.ndarray]  # saved as NAME.npz


def encode_part(name: str, part: ModelPart, compress: bool = False) -> dict[str, bytes]:
    """With `compress`, the description joins the arrays, and NAME.json only says so."""
    meta, file = json.dumps(part.meta, separators=(",", ":")).encode(), io.BytesIO()
    save = numpy.savez_compressed if compress else numpy.savez
    save(file, **compaction.packed(part.arrays))  # type: ignore[arg-type]
    if compress:
        with zipfile.ZipFile(file, "a") as archive:
            archive.writestr(zipfile.ZipInfo(_DESCRIPTION), meta, zipfile.ZIP_DEFLATED, 9)
        meta = json.dumps({_IS_COMPRESSED: True}).encode()
    return {f"{name}.json": meta, f"{name}.npz": file.getvalue()}


def decode_part(name: str, files: Mapping[str, bytes], prefix: str) -> ModelPart:
    arrays = f"{name}.npz"
    return ModelPart(
        read_description(files, f"{name}.json", arrays, prefix),
        read_arrays(files.get(arrays, b""), prefix + arrays),
    )


def read_description(
    files: Mapping[str, bytes], meta: str, arrays: str, prefix: str
) -> dict[str, Any]:
    """From the file `meta`, and from the file `arrays` if the part is compressed."""
    description = read_json(files.get(meta, b""), prefix + meta)
    if not description.pop(_IS_COMPRESSED, False):
        return description
    try:
        with zipfile.ZipFile(io.BytesIO(files.get(arrays, b""))) as archive:
            data = archive.read(_DESCRIPTION)
    except Exception as error:  # zipfile and zlib raise many kinds between them
        raise damaged(prefix + arrays, f"it is cut short or corrupt ({error})") from None
    return read_json(data, prefix + arrays) | description


def read_json(data: bytes, source: str) -> dict[str, Any]:
    try:
        value = json.loads(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise damaged(source, f"it is cut short or not JSON ({error})") from None
    if not isinstance(value, dict):
        raise damaged(source, "it is not a JSON object")
    return value


def read_arrays(data: bytes, source: str) -> dict[str, numpy.ndarray]:
    return dict(read_packed(data, source))


def read_packed(data: bytes, source: str) -> compaction.Unpacked:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            arrays = {
                name.removesuffix(".npy"): numpy.lib.format.read_array(
                    io.BytesIO(archive.read(name)), allow_pickle=False
                )
                for name in archive.namelist()
                if name != _DESCRIPTION
            }
    except Exception as error:  # zipfile and numpy raise a dozen kinds between them
        raise damaged(source, f"it is cut short or corrupt ({error})") from None
    try:
        return compaction.Unpacked(arrays)
    except ValueError as error:
        raise damaged(source, error) from None


def damaged(source: str, cause: object) -> UserError:
    return UserError(f"cannot load the fast_dep model from {source}: {cause}")
