"""Giving a project's folder what only its safety copy holds, and the other way round."""

from contextlib import suppress
from pathlib import Path

from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.backups import backup_path, copies_of, set_aside
from gcm_studio.storage.destinations import Destination
from gcm_studio.storage.hdf5.document import BadContent, NewerFormat, from_bytes, read_bytes


def sound_copies(path: Path, other: Destination) -> dict[Path, bytes]:
    """The sound copies that the other place has of a file, if that file is damaged."""
    sound = {}
    for copy in copies_of(other.root / _name(path)) if _is_damaged(path) else ():
        with suppress(OSError, BadContent):
            if from_bytes(content := read_bytes(copy)).project == other.project:
                sound[copy] = content
    return sound


def recover(source: Path, content: bytes, target: Destination) -> None:
    """Copy one file of the other place into `target`. Raises if that fails.

    It takes a name of its own, because a running copy of the program may be writing the original.
    """
    original = target.prepare(_name(source))
    replace_file(backup_path(original, "recovered", content), content)
    for copy in copies_of(original):
        if _is_damaged(copy):
            set_aside(copy, restored=True)


def _name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def _is_damaged(path: Path) -> bool:
    try:
        from_bytes(read_bytes(path))
    except (OSError, NewerFormat):
        return False
    except BadContent:
        return True
    return False
