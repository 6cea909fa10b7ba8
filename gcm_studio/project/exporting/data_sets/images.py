"""Puts a project's images into an export, as copies or as links."""

import hashlib
import os
import secrets
import shutil
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.images.reading import image_size, is_upright, read_image
from gcm_studio.model.study import Study
from gcm_studio.storage.atomic import rename
from gcm_studio.storage.folder import reason
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed

IMAGE_MODES = ("copy", "link")
_QUALITY = 95  # of a JPEG that has to be encoded again


@dataclass(frozen=True)
class ExportedImage:
    source: Path
    as_link: bool
    is_rotated: bool  # by EXIF, which some training programs obey and others do not

    def is_at(self, target: Path) -> bool:
        """Whether an existing file is this image already."""
        if not target.is_file():
            return False
        if target.samefile(self.source):
            return True
        if self.is_rotated:
            return target.read_bytes() == self._upright_bytes()
        return digest_of(target) == digest_of(self.source)

    def put(self, target: Path) -> None:
        """Make `target`, whole or not at all. Raises OSError."""
        target.parent.mkdir(parents=True, exist_ok=True)
        if self.as_link and not self.is_rotated:
            # A hard link comes first, as supervision refuses a link that leads out of the folder.
            try:
                target.hardlink_to(self.source.resolve())
            except OSError:  # as between two drives
                target.symlink_to(self.source)
            return
        draft = target.with_name(f".{secrets.token_hex(4)}.tmp")
        try:
            if self.is_rotated:
                draft.write_bytes(self._upright_bytes())
            else:
                shutil.copyfile(self.source, draft)
            rename(draft, target)
        finally:
            draft.unlink(missing_ok=True)

    def _upright_bytes(self) -> bytes:
        from PIL import Image

        kind = Image.registered_extensions().get(self.source.suffix.lower(), "PNG")
        image, encoded = Image.fromarray(read_image(self.source)), BytesIO()
        if kind == "JPEG":
            image.convert("L" if image.mode == "L" else "RGB").save(
                encoded, kind, quality=_QUALITY, subsampling=0
            )
        else:
            image.save(encoded, kind, lossless=True)
        return encoded.getvalue()


def image_files(study: Study) -> dict[str, Path]:
    """The image of each item whose file is there, by id."""
    if study.folder is None:
        return {}
    folder = study.folder.resolve()
    links = {id: item.image for id, item in study.items.items() if item.image}
    paths = {id: Path(os.path.normpath(folder / link)) for id, link in links.items()}
    return {id: path for id, path in paths.items() if os.path.isfile(path)}  # noqa: PTH113


def digest_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise StudioError(f"{path} cannot be read: {reason(error)}.") from error


def usable_images(study: Study, mode: str) -> tuple[dict[str, ExportedImage], list[str]]:
    """The images that can go with an export, by item id, and warnings about the others."""
    files, images = image_files(study), {}
    missing, resized = [], []
    for id, item in cancellable(study.items.items()):
        try:
            size, upright = image_size(files[id]), is_upright(files[id])
        except (KeyError, InputError):
            missing.append(item.name)
            continue
        images[id] = ExportedImage(files[id], mode == "link", not upright)
        if item.width and size != (item.width, item.height):
            resized.append(item.name)
    if not images:
        raise StudioError(
            f"None of the images can be found or read: {listed(missing)}. "
            "Import or relink them, or export the labels alone."
        )
    rotated = [study.items[id].name for id, image in images.items() if image.is_rotated]
    remarks = {
        "Left out, with their boxes, as the file is missing or damaged": missing,
        "Rotated by EXIF, so saved again upright, to look the same to every program": rotated,
        "Not of the size that their boxes were drawn at, so pixels will not fit": resized,
    }
    return images, [
        f"{remark}: {counted(len(names), 'image')} ({listed(names)})."
        for remark, names in remarks.items()
        if names
    ]
