"""The saved form of a component: `model.json` and `weights.npz`. See `docs/saved-format.md`."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy
import srsly
from thinc.api import Model

from ..errors import UserError
from ..model import parameters
from ..model.architectures import MAIN_V1, add_layers, build
from .inventory import Inventory
from .settings import Settings

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS, TOK2VEC = "model.json", "weights.npz", "tok2vec.bin"
_OUTSIDE_WIDTHS = ("vector_width", "tok2vec_width")


class Saved(NamedTuple):
    model: Model
    inventory: Inventory | None  # None until the model has weights


def to_bytes(saved: Saved) -> bytes:
    return srsly.msgpack_dumps(_encode(saved))


def from_bytes(data: bytes, tok2vec: Model | None) -> Saved:
    """Only a config can build a tok2vec, so a saved one is loaded into `tok2vec`."""
    try:
        files = srsly.msgpack_loads(data)
    except Exception as error:  # msgpack has no common class for malformed input
        raise _damaged("the saved bytes", f"they are cut short or not msgpack ({error})") from None
    if not isinstance(files, dict) or set(files) - {TOK2VEC} != {DESCRIPTION, WEIGHTS}:
        raise _damaged("the saved bytes", "they hold no fast_dep model")
    return _decode(files, "", tok2vec)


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


def from_disk(folder: Path, tok2vec: Model | None) -> Saved:
    files = {}
    for name in [DESCRIPTION, WEIGHTS] + [TOK2VEC] * (folder / TOK2VEC).exists():
        try:
            files[name] = (folder / name).read_bytes()
        except OSError as error:
            if name == WEIGHTS:
                # A newer format may have other files, and that is the better thing to say.
                _read_description(files[DESCRIPTION], str(folder / DESCRIPTION))
            raise _damaged(str(folder / name), error.strerror) from None
    return _decode(files, f"{folder}{os.sep}", tok2vec)


def _encode(saved: Saved) -> dict[str, bytes]:
    model, inventory = saved
    description = {
        "format_version": FORMAT_VERSION,
        "architecture": model.name,
        "settings": model.attrs["settings"].to_json(),
        "inventory": inventory and inventory.to_json(),
    }
    arrays: dict[str, Any] = {}
    files = {}
    if inventory:
        description |= {name: getattr(model.attrs["sizes"], name) for name in _OUTSIDE_WIDTHS}
        arrays = parameters.dump(model)
        if model.has_ref("tok2vec"):
            files[TOK2VEC] = model.get_ref("tok2vec").to_bytes()
            description["tok2vec_crc32"] = zlib.crc32(files[TOK2VEC])
    weights = io.BytesIO()
    numpy.savez(weights, **arrays)
    return {DESCRIPTION: json.dumps(description).encode(), WEIGHTS: weights.getvalue(), **files}


def _decode(files: Mapping[str, bytes], prefix: str, tok2vec: Model | None) -> Saved:
    description = _read_description(files[DESCRIPTION], prefix + DESCRIPTION)
    try:
        model, inventory = _described(description, tok2vec)
    except KeyError as error:
        raise _damaged(prefix + DESCRIPTION, f"the key {error} is missing") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise _damaged(prefix + DESCRIPTION, error) from None
    if inventory is None:
        return Saved(model, None)
    arrays = _read_arrays(files[WEIGHTS], prefix + WEIGHTS)
    try:
        parameters.load(model, arrays)
    except ValueError as error:
        raise _damaged(prefix + WEIGHTS, error) from None
    if model.has_ref("tok2vec"):
        try:
            _load_tok2vec(model.get_ref("tok2vec"), files[TOK2VEC], description["tok2vec_crc32"])
        except Exception as error:  # any layer's loader may fail in its own way
            cause = f"it is missing, damaged, or not the config's tok2vec ({error})"
            raise _damaged(prefix + TOK2VEC, cause) from None
    return Saved(model, inventory)


def _load_tok2vec(tok2vec: Model, data: bytes, checksum: int) -> None:
    # Thinc checks little, and changes the model as it reads, so all the checks come first.
    if zlib.crc32(data) != checksum:
        raise ValueError("its checksum is wrong")
    saved = srsly.msgpack_loads(data)
    arrays = (array for params in saved["params"] for array in params.values() if array is not None)
    if not all(numpy.isfinite(array).all() for array in arrays):
        raise ValueError("it holds NaN or infinite weights")
    if not tok2vec.can_from_dict(saved, strict=False):
        raise ValueError("its layers differ")
    tok2vec.from_bytes(data)


def _described(description: dict[str, Any], tok2vec: Model | None) -> Saved:
    if description["architecture"] != MAIN_V1:
        name = description["architecture"]
        raise ValueError(f"the architecture {name!r} is unknown to this release")
    settings = Settings.from_json(description["settings"])
    if settings.encoder.kind != "tok2vec":
        tok2vec = None
    elif tok2vec is None:
        raise ValueError("it reads a tok2vec, so open its pipeline, whose config builds that")
    model = build(settings, tok2vec)
    if description["inventory"] is None:
        return Saved(model, None)
    inventory = Inventory.from_json(description["inventory"])
    widths = {name: description[name] for name in _OUTSIDE_WIDTHS}
    if not all(type(width) is int and width >= 0 for width in widths.values()):
        raise ValueError(f"{' and '.join(widths)} must be whole numbers")
    return Saved(add_layers(model, inventory.sizes._replace(**widths)), inventory)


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
