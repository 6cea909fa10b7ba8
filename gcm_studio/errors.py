"""The errors that users are meant to read. Any other exception is a fault of the program."""

from pathlib import Path


class StudioError(Exception):
    """Something cannot be done, and the message says why in a user's words."""


class InputError(StudioError):
    """A file that cannot be used.

    Args:
        cause: What is wrong with it.
        file: Its path or name.
        line: The line at fault, counted from 1, if it is known.

    >>> str(InputError("x is not a number", file="a.csv", line=3))
    'a.csv, line 3: x is not a number'
    """

    def __init__(self, cause: str, *, file: Path | str, line: int | None = None) -> None:
        self.cause, self.file, self.line = cause, file, line
        place = str(file) if line is None else f"{file}, line {line}"
        super().__init__(f"{place}: {cause}")
