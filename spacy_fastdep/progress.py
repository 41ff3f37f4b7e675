"""What long work says on standard error: its progress, and the faults that it skips."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from .files.faults import Faults
from .formats.conllu.sentence import Sentence

# In a log file, where a bar can't redraw itself.
_SECONDS_BETWEEN_LINES = 10
_SECONDS_BEFORE_BAR = 1


def printable(text: str) -> str:
    """Users' text, with nothing in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(message: str) -> None:
    # Through tqdm, which first clears its bar, if one has been drawn.
    write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
    write(printable(message), file=sys.stderr)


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
        self.is_on_terminal = sys.stderr.isatty()
        self.bar: Any = None

    def __enter__(self) -> "Meter":
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar is not None:
            self.bar.close()

    def restart_clock(self) -> None:
        """After a slow start, which would spoil the estimate of the time left."""
        self.started, self.done_before = time.perf_counter(), self.done

    def add(self, amount: int) -> None:
        self.done += amount
        if self.bar is not None:
            self.bar.total = self.total
            self.bar.update(amount)
            return
        now = time.perf_counter()
        if self.is_on_terminal and now - self.started > _SECONDS_BEFORE_BAR:
            from tqdm import tqdm  # too slow to import for a short run

            self.bar = tqdm(
                desc=printable(self.action),
                unit=f" {self.unit}",
                total=self.total,
                initial=self.done,
                unit_scale=True,
                leave=False,
            )
        elif now - self.last_line > _SECONDS_BETWEEN_LINES:
            self.last_line = now
            rate = (self.done - self.done_before) / (now - self.started)
            speed = f"{rate:.1f}" if rate < 10 else f"{rate:,.0f}"
            line = f"{self.action}: {self.done:,} {self.unit} ({speed} {self.unit}/s)"
            if self.total and rate and self.total > self.done:
                line += f", about {timedelta(seconds=round((self.total - self.done) / rate))} left"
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
