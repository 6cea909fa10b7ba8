"""The records of one specimen in a box on an image."""

import hashlib

from msgspec.structs import replace

from gcm_studio.geometry.boxes import Corners
from gcm_studio.model.records import Item, Record, Region


def specimen_id(image: str, box: str) -> str:
    """The same for everyone, so that two users who make a box a specimen make only one."""
    return hashlib.sha256(f"{image}/{box}".encode()).hexdigest()[:16]


def specimen_records(
    image: Item,
    name: str,
    corners: Corners,
    *,
    number: int,
    id: str = "",
    box: str = "",
    label: str = "",
    area: float | None = None,
    crowd: bool = False,
) -> list[Record]:
    """The specimen's item and then its region. `number` counts from 1 on each image."""
    id = id or specimen_id(image.id, box or name)
    return [
        replace(image, id=id, name=name, number=number, source_id=""),
        Region(id, image.id, *corners, box=box, label=label, area=area, crowd=crowd),
    ]
