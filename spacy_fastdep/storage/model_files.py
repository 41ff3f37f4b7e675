"""A model as plain data, and its files. `docs/architecture.md` describes them."""

import json
import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from ..errors import UserError
from . import stamps, trimming
from .inventory import Inventory
from .parts import (
    PRUNING,
    TOKENIZER,
    ModelPart,
    damaged,
    decode_part,
    encode_part,
    read_description,
    read_json,
    read_packed,
)
from .settings import MAIN_V1, Settings

FORMAT_VERSION = 3
CONTENTS, NETWORK, TOK2VEC = "model.json", "network", "tok2vec.bin"
DESCRIPTION, WEIGHTS = f"{NETWORK}.json", f"{NETWORK}.npz"
# Format 1 has only a network, and describes it in the table of contents.
_FORMAT_1_NAMES = {DESCRIPTION: CONTENTS, WEIGHTS: "weights.npz"}
# In the table of contents: the hash of the learned tokenizer that the pipeline was saved with.
_BESIDE = "pipeline_tokenizer"
_MIXED = "it is cut short, or was not saved together with {}. Was a save interrupted?"
_OUTSIDE_WIDTHS = ("vector_width", "tok2vec_width")


class SavedModel(NamedTuple):
    settings: Settings
    inventory: Inventory | None = None  # None until the model has weights
    arrays: Mapping[str, numpy.ndarray] = {}
    vector_width: int = 0
    tok2vec_width: int = 0
    tok2vec: bytes | None = None  # as Thinc saves it
    parts: Mapping[str, ModelPart] = {}  # all but the network, which the fields above hold
    # Where it was read from, for messages.
    prefix: str = ""
    version: int = FORMAT_VERSION

    def damaged(self, file: str, cause: object) -> UserError:
        return damaged(self.prefix + _file_name(file, self.version), cause)


def write_folder(saved: SavedModel, folder: Path, compress: bool = False) -> None:
    from ..files.outputs import output_folder  # loading a model has no need of it

    tokenizer = _pipeline_tokenizer(folder)
    with output_folder(folder) as draft:
        stamp = stamps.of_file(tokenizer) if tokenizer else None
        for name, data in encode(saved, stamp, compress).items():
            (draft / name).write_bytes(data)
    (folder / _FORMAT_1_NAMES[WEIGHTS]).unlink(missing_ok=True)


def read_folder(folder: Path) -> SavedModel:
    def read(name: str) -> bytes:
        try:
            return (folder / name).read_bytes()
        except OSError as error:
            raise damaged(str(folder / name), error.strerror) from None

    contents = read(CONTENTS)
    version, parts = _read_contents(contents, str(folder / CONTENTS))
    names = [_file_name(f"{part}.{kind}", version) for part in parts for kind in ("json", "npz")]
    if (folder / TOK2VEC).exists():
        names.append(TOK2VEC)
    saved = decode({name: read(name) for name in names} | {CONTENTS: contents}, f"{folder}{os.sep}")
    if tokenizer := _pipeline_tokenizer(folder):
        _check_tokenizer(tokenizer, json.loads(contents).get(_BESIDE), saved)
    return saved


def _pipeline_tokenizer(component: Path) -> Path | None:
    file = component.parent / TOKENIZER
    return file if file.is_file() and (component.parent / "config.cfg").is_file() else None


def _check_tokenizer(file: Path, recorded: object, saved: SavedModel) -> None:
    try:
        found = stamps.of_file(file)
    except OSError as error:
        raise damaged(str(file), error.strerror) from None
    if found == recorded:
        return
    # The model's own tokenizer suits it, however it came to be there.
    if TOKENIZER not in saved.parts or found != stamps.hash_of_tokenizer(*saved.parts[TOKENIZER]):
        raise damaged(str(file), _MIXED.format(saved.prefix + CONTENTS))


def encode(
    saved: SavedModel, pipeline_tokenizer: str | None = None, compress: bool = False
) -> dict[str, bytes]:
    description: dict[str, Any] = {
        "architecture": MAIN_V1,
        "settings": saved.settings.to_json(),
        "inventory": saved.inventory and saved.inventory.to_json(),
    }
    if saved.inventory:
        description |= {name: getattr(saved, name) for name in _OUTSIDE_WIDTHS}
    if saved.tok2vec is not None:
        description["tok2vec_crc32"] = zlib.crc32(saved.tok2vec)
    parts = {NETWORK: ModelPart(description, saved.arrays), **saved.parts}
    contents = {"format_version": FORMAT_VERSION, "parts": sorted(parts)}
    files = {CONTENTS: json.dumps(contents | {_BESIDE: pipeline_tokenizer}).encode()}
    for name, part in parts.items():
        files |= encode_part(name, part, compress)
    stamp = stamps.hash_of(files)
    for name, data in files.items():
        add = stamps.stamped_json if name.endswith(".json") else stamps.stamped_zip
        files[name] = add(data, stamp)
    return files if saved.tok2vec is None else files | {TOK2VEC: saved.tok2vec}


def decode(files: Mapping[str, bytes], prefix: str = "") -> SavedModel:
    """The arrays' shapes are checked later, by whatever reads each part."""
    version, names = _read_contents(files[CONTENTS], prefix + CONTENTS)
    meta, weights = (_file_name(name, version) for name in (DESCRIPTION, WEIGHTS))
    description = read_description(files, meta, weights, prefix)
    try:
        saved = _described(description)
    except KeyError as error:
        raise damaged(prefix + meta, f"the key {error} is missing") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise damaged(prefix + meta, error) from None
    parts = {name: decode_part(name, files, prefix) for name in names if name != NETWORK}
    saved = saved._replace(parts=parts, prefix=prefix, version=version)
    found = {meta: description.get(stamps.KEY)}
    for name, part in parts.items():
        found[f"{name}.json"] = part.meta.pop(stamps.KEY, None)
        found[f"{name}.npz"] = stamps.of_zip(files[f"{name}.npz"])
    if saved.inventory is not None:
        saved = _with_weights(saved, files, description)
        found[weights] = stamps.of_zip(files[weights])
    expected = json.loads(files[CONTENTS]).get(stamps.KEY)
    for name, stamp in found.items():
        if stamp != expected:
            raise damaged(prefix + name, _MIXED.format(CONTENTS))
    return saved


def _with_weights(
    saved: SavedModel, files: Mapping[str, bytes], description: dict[str, Any]
) -> SavedModel:
    if saved.settings.encoder.kind == "tok2vec":
        data = files.get(TOK2VEC)
        if not isinstance(data, bytes) or zlib.crc32(data) != description.get("tok2vec_crc32"):
            raise saved.damaged(TOK2VEC, "it is missing, damaged, or of another model")
        saved = saved._replace(tok2vec=data)
    weights = _file_name(WEIGHTS, saved.version)
    arrays = read_packed(files.get(weights, b""), saved.prefix + weights)
    for name in arrays:
        if not arrays.is_float32(name):
            raise saved.damaged(WEIGHTS, f"{name} is not an array of float32")
    if PRUNING in saved.parts:
        trimming.restore(arrays, saved.parts[PRUNING])
    return saved._replace(arrays=arrays)


def _file_name(name: str, version: int) -> str:
    return _FORMAT_1_NAMES.get(name, name) if version == 1 else name


def _described(description: dict[str, Any]) -> SavedModel:
    if description["architecture"] != MAIN_V1:
        name = description["architecture"]
        raise ValueError(f"the architecture {name!r} is unknown to this release")
    settings = Settings.from_saved(description["settings"])
    if description["inventory"] is None:
        return SavedModel(settings)
    widths = {name: description[name] for name in _OUTSIDE_WIDTHS}
    if not all(type(width) is int and width >= 0 for width in widths.values()):
        raise ValueError(f"{' and '.join(widths)} must be whole numbers")
    return SavedModel(settings, Inventory.from_json(description["inventory"]), **widths)


def _read_contents(data: bytes, source: str) -> tuple[int, list[str]]:
    """The format's version, and the names of the parts."""
    contents = read_json(data, source)
    version = contents.get("format_version")
    if not isinstance(version, int) or version < 1:
        raise damaged(source, "it has no format version")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{source} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade spacy-fastdep"
        )
    names = [NETWORK] if version == 1 else contents.get("parts")
    if not isinstance(names, list) or NETWORK not in names:
        raise damaged(source, "it does not list a network among its parts")
    for name in names:
        if not isinstance(name, str) or not re.fullmatch("[a-z_]{1,40}", name):
            raise damaged(source, f"{name!r:.60} cannot be the name of a part")
    return version, names
