"""The results and checkpoints of a run's stages, which are kept in a folder beside its output."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import srsly

from ..errors import UserError
from ..files.locations import Location
from ..files.locks import claimed
from ..files.outputs import write_errors
from ..progress import say

# Raise this whenever a stage would make something else of the same inputs.
VERSION = 4
CHECKPOINT_SECONDS = 60.0


def digest(*inputs: Any) -> str:
    """Of values that JSON can hold, and of bytes."""
    text = json.dumps(inputs, sort_keys=True, default=lambda data: hashlib.sha256(data).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()


def file_digest(path: Path) -> str:
    found = hashlib.sha256()
    try:
        with path.open("rb") as stream:
            while data := stream.read(1 << 20):
                found.update(data)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}") from None
    return found.hexdigest()


class Saved:
    """A file for a value of plain data and arrays. It is never left half-written."""

    def __init__(self, path: Path) -> None:
        self.path, self._last_write = path, time.monotonic()

    def read(self) -> Any:
        """None if it is missing or damaged, since whatever it held can be made again."""
        data = Location.of(self.path).read() or b""
        is_whole = data[:32] == hashlib.sha256(data[32:]).digest()
        return srsly.msgpack_loads(data[32:]) if is_whole else None

    def write(self, value: Any) -> None:
        data = srsly.msgpack_dumps(value)
        with write_errors(self.path):
            Location.of(self.path).write(hashlib.sha256(data).digest() + data)
        self._last_write = time.monotonic()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._last_write >= CHECKPOINT_SECONDS

    def beside(self, name: str) -> "Saved":
        return Saved(self.path.with_name(name))


class Stages:
    def __init__(self, output: Path) -> None:
        self.output, self._done = output, set[Path]()
        self.folder = output.resolve().with_name(f".{output.resolve().name}.fastdep-stages")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with ExitStack() as stack:
            with write_errors(self.folder):
                stack.enter_context(claimed(Location.of(self.folder / "lock"), self.output))
                for draft in self.folder.glob("*/.*.draft"):
                    draft.unlink()
            yield

    def run(self, name: str, inputs: Any, make: Callable[[Saved], Any]) -> Any:
        """What `make` gives, unless it has been run on these inputs. It is given a checkpoint."""
        stem = re.sub(r"\W", "_", name)
        folder = self.folder / f"{stem}-{digest(VERSION, inputs)[:20]}"
        result = Saved(folder / "result")
        if result.read() is None:
            result.write(make(result.beside("checkpoint")))
        elif folder not in self._done:
            say(f"Using the {name} of an earlier run.")
        self._done.add(folder)
        for path in self.folder.glob(f"{stem}-*/*"):
            if path != result.path:
                path.unlink()
        for other in set(self.folder.glob(f"{stem}-*")) - {folder}:
            other.rmdir()
        # Always as it is read back, so that a first run and a later one can't differ.
        return result.read()
