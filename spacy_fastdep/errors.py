"""Faults that the user can put right. The commands print these without a traceback."""


class UserError(ValueError):
    pass


class FileError(UserError):
    """A fault at one line of a file."""

    def __init__(self, source: str, line: int, cause: str) -> None:
        super().__init__(source, line, cause)
        self.source, self.line, self.cause = source, line, cause

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"
