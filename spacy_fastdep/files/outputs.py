"""Outputs that appear whole or not at all, and replace nothing unasked."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..errors import UserError
from .compression import COMPRESSORS

STDOUT = "-"


def _draft(path: Path, kind: str = "part") -> Path:
    return path.with_name(f".{path.name[:50]}.{os.getpid()}.{kind}")


def _refuse_existing(path: Path, overwrite: bool) -> None:
    if not overwrite:
        raise UserError(f"{path} exists: pass --overwrite to replace it")


def check_output_file(path: Path | None, overwrite: bool) -> None:
    if path is None or str(path) == STDOUT:
        return
    if path.is_dir():
        raise UserError(f"{path} is a folder: name a file")
    if path.is_file():
        _refuse_existing(path, overwrite)


@contextmanager
def output_file(path: Path | None, overwrite: bool) -> Iterator[IO[bytes]]:
    """Standard output if there is no path. Compresses by the extension."""
    check_output_file(path, overwrite)
    if path is None or str(path) == STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and not path.is_file():
        # A pipe or a device, which a rename would destroy.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = _draft(target)
    compressor = COMPRESSORS.get(path.suffix.lower())
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as stream:
            if compressor is None:
                yield stream
            else:
                with compressor.open(stream, "wb") as compressed:
                    yield compressed
        check_output_file(path, overwrite)
        draft.replace(target)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        if draft.exists():
            draft.unlink()


def check_output_pipeline(path: Path, overwrite: bool) -> None:
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not ((path / "config.cfg").is_file() and (path / "meta.json").is_file()):
        raise UserError(f"{path} exists and is not a spaCy pipeline, so it won't be replaced")
    _refuse_existing(path, overwrite)


@contextmanager
def output_pipeline(path: Path, overwrite: bool) -> Iterator[Path]:
    """A folder to save a pipeline in, which then takes the place of `path`."""
    check_output_pipeline(path, overwrite)
    target = path.resolve()
    draft, previous = _draft(target), _draft(target, "old")
    try:
        draft.mkdir(parents=True)
        yield draft
        check_output_pipeline(path, overwrite)
        if target.exists():
            target.rename(previous)
        draft.rename(target)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(previous, ignore_errors=True)
