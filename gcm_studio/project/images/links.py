"""How an item names its image."""

import os
from pathlib import Path


def link_to(image: Path, project: Path) -> str:
    """An image's path: relative to the project, unless it is on another drive."""
    place = image.parent.resolve() / image.name
    try:
        return Path(os.path.relpath(place, project.resolve())).as_posix()
    except ValueError:
        return place.as_posix()
