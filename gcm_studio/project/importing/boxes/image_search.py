"""Finds the images that belong to a file or folder of boxes, by where they lie."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from gcm_studio.formats.boxes.yolo import with_folder_replaced
from gcm_studio.formats.contents import BoxTable, Contents, ItemEntry
from gcm_studio.formats.images.image_files import IMAGES
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES, path_parts
from gcm_studio.project.importing.draft import Draft


class Listing(dict[Path, dict[str, list[Path]]]):
    """Each folder's images by stem. It is read once, as thousands of files may share it."""

    def __missing__(self, folder: Path) -> dict[str, list[Path]]:
        found = self[folder] = {}
        with suppress(OSError):
            for path in sorted(folder.iterdir()):
                is_shown = not path.name.startswith(".")
                if is_shown and path.suffix.lower() in IMAGE_SUFFIXES and path.is_file():
                    found.setdefault(path.stem, []).append(path)
        return found


def images_of(
    draft: Draft, file: Contents, known: dict[Path, ItemEntry], given: set[Path], listing: Listing
) -> dict[str, ItemEntry]:
    """A file's images by stem. In an images/ tree, those with no labels count too, as empty."""
    assert file.boxes is not None
    folder, stems = folder_of(file), _pairable_stems(file.boxes)
    if is_yolo(file):
        parts = with_folder_replaced(folder.parts, "labels", "images")
        image_folder = Path(*parts) if parts and Path(*parts).is_dir() else folder
        is_whole = image_folder != folder and not given.isdisjoint((folder, *folder.parents))
        paths = [
            path
            for path in chain.from_iterable(listing[image_folder].values())
            if path.stem in stems or (is_whole and not (folder / f"{path.stem}.txt").exists())
        ]
    else:
        found_in = (
            [path for stem in stems for path in listing[candidate].get(stem, ())]
            for candidate in _image_folders(folder)
        )
        stated = {image.name for image in file.boxes.images}
        # Of a.jpg and a.png, the one that the file names comes last, and so is kept.
        paths = sorted(
            next(filter(None, found_in), []), key=lambda path: (path.name in stated, path)
        )
        if not file.path.is_dir():
            paths = [path for path in paths if path in known]
    entries = [known[path] for path in paths if path in known]
    if unread := [Source(path) for path in paths if path not in known]:
        for found in IMAGES.read(unread):
            entries += found.items
            draft.warnings += [line for line in found.warnings if line not in draft.warnings]
    return {stem_of(entry): entry for entry in entries}


def folder_of(file: Contents) -> Path:
    return place_of(file.path if file.path.is_dir() else file.path.parent)


def _pairable_stems(table: BoxTable) -> set[str]:
    """The images' stems, without those that the file tells apart by a folder or a suffix."""
    uses = Counter(map(stem_of, table.images))
    bare = (stem_of(image) for image in table.images if len(path_parts(image.name)) == 1)
    return {stem for stem in bare if uses[stem] == 1}


def _image_folders(folder: Path) -> Iterator[Path]:
    """Where the images of labels in pixels are usually kept, the likeliest first."""
    yield folder
    for images in ("images", "JPEGImages"):
        yield folder / images
        for labels in ("labels", "annotations", "Annotations"):
            if parts := with_folder_replaced(folder.parts[-2:], labels, images):
                yield Path(*folder.parts[:-2], *parts)


def is_yolo(file: Contents) -> bool:
    return file.boxes is not None and file.boxes.in_fractions and file.path.is_dir()


def place_of(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - keeps links, which YOLO trees often are


def stem_of(image: ItemEntry) -> str:
    return path_parts(image.name)[-1]
