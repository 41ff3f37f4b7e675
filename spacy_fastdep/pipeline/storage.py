"""The saved form of a component: `model.json` and `weights.npz`. See `docs/saved-format.md`."""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy
import srsly
from thinc.api import Model

from ..errors import UserError
from ..model import parameters
from ..model.architectures import ARCHITECTURES
from .inventory import Inventory

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS = "model.json", "weights.npz"


class Saved(NamedTuple):
    model: Model
    inventory: Inventory | None  # None until the model has weights


def to_bytes(saved: Saved) -> bytes:
    return srsly.msgpack_dumps(_encode(saved))


def from_bytes(data: bytes) -> Saved:
    try:
        files = srsly.msgpack_loads(data)
    except Exception as error:  # msgpack has no common class for malformed input
        raise _damaged("the saved bytes", f"they are cut short or not msgpack ({error})") from None
    if not isinstance(files, dict) or set(files) != {DESCRIPTION, WEIGHTS}:
        raise _damaged("the saved bytes", "they hold no fast_dep model")
    return _decode(files, "")


def to_disk(saved: Saved, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files = _encode(saved)
    drafts = {name: folder / f".{name}.{os.getpid()}.part" for name in files}
    try:
        for name, data in files.items():
            drafts[name].write_bytes(data)
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def from_disk(folder: Path) -> Saved:
    files = {}
    for name in (DESCRIPTION, WEIGHTS):
        try:
            files[name] = (folder / name).read_bytes()
        except OSError as error:
            if name == WEIGHTS:
                # A newer format may have other files, and that is the better thing to say.
                _read_description(files[DESCRIPTION], str(folder / DESCRIPTION))
            raise _damaged(str(folder / name), error.strerror) from None
    return _decode(files, f"{folder}{os.sep}")


def _encode(saved: Saved) -> dict[str, bytes]:
    description = {
        "format_version": FORMAT_VERSION,
        "architecture": saved.model.name,
        "settings": saved.model.attrs["settings"],
        "inventory": saved.inventory and saved.inventory.to_json(),
    }
    weights = io.BytesIO()
    arrays: dict[str, Any] = parameters.dump(saved.model) if saved.inventory else {}
    numpy.savez(weights, **arrays)
    return {DESCRIPTION: json.dumps(description).encode(), WEIGHTS: weights.getvalue()}


def _decode(files: Mapping[str, bytes], prefix: str) -> Saved:
    description = _read_description(files[DESCRIPTION], prefix + DESCRIPTION)
    try:
        if description["architecture"] not in ARCHITECTURES:
            raise ValueError(
                f"the architecture {description['architecture']!r} is unknown to this release"
            )
        model = ARCHITECTURES[description["architecture"]](**description["settings"])
        if description["inventory"] is None:
            return Saved(model, None)
        inventory = Inventory.from_json(description["inventory"])
    except KeyError as error:
        raise _damaged(prefix + DESCRIPTION, f"the key {error} is missing") from None
    except (TypeError, ValueError) as error:
        raise _damaged(prefix + DESCRIPTION, error) from None
    arrays = _read_arrays(files[WEIGHTS], prefix + WEIGHTS)
    try:
        parameters.load(model, inventory.sizes, arrays)
    except ValueError as error:
        raise _damaged(prefix + WEIGHTS, error) from None
    return Saved(model, inventory)


def _read_description(data: bytes, source: str) -> dict[str, Any]:
    try:
        description = json.loads(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise _damaged(source, f"it is cut short or not JSON ({error})") from None
    version = description.get("format_version") if isinstance(description, dict) else None
    if not isinstance(version, int) or version < 1:
        raise _damaged(source, "it has no format version")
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
        raise _damaged(source, f"it is cut short or corrupt ({error})") from None
    for name, array in arrays.items():
        if getattr(array, "dtype", None) not in ("<f4", ">f4"):
            raise _damaged(source, f"{name} is not an array of float32")
    return {name: array.astype("float32", copy=False) for name, array in arrays.items()}


def _damaged(source: str, cause: object) -> UserError:
    return UserError(f"cannot load the fast_dep model from {source}: {cause}")
