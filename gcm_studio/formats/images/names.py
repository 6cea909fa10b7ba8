"""The names by which label files refer to their images."""

import re

from gcm_studio.formats.images.reading import IMAGE_SUFFIXES


def path_parts(name: str) -> list[str]:
    """The folders and stem of an image's name. Only an image's suffix counts as a suffix.

    >>> path_parts("./day 1/a.PNG"), path_parts("axe-2.20")
    (['day 1', 'a'], ['axe-2.20'])
    """
    stem, dot, suffix = name.rpartition(".")
    bare = stem if f"{dot}{suffix}".lower() in IMAGE_SUFFIXES else name
    return [part for part in re.split(r"[/\\]", bare) if part not in ("", ".")] or [name]


def image_of(stem: str, stated: str) -> str:
    r"""The image of a label file. The name that the file states goes stale when both are renamed.

    >>> image_of("a", r"..\photos\a.JPG"), image_of("b", "a.jpg"), image_of("a.png", "")
    ('a.JPG', 'b', 'a.png')
    """
    name = re.split(r"[/\\]", stated.strip())[-1]
    return name if path_parts(name) == path_parts(stem) else stem
