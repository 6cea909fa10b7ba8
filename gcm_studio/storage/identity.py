"""Which project a folder holds, and where this computer keeps its safety copy."""

import errno
import os
import secrets
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.errors import InputError, StudioError
from gcm_studio.locations import app_data
from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.backups import set_aside
from gcm_studio.storage.folder import reason, stored_files
from gcm_studio.storage.hdf5.document import (
    BadContent,
    Document,
    NewerFormat,
    from_bytes,
    read_bytes,
    to_bytes,
)
from gcm_studio.storage.names import EDITS, PROJECT_FILE, RUNS, digest

_SYSTEM_FILES = {".DS_Store", "desktop.ini", "Thumbs.db"}  # left in empty folders by file managers
_FOLDER_NOTE = "folder.txt"


@dataclass(frozen=True)
class Identity:
    project: str
    fault: str = ""  # what is wrong with the project file, if the id had to be found elsewhere
    needs_repair: bool = False  # false if the file may be sound, and only cannot be read just now


def is_project(folder: Path) -> bool:
    """Whether a folder holds a project, even one whose project file is lost."""
    try:
        return (folder / PROJECT_FILE).is_file() or bool(_named_by_files(folder, enough=1))
    except InputError:
        return True
    except OSError:
        return False


def safety_copies(folder: Path) -> Path:
    """Holds one folder, named by its id, for each project that has been at this place."""
    return app_data() / "safety" / digest(str(folder), 16)


def note_folder(folder: Path) -> None:
    """Write a folder's path beside its safety copies, if it has any, as their name hides it."""
    with suppress(OSError):
        if not (note := safety_copies(folder) / _FOLDER_NOTE).exists() and note.parent.is_dir():
            replace_file(note, os.fsencode(folder))


def noted_folder(safety_copy: Path) -> Path | None:
    """The folder that a safety copy belongs to. None if it has no sound note."""
    with suppress(OSError, ValueError):
        folder = Path(os.fsdecode((safety_copy.parent / _FOLDER_NOTE).read_bytes()))
        if safety_copies(folder) == safety_copy.parent:
            return folder
    return None


def create_project(folder: Path) -> Identity:
    identity = Identity(secrets.token_hex(16))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(entry.name not in _SYSTEM_FILES for entry in folder.iterdir()):
            raise StudioError(f"{folder} is not empty. A new project needs a folder of its own.")
        _write_project_file(folder, identity.project)
        for part in (EDITS, RUNS):
            (folder / part).mkdir()
    except OSError as error:
        raise StudioError(f"A project cannot be made at {folder}: {reason(error)}.") from error
    return identity


def identify(folder: Path) -> Identity:
    """Raises StudioError unless the folder holds a project that this version can open."""
    path = folder / PROJECT_FILE
    try:
        return Identity(from_bytes(read_bytes(path)).project)
    except NewerFormat as error:
        raise InputError(str(error), file=path) from error
    except BadContent as error:
        fault, needs_repair = str(error), True
        project = _named_by_files(folder) or _last_kept(folder)
    except OSError as error:
        fault = f"cannot be read ({reason(error)})"
        needs_repair = isinstance(error, FileNotFoundError)
        project = _named_by_files(folder)
    if project:
        return Identity(project, fault, needs_repair)
    if is_project(folder):
        raise InputError(fault, file=path)
    raise StudioError(f"There is no GCM Studio project at {folder}.")


def require_project(folder: Path, project: str) -> None:
    """Make sure, before writing, that the project is still there, and repair its project file."""
    if not is_project(folder):
        raise OSError(errno.ENOENT, "It has been moved, or its drive is not connected")
    identity = identify(folder)
    if identity.project != project:
        raise StudioError(f"{folder} now holds another project.")
    if identity.needs_repair:
        # The id can be found again, so a failure here is no reason to hold up a save.
        with suppress(OSError):
            if (folder / PROJECT_FILE).exists():
                set_aside(folder / PROJECT_FILE, restored=True)
            _write_project_file(folder, project)


def _write_project_file(folder: Path, project: str) -> None:
    replace_file(folder / PROJECT_FILE, to_bytes(Document(project, "project")))


def _named_by_files(folder: Path, enough: int | None = None) -> str:
    """The id that most files name; a stray one from another project is outvoted.

    Raises InputError for a file of a newer format, as the whole project may be in that format.
    """
    votes: Counter[str] = Counter()
    with suppress(OSError):
        for path in stored_files(folder):
            try:
                votes[from_bytes(read_bytes(path)).project] += 1
            except NewerFormat as error:
                raise InputError(str(error), file=path) from error
            except (OSError, BadContent):
                continue
            if votes.total() == enough:
                break
    return votes.most_common(1)[0][0] if votes else ""


def _last_kept(folder: Path) -> str:
    """The id of the project at this place that this computer saved to last."""
    try:
        return max(safety_copies(folder).glob(f"*/{EDITS}"), key=_modified).parent.name
    except (OSError, ValueError):
        return ""


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns
