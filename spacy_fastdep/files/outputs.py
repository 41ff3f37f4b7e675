"""Outputs that appear whole or not at all, replace nothing unasked, and never replace an input."""

import hashlib
import io
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ..errors import UserError
from .compression import compressed, compression_of
from .locations import Location, flush
from .locks import claimed

STDOUT = "-"
# What spaCy saves for any pipeline, and what its components and ours save in their folders.
_PIPELINE_FILES = ["config.cfg", "meta.json", "tokenizer"] + [
    f"vocab/{name}" for name in ("strings.json", "vectors", "vectors.cfg", "key2row", "lookups.bin")
]
_COMPONENT_FILES = ["cfg", "model", "moves", "patterns", "patterns.jsonl", "lookups/lookups.bin"]
_COMPONENT_FILES += ["model.json", "weights.npz", "tok2vec.bin"]
_PARTS = ("network", "tokenizer", "morphology", "repairs", "credits", "pruning")
_COMPONENT_FILES += [f"{part}.{kind}" for part in _PARTS for kind in ("json", "npz")]

Name = str | Path | Location | None


def refuse_inputs_as_outputs(inputs: Iterable[Name], outputs: Iterable[Name]) -> None:
    """Refuse to write to an input, by whatever path, link or redirection.

    "-" is standard input or output, and None is passed over. A `Path` to a pipeline's folder
    stands for itself and the pipeline's own files, and so not for others that lie in it.
    """
    read = {_identity(name, sys.stdin): name for name in _with_pipeline_files(inputs)}
    for name in _with_pipeline_files(outputs):
        if (identity := _identity(name, sys.stdout)) and identity in read:
            shown = "standard input" if str(read[identity]) == "-" else read[identity]
            through = "standard output" if str(name) == STDOUT else name
            raise UserError(
                f"{shown} is an input, and writing to {through} would replace it: "
                "choose another output"
            )


def _with_pipeline_files(names: Iterable[Name]) -> Iterator[str | Path | Location]:
    for name in filter(None, names):
        yield from [name, *(_pipeline_files(name) if isinstance(name, Path) else ())]


def _identity(name: str | Path | Location, standard: IO[str]) -> object:
    """None for a pipe or a terminal, which can be both read and written."""
    location = name if isinstance(name, Location) else Location.of(name)
    if not location.is_local:
        return str(location)
    try:
        found = os.fstat(standard.fileno()) if str(name) == "-" else os.stat(location.path)
    except (OSError, ValueError, AttributeError):
        return None if str(name) == "-" else location.resolved()
    if not stat.S_ISREG(found.st_mode) and not stat.S_ISDIR(found.st_mode):
        return None
    return (found.st_dev, found.st_ino) if found.st_ino else location.resolved()


@contextmanager
def write_errors(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"cannot write {name}: {error.strerror or error}") from None


def refuse_existing(name: object, overwrite: bool) -> None:
    if not overwrite:
        raise UserError(f"{name} exists: pass --overwrite to replace it")


def check_output_file(name: Name, overwrite: bool) -> None:
    if target := _target(name):
        if target.is_folder():
            raise UserError(f"{name} is a folder: name a file")
        if target.facts():
            refuse_existing(name, overwrite)


def _target(name: Name) -> Location | None:
    if name is None or str(name) == STDOUT:
        return None
    return name if isinstance(name, Location) else Location.of(name)


@contextmanager
def output_stream(name: Name, overwrite: bool) -> Iterator[IO[bytes]]:
    """Standard output if there is no name."""
    check_output_file(name, overwrite)
    target = _target(name)
    with write_errors(name if target else "standard output"):
        if target is None and isinstance(sys.stdout.buffer, io.RawIOBase):
            # Under `python -u`, where a write may stop short without an error.
            with open(sys.stdout.fileno(), "wb", closefd=False) as out:
                yield out
        elif target is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif target.is_stream():
            # A pipe or a device, which a rename would destroy.
            with open(target.path, "wb") as out:
                yield out
        elif target.is_local:
            target = target.resolved()
            place = _draft_of(Path(target.path), Path(target.parent.path))
            with place as free, target.drafted(Location.of(free.parent)) as draft:
                with open(draft.path, "wb") as out:
                    yield out
                check_output_file(name, overwrite)
                draft.move_to(target)
        else:
            with target.resolved().written() as stream:
                yield stream
                check_output_file(name, overwrite)


@contextmanager
def output_file(path: Path | None, overwrite: bool) -> Iterator[IO[bytes]]:
    """Standard output if there is no path. Compresses by the extension."""
    compression = compression_of(path) if path else None
    with output_stream(path, overwrite) as stream, compressed(stream, compression) as out:
        yield out


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """A folder to fill. Once all its files are whole, they replace their namesakes in `path`."""
    target = path.resolve()
    # Inside the folder if it exists, as that may be all that the user can write to.
    with _draft_of(target, target if target.exists() else target.parent) as draft:
        draft.mkdir()
        yield draft
        files = [file for file in draft.rglob("*") if file.is_file()]
        for written in [*files, *{file.parent for file in files}]:
            flush(str(written))
        if not target.exists():
            Location.of(draft).move_to(Location.of(target))
            return
        for folder in (folder for folder in draft.rglob("*") if folder.is_dir()):
            (target / folder.relative_to(draft)).mkdir(parents=True, exist_ok=True)
        for file in files:
            Location.of(target / file.relative_to(draft)).receive(str(file))


@contextmanager
def _draft_of(target: Path, parent: Path) -> Iterator[Path]:
    """A free name. It is always the same, so the next run clears away what a killed one left."""
    folder = parent / f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:32]}.draft"
    with claimed(Location.of(folder / "lock"), target):
        try:
            Location.of(folder / "new").remove_folder()
            for stale in folder.glob(".*.draft"):
                stale.unlink()
            yield folder / "new"
        finally:
            Location.of(folder).remove_folder()


def check_output_pipeline(path: Path, overwrite: bool) -> None:
    if not path.exists() or (path.is_dir() and all(p.match(".*.draft") for p in path.iterdir())):
        return
    if not _pipeline_files(path):
        raise UserError(f"{path} exists and is not a spaCy pipeline, so it won't be replaced")
    refuse_existing(path, overwrite)


@contextmanager
def output_pipeline(path: Path, overwrite: bool) -> Iterator[Path]:
    """A folder to save a pipeline in, which replaces the one in `path` and no other file there."""
    check_output_pipeline(path, overwrite)
    with write_errors(path):
        with output_folder(path) as draft:
            yield draft
            check_output_pipeline(path, overwrite)
            old = _pipeline_files(path)
            outdated = [file for file in old if not (draft / file.relative_to(path)).exists()]
        for file in outdated:
            file.unlink()
            with suppress(OSError):
                os.removedirs(file.parent)


def _pipeline_files(folder: Path) -> list[Path]:
    """The files that saving a pipeline has left in a folder, if it holds one."""
    if not ((folder / "config.cfg").is_file() and (folder / "meta.json").is_file()):
        return []
    names = [*_PIPELINE_FILES]
    with suppress(ValueError, KeyError, TypeError):
        listed = set(json.loads((folder / "meta.json").read_bytes())["components"])
        # A linked folder belongs to another pipeline.
        own = [one.name for one in folder.iterdir() if one.name in listed and not one.is_symlink()]
        names += [f"{component}/{name}" for component in own for name in _COMPONENT_FILES]
    return [folder / name for name in names if (folder / name).is_file()]
