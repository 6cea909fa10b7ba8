"""The names by which label files refer to their images."""

import hashlib
import re

from gcm_studio.model.name_matching import path_parts

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"|?*/\\\x00-\x1f\ud800-\udfff]|^\.|[. ]$')
_DEVICE = re.compile(r"^(con|prn|aux|nul|(?:com|lpt)[0-9¹²³])(?= *(?:\.|$))", re.IGNORECASE)
_MOST_BYTES = 150  # which leaves room for folders within the 260 characters of a Windows path


def safe_stem(stem: str) -> str:
    """A file's stem, or a folder's name, as Windows and every other system can hold it.

    >>> safe_stem("leaf 1"), safe_stem("aux"), safe_stem("12:30"), len(safe_stem("x" * 300))
    ('leaf 1', 'aux_', '12_30', 150)
    """
    safe = _DEVICE.sub(r"\1_", _NOT_IN_FILE_NAMES.sub("_", stem))
    if len(encoded := safe.encode()) <= _MOST_BYTES:
        return safe
    start = encoded[: _MOST_BYTES - 9].decode(errors="ignore")
    return f"{start}-{hashlib.sha256(encoded).hexdigest()[:8]}"


def image_of(stem: str, stated: str) -> str:
    r"""The image of a label file. The name that the file states goes stale when both are renamed.

    >>> image_of("a", r"..\photos\a.JPG"), image_of("b", "a.jpg"), image_of("a.png", "")
    ('a.JPG', 'b', 'a.png')
    """
    name = re.split(r"[/\\]", stated.strip())[-1]
    own = path_parts(name)[-1]
    return name if path_parts(stem) in ([own], [safe_stem(own)]) else stem
