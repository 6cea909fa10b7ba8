"""Giving a project's folder what only its safety copy holds."""

from pathlib import Path

from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.document import BadContent, NewerFormat, from_bytes, read_bytes
from gcm_studio.storage.folder import set_aside
from gcm_studio.storage.names import digest
from gcm_studio.storage.places import Place


def recover(source: Path, content: bytes, folder: Place) -> None:
    """Copy one file of the safety copy into the folder. Raises if that fails.

    It takes a name of its own, because a running copy of the program may be writing the original.
    """
    original = folder.prepare(f"{source.parent.name}/{source.name}")
    replace_file(original.with_suffix(f".recovered-{digest(content)}.h5"), content)
    try:
        from_bytes(read_bytes(original))
    except (OSError, NewerFormat):
        pass
    except BadContent:
        set_aside(original)
