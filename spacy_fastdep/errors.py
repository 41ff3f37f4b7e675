"""Faults that the user can put right. The commands print these without a traceback."""


class UserError(ValueError):
    pass


class FileError(UserError):
    """A fault at one line of a file."""

    def __init__(self, source: str, line: int, cause: str, unit: str = "line") -> None:
        super().__init__(source, line, cause, unit)
        self.source, self.line, self.cause, self.unit = source, line, cause, unit

    def __str__(self) -> str:
        return f"{self.source}, {self.unit} {self.line}: {self.cause}"
