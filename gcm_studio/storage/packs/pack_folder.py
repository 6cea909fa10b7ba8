"""The project that a pack becomes on its annotator's computer."""

import re
import secrets
import tempfile
from collections import defaultdict
from pathlib import Path

import msgspec

from gcm_studio.errors import InputError, StudioError
from gcm_studio.locations import projects_folder
from gcm_studio.model.edits import Edit
from gcm_studio.model.records import AnnotatorRecord, Key
from gcm_studio.storage.atomic import rename, replace_files
from gcm_studio.storage.folder import reason
from gcm_studio.storage.hdf5.document import (
    BadContent,
    Document,
    NewerFormat,
    from_bytes,
    read_bytes,
    to_bytes,
)
from gcm_studio.storage.hdf5.edit_tables import encode_edits
from gcm_studio.storage.names import EDITS, PROJECT_FILE, digest
from gcm_studio.storage.packs.archive import (
    PackArchive,
    PackLabel,
    extract_images,
    read_label,
)
from gcm_studio.storage.watcher import Watcher
from gcm_studio.tasks import Progress

_LABEL_FILE = "pack.json"
_SHARED_FILE = f"{EDITS}/pack.h5"


def pack_label(folder: Path) -> PackLabel | None:
    """The label of the pack that a project came from. None for an ordinary project."""
    path = folder / _LABEL_FILE
    try:
        return read_label(path.read_bytes()) if path.is_file() else None
    except NewerFormat as error:
        raise InputError(f"it {error}.", file=path) from error
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError("it cannot be read. Open the pack again.", file=path) from error


def folder_for(pack: PackArchive) -> Path:
    """The same for all of one annotator's packs from one project, even if that is renamed."""
    home = projects_folder() / "Packs"
    ending = f" ({digest(f'{pack.project} {pack.label.annotator}', 12)}).gcm"
    name = f"{_words(pack.label.study)} for {_words(pack.label.annotator)}"
    return min(home.glob(f"*{ending}"), default=home / f"{name}{ending}")


def holds_newer(folder: Path, pack: PackArchive) -> bool:
    try:
        present = pack_label(folder)
    except InputError:
        return False
    whole = (folder / _SHARED_FILE).is_file()
    return present is not None and whole and present.made > pack.label.made


def unpack(path: Path, pack: PackArchive, folder: Path, progress: Progress) -> None:
    """Make the project or bring it up to date. The annotator's own files are never touched."""
    _refuse_newer(folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as staging:
            extract_images(path, Path(staging), progress)
            for part in (EDITS, "images"):
                (folder / part).mkdir(parents=True, exist_ok=True)
            for image in list(Path(staging).iterdir()):
                rename(image, folder / "images" / image.name)
        replace_files({folder / name: content for name, content in _files(pack, folder).items()})
    except OSError as error:
        raise StudioError(f"The pack cannot be unpacked to {folder}: {reason(error)}.") from error


def _refuse_newer(folder: Path) -> None:
    """Raises InputError if a file that a pack replaces is in a newer format."""
    readers = {_LABEL_FILE: read_label, PROJECT_FILE: from_bytes, _SHARED_FILE: from_bytes}
    for name, read in readers.items():
        try:
            read(read_bytes(folder / name))
        except NewerFormat as error:
            raise InputError(f"it {error}.", file=folder / name) from error
        except (OSError, BadContent, ValueError, msgspec.DecodeError):
            continue


def _files(pack: PackArchive, folder: Path) -> dict[str, bytes]:
    present = Watcher(pack.project).look(folder).edits
    known = {edit.id for edit in present}
    earlier: defaultdict[Key, list[int]] = defaultdict(list)
    for edit in present:
        earlier[edit.record.key].append(edit.id)
    own, shared = [], []
    for edit in pack.edits:
        if not isinstance(edit.record, AnnotatorRecord):
            # The project lead's version replaces whatever was changed here, with no conflict.
            replaces = tuple(earlier[edit.record.key])
            shared.append(Edit(secrets.randbits(63), edit.record, "", pack.label.made, replaces))
        elif edit.id not in known:
            own.append(edit)
    edits = {_SHARED_FILE: shared}
    if own:
        edits[f"{EDITS}/earlier-{secrets.token_hex(4)}.h5"] = own
    documents = {
        name: Document(pack.project, "edits", encode_edits(e)) for name, e in edits.items()
    }
    documents[PROJECT_FILE] = Document(pack.project, "project")
    contents = {name: to_bytes(document) for name, document in documents.items()}
    return {_LABEL_FILE: msgspec.json.encode(pack.label), **contents}


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))[:24].strip() or "pack"
