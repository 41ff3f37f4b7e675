"""Joining an output's parts while later ones are still being parsed."""

import os
import shutil
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from ..files.locations import Location
from .executors import Workers
from .tasks import Stored, parts_gone

_BYTES_A_TASK = 16 << 20


class Draft:
    """Workers on this machine copy the parts to their places in one file, so no one copies all."""

    def __init__(self, file: Location, output: Location, workers: Workers) -> None:
        self.file, self.output, self.workers = file, output, workers
        self.held, self.copies, self.start, self.end = list[Stored](), list[Future](), 0, 0
        self.copied: list[list[Stored]] = []
        # A killed job may have left one, which nothing vouches for.
        file.remove()
        os.makedirs(file.parent.path, exist_ok=True)
        # Private from the start, if it is to replace a file that may be so.
        os.close(os.open(file.path, os.O_CREAT, 0o600 if output.facts() else 0o666))

    def add(self, part: Stored) -> None:
        self.held.append(part)
        self.end += part.checksum.size
        if self.end - self.start >= _BYTES_A_TASK:
            self._copy()

    def is_ready(self) -> bool:
        """Call this after the last `add`. It does not wait."""
        self._copy()
        return not self.copies

    def filled(self) -> Location:
        self._copy()
        for copy in self.copies:
            copy.result()
        return self.file

    def remove_parts(self) -> list[Future]:
        """Once the output is in its place. Freeing their pages takes a while, so it is shared."""
        return [self.workers.submit(partial(_remove, parts)) for parts in self.copied]

    def _copy(self) -> None:
        if self.held:
            task = partial(_copy, self.held, self.file, self.start, self.output)
            self.copies.append(self.workers.submit(task))
            self.copied.append(self.held)
            self.held, self.start = [], self.end
        while self.copies and self.copies[0].done():
            self.copies.pop(0).result()


def _remove(parts: list[Stored]) -> None:
    for one in parts:
        one.part.note.remove()
        one.part.location.remove()


def _copy(parts: list[Stored], file: Location, start: int, output: Location) -> None:
    if not file.exists() or any(one.part.location.size() != one.checksum.size for one in parts):
        raise parts_gone(output)
    with open(file.path, "r+b") as out:
        out.seek(start)
        for one in parts:
            with one.part.location.open() as stream:
                shutil.copyfileobj(stream, out, 1 << 18)
        out.flush()
        # This starts the writing to disk, for which the job would otherwise wait at its end.
        with suppress(AttributeError, OSError):
            os.posix_fadvise(out.fileno(), start, out.tell() - start, os.POSIX_FADV_DONTNEED)
