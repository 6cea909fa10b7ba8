"""How an item names its image."""

import os
from pathlib import Path


def link_to(image: Path, project: Path) -> str:
    """An image's path: relative to the project, unless it is on another drive."""
    return link_prefix(image.parent, project) + image.name


def link_prefix(folder: Path, project: Path) -> str:
    """What comes before the file's name in the links to a folder's images."""
    place = folder.resolve()
    try:
        link = Path(os.path.relpath(place, project.resolve())).as_posix()
    except ValueError:
        link = place.as_posix()
    return "" if link == "." else link.rstrip("/") + "/"
