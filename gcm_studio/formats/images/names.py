"""The names by which label files refer to their images."""

import re

from gcm_studio.model.name_matching import path_parts


def image_of(stem: str, stated: str) -> str:
    r"""The image of a label file. The name that the file states goes stale when both are renamed.

    >>> image_of("a", r"..\photos\a.JPG"), image_of("b", "a.jpg"), image_of("a.png", "")
    ('a.JPG', 'b', 'a.png')
    """
    name = re.split(r"[/\\]", stated.strip())[-1]
    return name if path_parts(name) == path_parts(stem) else stem
