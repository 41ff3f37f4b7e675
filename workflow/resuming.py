"""Skipping the steps that an earlier run finished."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from spacy_fastdep.files.outputs import output_file
from spacy_fastdep.progress import say


def run_once(
    step: str, output: Path, inputs: Iterable[Path], settings: object, run: Callable[[], object]
) -> None:
    """Runs the step, unless it has made `output` from these very files and settings."""
    record = output.with_name(f".{output.name}.made-from")
    made_from = json.dumps([[_digest(path) for path in inputs], settings], default=str).encode()
    if output.exists() and record.exists() and record.read_bytes() == made_from:
        say(f"Skipping {step}: {output} is up to date.")
        return
    record.unlink(missing_ok=True)
    run()
    with output_file(record, overwrite=True) as out:
        out.write(made_from)


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    for file in filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path]):
        with file.open("rb") as stream:
            while data := stream.read(1 << 20):
                digest.update(data)
    return digest.hexdigest()
