"""Tells whether a result still belongs to an item's image, on any computer."""

import hashlib
import struct
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gcm_studio.model.study import Study

_SAMPLES, _SAMPLE_BYTES = 16, 1024  # spread through a file: reading all of each would take minutes


class ImageBasis(NamedTuple):
    """Digests of what a result on one image was made from. It is stored as `str` gives it."""

    link: str
    content: str  # of the file, and of how coordinates lie on it; empty if the file is missing
    given: str  # whatever else the result depends on, such as the item's marks

    @classmethod
    def of(cls, study: Study, item: str, given: bytes = b"") -> "ImageBasis":
        record, content, box = study.items[item], "", _box(study, item)
        if record.image and study.folder and (file := _fingerprint(study.folder / record.image)):
            content = _digest(
                ascii((file, record.width, record.height, record.y_up)).encode() + box
            )
        return cls(_digest(ascii(record.image).encode() + box), content, _digest(given))

    @classmethod
    def read(cls, text: str) -> "ImageBasis":
        link, content, given, *_ = [*text.split(":"), "", ""]
        return cls(link, content, given)

    def __str__(self) -> str:
        return ":".join(self)

    def has_image_of(self, earlier: "ImageBasis") -> bool:
        """A file that was moved and relinked is the same, and so is one that is out of reach."""
        return self.content == earlier.content if self.content else self.link == earlier.link

    def is_as(self, earlier: "ImageBasis") -> bool:
        return self.given == earlier.given and self.has_image_of(earlier)


def same_image(one: Study, other: Study, item: str) -> bool:
    """Whether an item names the same image in both, with the same coordinates and box on it."""
    if _box(one, item) != _box(other, item):
        return False
    records = (study.items.get(item) for study in (one, other))
    return len({each and (each.image, each.width, each.height, each.y_up) for each in records}) == 1


def _box(study: Study, item: str) -> bytes:
    region = study.regions.get(item)
    return struct.pack("<4d", *region.corners) if region else b""


def _fingerprint(path: Path) -> str:
    try:
        status = path.stat()
        return _sampled(path, status.st_size, status.st_mtime_ns)
    except OSError:
        return ""


@lru_cache(maxsize=200_000)
def _sampled(path: Path, size: int, _modified: int) -> str:
    samples = [str(size).encode()]
    with path.open("rb", buffering=0) as file:
        for sample in range(_SAMPLES):
            file.seek(size * sample // _SAMPLES)
            samples.append(file.read(_SAMPLE_BYTES))
    return _digest(b"".join(samples))


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=6).hexdigest()
