"""Keeping two jobs out of one place."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from ..errors import UserError
from .locations import Location

# Where files can't be locked, a job renews a lease this often, and loses it after three misses.
LEASE_SECONDS = 10.0


def claimed(lock: Location, what: object) -> AbstractContextManager[None]:
    busy = UserError(f"another job is writing to {what}")
    return _locked(lock, busy) if lock.is_local else _leased(lock, busy)


@contextmanager
def _locked(location: Location, busy: UserError) -> Iterator[None]:
    """The system frees this lock however its process ends."""
    from filelock import FileLock, Timeout  # slow to import

    os.makedirs(location.parent.path, exist_ok=True)
    lock = FileLock(location.path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise busy from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _leased(location: Location, busy: UserError) -> Iterator[None]:
    """Goes by whether the lease changes, as machines' clocks may differ."""
    if (found := location.read()) is not None:
        for _ in range(3):
            time.sleep(LEASE_SECONDS)
            if location.read() not in (found, None):
                raise busy
    own, has_ended = os.urandom(16).hex(), threading.Event()

    def renew() -> None:
        while not has_ended.wait(LEASE_SECONDS):
            with suppress(OSError):
                location.write(f"{own} {time.time()}".encode())

    location.write(own.encode())
    # Of two jobs that start at once, the last to write wins.
    time.sleep(LEASE_SECONDS / 20)
    if location.read() != own.encode():
        raise busy
    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()
        with suppress(OSError):
            location.remove()
