"""How a command ends when it meets a fault or a signal."""

import functools
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import UserError
from ..progress import say


def friendly(command: Callable[..., None]) -> Callable[..., None]:
    """One line and a non-zero exit for the user's faults, and a clean exit on a signal."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Reports quote users' labels, which a terminal's encoding may lack.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings(), _exit_on_sigterm():
                warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
                command(*args, **kwargs)
        except BrokenPipeError:
            # The reader has gone, as with `| head`. Python would complain at its last flush.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (UserError, OSError) as error:
            say(f"error: {error}")
            sys.exit(1)
        except MemoryError:
            say("error: there is not enough memory for this input")
            sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)

    return run


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    # As an exception, so that drafts of outputs are removed.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
