"""Finding the files of a project's folder, or of its safety copy, and noticing their changes."""

import os
from pathlib import Path
from typing import NamedTuple

from gcm_studio.storage.names import EDITS, RUNS


class Stamp(NamedTuple):
    """Differs once a file has been replaced."""

    size: int
    modified: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns, status.st_ino)


def stamp(path: Path) -> Stamp | None:
    """None if the file is not there, or cannot be reached."""
    try:
        return Stamp.of(path.stat())
    except OSError:
        return None


def stored_files(folder: Path) -> list[Path]:
    """Every file of edits, then every run. Raises OSError if the folder cannot be listed."""
    present = {entry.name for entry in folder.iterdir() if entry.is_dir()}
    return [
        path
        for part in (EDITS, RUNS)
        if part in present
        for path in sorted((folder / part).iterdir())
        # macOS puts a "._" companion beside each file on a foreign drive.
        if path.suffix.lower() == ".h5" and not path.name.startswith("._")
    ]


def reason(error: Exception) -> str:
    """The cause of a failure in a few words, with no full stop."""
    cause = error.strerror if isinstance(error, OSError) else None
    return (cause or str(error) or type(error).__name__).rstrip(".")
