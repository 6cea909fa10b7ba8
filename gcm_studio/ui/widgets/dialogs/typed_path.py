"""Paths as users type and paste them."""

from pathlib import Path


def typed_path(text: str) -> Path:
    """A typed path. Reads `~`, and the quotes that "Copy as path" adds on Windows.

    >>> typed_path(' "~/marks.csv" ') == Path.home() / "marks.csv"
    True
    """
    path = Path(text.strip().strip('"'))
    return Path.home().joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path
