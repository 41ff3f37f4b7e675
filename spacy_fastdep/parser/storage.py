"""A model as plain data, and its files. `docs/saved-format.md` describes them."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from ..errors import UserError
from .inventory import Inventory
from .settings import MAIN_V1, Settings

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS, TOK2VEC = "model.json", "weights.npz", "tok2vec.bin"
_OUTSIDE_WIDTHS = ("vector_width", "tok2vec_width")


class SavedModel(NamedTuple):
    settings: Settings
    inventory: Inventory | None = None  # None until the model has weights
    arrays: Mapping[str, numpy.ndarray] = {}
    vector_width: int = 0
    tok2vec_width: int = 0
    tok2vec: bytes | None = None  # as Thinc saves it
    prefix: str = ""  # of its files' names, for messages

    def damaged(self, file: str, cause: object) -> UserError:
        return damaged(self.prefix + file, cause)


def write_folder(saved: SavedModel, folder: Path) -> None:
    from ..files.outputs import output_folder  # loading a model has no need of it

    with output_folder(folder) as draft:
        for name, data in encode(saved).items():
            (draft / name).write_bytes(data)


def read_folder(folder: Path) -> SavedModel:
    files = {}
    for name in [DESCRIPTION, WEIGHTS] + [TOK2VEC] * (folder / TOK2VEC).exists():
        try:
            files[name] = (folder / name).read_bytes()
        except OSError as error:
            if name == WEIGHTS:
                # A newer format may have other files, and that is the better thing to say.
                _read_description(files[DESCRIPTION], str(folder / DESCRIPTION))
            raise damaged(str(folder / name), error.strerror) from None
    return decode(files, f"{folder}{os.sep}")


def encode(saved: SavedModel) -> dict[str, bytes]:
    description = {
        "format_version": FORMAT_VERSION,
        "architecture": MAIN_V1,
        "settings": saved.settings.to_json(),
        "inventory": saved.inventory and saved.inventory.to_json(),
    }
    files = {}
    if saved.inventory:
        description |= {name: getattr(saved, name) for name in _OUTSIDE_WIDTHS}
    if saved.tok2vec is not None:
        files[TOK2VEC], description["tok2vec_crc32"] = saved.tok2vec, zlib.crc32(saved.tok2vec)
    weights = io.BytesIO()
    numpy.savez(weights, **saved.arrays)  # type: ignore[arg-type]
    return {DESCRIPTION: json.dumps(description).encode(), WEIGHTS: weights.getvalue(), **files}


def decode(files: Mapping[str, bytes], prefix: str = "") -> SavedModel:
    """The arrays' shapes are checked later, as `weights.export` reads them."""
    description = _read_description(files[DESCRIPTION], prefix + DESCRIPTION)
    try:
        saved = _described(description)._replace(prefix=prefix)
    except KeyError as error:
        raise damaged(prefix + DESCRIPTION, f"the key {error} is missing") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise damaged(prefix + DESCRIPTION, error) from None
    if saved.inventory is None:
        return saved
    if saved.settings.encoder.kind == "tok2vec":
        data = files.get(TOK2VEC)
        if not isinstance(data, bytes) or zlib.crc32(data) != description.get("tok2vec_crc32"):
            raise saved.damaged(TOK2VEC, "it is missing, damaged, or of another model")
        saved = saved._replace(tok2vec=data)
    return saved._replace(arrays=_read_arrays(files.get(WEIGHTS, b""), prefix + WEIGHTS))


def _described(description: dict[str, Any]) -> SavedModel:
    if description["architecture"] != MAIN_V1:
        name = description["architecture"]
        raise ValueError(f"the architecture {name!r} is unknown to this release")
    settings = Settings.from_json(description["settings"])
    if description["inventory"] is None:
        return SavedModel(settings)
    widths = {name: description[name] for name in _OUTSIDE_WIDTHS}
    if not all(type(width) is int and width >= 0 for width in widths.values()):
        raise ValueError(f"{' and '.join(widths)} must be whole numbers")
    return SavedModel(settings, Inventory.from_json(description["inventory"]), **widths)


def _read_description(data: bytes, source: str) -> dict[str, Any]:
    try:
        description = json.loads(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise damaged(source, f"it is cut short or not JSON ({error})") from None
    version = description.get("format_version") if isinstance(description, dict) else None
    if not isinstance(version, int) or version < 1:
        raise damaged(source, "it has no format version")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{source} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade spacy-fastdep"
        )
    return description


def _read_arrays(data: bytes, source: str) -> dict[str, numpy.ndarray]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            arrays = {
                name.removesuffix(".npy"): numpy.load(
                    io.BytesIO(archive.read(name)), allow_pickle=False
                )
                for name in archive.namelist()
            }
    except Exception as error:  # zipfile and numpy raise a dozen kinds between them
        raise damaged(source, f"it is cut short or corrupt ({error})") from None
    for name, array in arrays.items():
        if getattr(array, "dtype", None) not in ("<f4", ">f4"):
            raise damaged(source, f"{name} is not an array of float32")
        if not numpy.isfinite(array).all():
            raise damaged(source, f"{name} holds NaN or infinite weights")
    return {name: array.astype("float32", copy=False) for name, array in arrays.items()}


def damaged(source: str, cause: object) -> UserError:
    return UserError(f"cannot load the fast_dep model from {source}: {cause}")
