"""Packs and returned files: ZIP files that are validated whole before any of them is used."""

import math
import re
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from gcm_studio.errors import InputError, StudioError
from gcm_studio.model.edits import Edit
from gcm_studio.storage.atomic import flush_to_disk, rename
from gcm_studio.storage.folder import reason
from gcm_studio.storage.hdf5.document import (
    MAX_FILE_BYTES,
    BadContent,
    NewerFormat,
    from_bytes,
    to_bytes,
)
from gcm_studio.storage.hdf5.edit_tables import decode_edits, encode_edits
from gcm_studio.storage.packs.additions import all_tables, with_additions_attached
from gcm_studio.tasks import Progress, no_progress

PACK_SUFFIX = ".gcmpack"
RETURN_SUFFIX = ".gcmreturn"
IMAGE_NAME = re.compile(r"images/[0-9a-f]{16}\.(jpe?g|png|tiff?|bmp|webp|gif)")

FORMAT = 1
MAX_BYTES = 64 * 2**30
MAX_IMAGES = 200_000
MAX_LABEL_BYTES = 32 * 2**20

_LABEL, _EDITS = "gcm-studio.json", "edits.h5"


class _LabelVersion(Struct, frozen=True):
    format: int


class PackLabel(_LabelVersion, frozen=True):
    """What a file says about itself."""

    content: Literal["pack", "return"]
    study: str  # the name of the project lead's folder
    annotator: Annotated[str, Meta(min_length=1)]
    made: float  # seconds since 1970
    grounds: dict[str, str] = {}  # by item id: a digest of what it was marked on


@dataclass(frozen=True)
class PackArchive:
    project: str
    label: PackLabel
    edits: Sequence[Edit]


def is_archive(path: Path) -> bool:
    """By its suffix or, as mail programs rename files, by its first member."""
    if not path.is_file():
        return False
    if path.suffix.lower() in (PACK_SUFFIX, RETURN_SUFFIX):
        return True
    with suppress(OSError), path.open("rb") as file:
        start = file.read(30 + len(_LABEL))  # a member's name follows a header of 30 bytes
        return start.startswith(b"PK") and start.endswith(_LABEL.encode())
    return False


def is_pack(path: Path) -> bool:
    """By its label or, if it is too damaged for that, by its suffix."""
    try:
        with _validated(path) as archive:
            return read_label(archive.read(_LABEL)).content == "pack"
    except InputError:
        return path.suffix.lower() == PACK_SUFFIX


def write_archive(
    path: Path, contents: PackArchive, images: Mapping[str, Path], progress: Progress = no_progress
) -> None:
    """`images` go by their names inside. A failure leaves any earlier file as it was."""
    _refuse_newer(path)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        _require_bounds(len(images), sum(image.stat().st_size for image in images.values()))
        document = with_additions_attached(contents.project, encode_edits(contents.edits))
        with draft.open("xb") as file:
            with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                archive.writestr(_LABEL, msgspec.json.encode(contents.label))
                archive.writestr(_EDITS, to_bytes(document))
                for done, (name, image) in enumerate(images.items()):
                    progress(done / len(images))
                    archive.write(image, name)
            _require_bounds(len(images), file.tell())
            file.flush()
            flush_to_disk(file.fileno())
        rename(draft, path)
    except BadContent as error:
        raise StudioError(f"{path} was not written, because it {error}.") from error
    except OSError as error:
        raise StudioError(f"{path} cannot be written: {reason(error)}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def read_archive(path: Path) -> PackArchive:
    """All but the images. Raises InputError."""
    with _validated(path) as archive:
        label = read_label(archive.read(_LABEL))
        document = from_bytes(archive.read(_EDITS))
        edits = decode_edits(all_tables(document))
        if len({edit.id for edit in edits}) < len(edits):
            raise BadContent("gives two edits the same id")
        return PackArchive(document.project, label, edits)


def extract_images(path: Path, folder: Path, progress: Progress) -> None:
    """Copy a pack's images into an empty folder. Raises InputError."""
    with _validated(path) as archive:
        members = [one for one in archive.infolist() if IMAGE_NAME.fullmatch(one.filename)]
        needed = sum(member.file_size for member in members)
        if needed > shutil.disk_usage(folder).free:
            size = math.ceil(needed / 2**20)
            raise BadContent(f"needs {size:,} MiB, which this disk does not have free")
        for done, member in enumerate(members):
            progress(done / len(members))
            target = folder / member.filename.removeprefix("images/")
            with archive.open(member) as source, target.open("xb") as copy:
                shutil.copyfileobj(source, copy)


def read_label(content: bytes) -> PackLabel:
    """Raises NewerFormat or msgspec.DecodeError."""
    if (version := msgspec.json.decode(content, type=_LabelVersion).format) > FORMAT:
        raise NewerFormat(f"is in format {version}, which needs a newer GCM Studio")
    return msgspec.json.decode(content, type=PackLabel)


def _refuse_newer(path: Path) -> None:
    try:
        with _validated(path):
            pass
    except InputError as error:
        if isinstance(error.__cause__, NewerFormat):
            raise InputError(f"{error.cause} It was not replaced.", file=path) from error


@contextmanager
def _validated(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        if path.exists() and not path.is_file():
            raise BadContent("is not an ordinary file")
        size = path.stat().st_size
        _require_bounds(0, size)
        with zipfile.ZipFile(path) as archive:
            _validate(archive, size)
            yield archive
    except BadContent as error:
        raise InputError(f"it {error}.", file=path) from error
    except (zipfile.BadZipFile, EOFError, ValueError, RuntimeError, msgspec.DecodeError) as error:
        cause = "it is damaged or incomplete, or is no pack or returned file. Ask for it again."
        raise InputError(cause, file=path) from error
    except OSError as error:
        raise InputError(f"it cannot be opened: {reason(error)}.", file=path) from error


def _validate(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    names = {member.filename for member in members}
    if _LABEL not in names:
        raise BadContent("is not a pack or a returned file")
    _require_bounds(len(members) - 2, size)
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise BadContent("has been compressed, and only unchanged files are opened")
    # Members may overlap in a ZIP file, so their sizes are summed.
    if sum(max(member.file_size, member.compress_size) for member in members) > size:
        raise BadContent("declares more data than it holds")
    if archive.getinfo(_LABEL).file_size > MAX_LABEL_BYTES:
        raise BadContent(f"has a label over the limit of {MAX_LABEL_BYTES // 2**20} MiB")
    read_label(archive.read(_LABEL))  # a newer format is named as such, whatever else it holds
    for name in names - {_LABEL, _EDITS}:
        if not IMAGE_NAME.fullmatch(name):
            raise BadContent(f"holds {name[:60]!r}, which has no place in it")
    if len(names) < len(members) or _EDITS not in names:
        raise BadContent("is damaged or incomplete")
    if archive.getinfo(_EDITS).file_size > MAX_FILE_BYTES:
        raise BadContent(f"has edits over the limit of {MAX_FILE_BYTES / 2**30:g} GiB")


def _require_bounds(images: int, size: int) -> None:
    if images > MAX_IMAGES:
        raise BadContent(f"is over the limit of {MAX_IMAGES:,} images")
    if size > MAX_BYTES:
        raise BadContent(f"is over the limit of {MAX_BYTES / 2**30:g} GiB")
