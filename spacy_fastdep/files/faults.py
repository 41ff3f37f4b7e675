"""What readers do about bad input."""

from collections.abc import Callable
from dataclasses import dataclass

from ..errors import FileError


@dataclass
class Faults:
    """Stops at the first fault or, with `skip`, reports each and counts it."""

    skip: bool = False
    report: Callable[[str], None] = lambda message: None
    n_skipped: int = 0

    def bad(self, error: FileError) -> None:
        """The caller leaves the sentence out if this returns."""
        if not self.skip:
            raise error
        self.n_skipped += 1
        self.report(f"skipped: {error}")

    def warn(self, error: FileError) -> None:
        self.report(f"warning: {error}")
