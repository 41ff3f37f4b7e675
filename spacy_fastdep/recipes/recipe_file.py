"""A recipe as a TOML file: the options of `train`, and the hashes of the data that they name."""

import os
import sys
from collections.abc import Container
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..files.lines import checked_lines, read_lines
from .stages import file_digest

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

DATA, MAX_WEIGHT = "FASTDEP_DATA", 100
PATHS = {"treebanks", "dev", "test", "text", "silver", "entities", "phrases", "lexicon"}
PATHS |= {"tokenized", "output", "labelled"}
# These are paths only if they start with a dot or with DATA, as they may be names.
NAMES = {"config", "base", "teacher"}


def read_options(path: Path, overridden: Container[str] = ()) -> dict[str, Any]:
    """A relative path starts from the recipe's folder. An entry is a path, or a path and a hash."""
    try:
        options = tomllib.loads("\n".join(checked_lines(read_lines(path), str(path))))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not a recipe in TOML: {error}") from None

    def located(entry: Any) -> Any:
        match entry:
            case list():
                return list(map(located, entry))
            case {"path": str(name), "sha256": str(wanted)} if len(entry) == 2:
                # The start of a hash is enough to tell that a file has changed.
                if len(wanted) < 8 or not file_digest(Path(located(name))).startswith(
                    wanted.lower()
                ):
                    raise UserError(f"{located(name)} does not have the hash that {path} gives")
                return located(name)
            case str() if entry.startswith(f"${DATA}"):
                if not os.environ.get(DATA):
                    raise UserError(f"{path} names {entry}: set {DATA} to the folder of the data")
                return os.environ[DATA] + entry.removeprefix(f"${DATA}")
            case str():
                return str(path.absolute().parent / Path(entry).expanduser())
        raise UserError(
            f"{path}: expected a path, or {{path = …, sha256 = …}}, and found {entry!r}"
        )

    options = {name: value for name, value in options.items() if name not in overridden}
    if isinstance(options.get("text"), list):
        options["text"] = [one for entry in options["text"] for one in _repeated(entry, path)]
    for name, value in options.items():
        if name in PATHS or (name in NAMES and str(value).startswith((".", f"${DATA}"))):
            options[name] = located(value)
    return options


def _repeated(entry: Any, recipe: Path) -> list[Any]:
    """A text with a weight counts as named that many times."""
    if not isinstance(entry, dict) or "weight" not in entry:
        return [entry]
    if type(weight := entry.pop("weight")) is not int or not 1 <= weight <= MAX_WEIGHT:
        raise UserError(f"{recipe}: a weight is from 1 to {MAX_WEIGHT}, and not {weight!r}")
    return [entry["path"] if entry.keys() == {"path"} else entry] * weight
