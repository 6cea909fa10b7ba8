"""Saves an export's files. It keeps a copy of each file that it replaces, and replaces no image."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.class_names import LIST_NAMES
from gcm_studio.formats.format import Format, Written
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.data_sets.images import ExportedImage
from gcm_studio.storage.atomic import replace_files
from gcm_studio.storage.folder import reason
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, unused

REPLACED = "replaced"  # the folder, in a project, of the files that its exports replaced


@dataclass(frozen=True)
class ExportFiles:
    out: Path  # the file or folder that the user named
    contents: Mapping[Path, bytes]
    warnings: Sequence[str] = ()
    images: Mapping[Path, ExportedImage] = field(default_factory=dict)
    label_folders: Sequence[Path] = ()  # where other files of labels would pass for the export's
    label_suffixes: Sequence[str] = ()
    patterns: Sequence[str] = ()  # of more such files, from `out`

    def check(self) -> None:
        """Raise StudioError if saving would replace an image, or mix the export with others."""
        refuse_images_at(self.contents)
        taken = (path for path in cancellable(self.images) if os.path.lexists(path))
        refuse_images_at([path for path in taken if not self.images[path].is_at(path)], every=True)
        labels = (path for folder in self.label_folders for path in folder.glob("*"))
        present = {path for path in labels if path.suffix.lower() in self.label_suffixes}
        present.update(path for pattern in self.patterns for path in self.out.glob(pattern))
        others = sorted(
            path.relative_to(self.out).as_posix()
            for path in present - {*self.contents, *self.images}
            if path.name.lower() not in LIST_NAMES and path.name[0] != "." and not path.is_dir()
        )
        if others:
            advice = "Choose an empty folder."
            raise StudioError(f"{self.out} holds other files ({listed(others)}). {advice}")

    def save(self, study: Study) -> list[str]:
        """Write the files, and say where the copies of replaced ones are. Raises OSError."""
        self.check()
        changed = {path: new for path, new in self.contents.items() if not _holds(path, new)}
        notes = keep_copies(study, self.out, changed)
        for path, image in cancellable(self.images.items()):
            if not path.exists():
                image.put(path)
        for folder in {path.parent for path in changed}:
            folder.mkdir(parents=True, exist_ok=True)
        replace_files(changed)
        return notes


def files_of(out: Path, written: Written, chosen: Format) -> ExportFiles:
    if isinstance(written.content, bytes):
        beside = {out.with_suffix(suffix): data for suffix, data in written.beside.items()}
        return ExportFiles(out, {**beside, out: written.content}, written.warnings)
    contents = {out / name: content for name, content in written.content.items()}
    folders = {path.parent for path in contents if path.suffix in chosen.suffixes}
    if "data.yaml" in written.content:
        folders.discard(out)  # its text files are lists and notes, not labels
    return ExportFiles(out, contents, written.warnings, {}, sorted(folders), chosen.suffixes)


def refuse_images_at(paths: Iterable[Path], *, every: bool = False) -> None:
    """Raise StudioError if a path is that of an existing image or, with `every`, of any file."""
    images = [
        str(path)
        for path in paths
        if every or (path.suffix.lower() in IMAGE_SUFFIXES and os.path.lexists(path))
    ]
    if images:
        advice = "Choose another place."
        raise StudioError(f"An export never replaces an image: {listed(images, 3)}. {advice}")


def keep_copies(study: Study, out: Path, paths: Iterable[Path]) -> list[str]:
    """Copy those of the paths that exist into the project, and say where. Raises StudioError.

    Any of them may be what the project was imported from, and a project does not record that.
    """
    present = [path for path in paths if path.is_file()]
    if not present:
        return []
    top = (study.folder / REPLACED) if study.folder else out.parent / f".{REPLACED}"
    try:
        top.mkdir(parents=True, exist_ok=True)
        stamp = datetime.now().astimezone().strftime("%Y-%m-%d_%H%M%S")
        folder = top / unused(stamp, {path.name for path in top.iterdir()})
        start = out if out.is_dir() else out.parent
        copies = [
            folder / (path.relative_to(start) if path.is_relative_to(start) else path.name)
            for path in present
        ]
        for path, copy in zip(present, copies, strict=True):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
    except OSError as error:
        raise StudioError(
            f"{present[0]} was not replaced, as no copy of it can be kept in {top}: "
            f"{reason(error)}. Choose another name."
        ) from error
    if len(present) == 1:
        return [f"Replaced {present[0].name}. A copy of the earlier file is kept as {copies[0]}."]
    return [f"Replaced {counted(len(present), 'file')}. Copies of them are kept in {folder}."]


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
