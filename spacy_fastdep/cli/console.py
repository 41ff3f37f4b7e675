"""What the commands say on standard error: progress, warnings and errors."""

import functools
import io
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import typer
from tqdm import tqdm

from ..errors import UserError
from ..files.faults import Faults
from ..formats.conllu.sentence import Sentence

# In a log file, where a bar can't redraw itself.
_SECONDS_BETWEEN_LINES = 10


def printable(text: str) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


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
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            raise typer.Exit(128 + signal.SIGINT) from None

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


@contextmanager
def reported_faults(skip_bad: bool) -> Iterator[Faults]:
    faults = Faults(skip_bad, say)
    yield faults
    if faults.n_skipped:
        say(f"Left out {count(faults.n_skipped, 'damaged sentence')}.")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Meter:
    """A progress bar on a terminal, and a line now and then anywhere else."""

    def __init__(self, action: str, unit: str, total: int | None = None, done: int = 0) -> None:
        self.action, self.unit, self.total = action, unit, total
        self.done = self.done_before = done
        self.started = self.last_line = time.perf_counter()
        self.bar = tqdm(
            desc=printable(action),
            unit=f" {unit}",
            total=total,
            initial=done,
            unit_scale=True,
            delay=1,
            leave=False,
            disable=None,
        )

    def __enter__(self) -> "Meter":
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()

    def add(self, amount: int) -> None:
        self.done += amount
        self.bar.update(amount)
        if self.bar.disable and time.perf_counter() - self.last_line > _SECONDS_BETWEEN_LINES:
            self.last_line = time.perf_counter()
            rate = (self.done - self.done_before) / (self.last_line - self.started)
            line = f"{self.action}: {self.done:,} {self.unit} ({rate:,.0f} {self.unit}/s)"
            if self.total and rate and self.total > self.done:
                line += f", about {tqdm.format_interval((self.total - self.done) / rate)} left"
            say(line)


class Progress:
    """Counts the sentences that pass through it."""

    def __init__(self, action: str) -> None:
        self.action = action
        self.n_words = self.n_sentences = 0
        self.started = time.perf_counter()

    def __call__(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        with Meter(self.action, "words") as meter:
            for sentence in sentences:
                n_words = len(sentence.words)
                self.n_words += n_words
                self.n_sentences += 1
                meter.add(n_words)
                yield sentence

    def summary(self) -> str:
        seconds = time.perf_counter() - self.started
        return (
            f"{count(self.n_sentences, 'sentence')}, {count(self.n_words, 'word')} "
            f"in {seconds:.2f} s ({self.n_words / seconds:,.0f} words/s)"
        )
