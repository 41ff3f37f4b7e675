"""The common teacher's weights, as they are kept in the package."""

import json
from pathlib import Path
from typing import Any

import numpy

from ...files.outputs import output_folder

FOLDER = Path(__file__).parent / "weights"
# What describes each. An entity head gives only those of its classes that are of its "types".
HEADS = {"syntax": ["classes"], "entities": ["classes", "types"]}


def read() -> dict[str, Any]:
    """The name of the "encoder", and each head's saved form."""
    found = json.loads((FOLDER / "teacher.json").read_bytes())
    for head in HEADS:
        with numpy.load(FOLDER / f"{head}.npz") as file:
            found[head]["arrays"] = {
                name: file[name] * file.get(f"{name}/step", numpy.float32(1))
                for name in file
                if not name.endswith("/step")
            }
    return found


def write(teacher: dict[str, Any], folder: Path) -> None:
    """Matrices are rounded to 8 bits, with a step for each row."""
    description = {"encoder": teacher["encoder"]}
    with output_folder(folder) as draft:
        for head in HEADS:
            description[head], arrays = {key: teacher[head][key] for key in HEADS[head]}, {}
            for name, array in teacher[head]["arrays"].items():
                if array.ndim == 2:
                    arrays[f"{name}/step"] = step = abs(array).max(1, keepdims=True) / 127 + 1e-12
                    array = numpy.rint(array / step).astype("int8")
                arrays[name] = array
            numpy.savez_compressed(draft / f"{head}.npz", **arrays)
        (draft / "teacher.json").write_text(json.dumps(description) + "\n")
