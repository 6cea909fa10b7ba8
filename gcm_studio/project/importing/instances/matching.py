"""Which of an image's specimens the instances of a file are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.formats.contents import ItemEntry, MarkEntry
from gcm_studio.geometry.boxes import Corners, iou
from gcm_studio.model.records import Box, Region

SAME_SPECIMEN_IOU = 0.3


@dataclass(frozen=True, eq=False)
class PlacedInstance:
    """An instance, in the coordinates of its image's item."""

    entry: ItemEntry
    name: str  # that a new specimen would take
    corners: Corners
    marks: Sequence[MarkEntry]
    box: Box | None = None

    @property
    def is_named(self) -> bool:
        return bool(self.entry.instance and self.entry.instance.track)


def match_instances(
    instances: Sequence[PlacedInstance], regions: Mapping[str, Region], own_boxes: set[str]
) -> dict[PlacedInstance, str]:
    """The specimen's name for each of one annotator's instances that has one already.

    It is the specimen of the instance's box, or of its individual's name, or else the one that it
    overlaps most. `regions` go by name. Those of `own_boxes` are that annotator's other objects.
    """
    by_box = {region.box: name for name, region in regions.items() if region.box}
    found = {one: by_box[one.box.id] for one in instances if one.box and one.box.id in by_box}
    found |= {one: one.name for one in instances if one.is_named and one.name in regions}
    names = {one.name for one in instances if one.is_named} | set(found.values())
    free = [name for name, r in regions.items() if name not in names and r.box not in own_boxes]
    rest = [one for one in instances if one not in found]
    if not free or not rest:
        return found
    corners = np.array([regions[name].corners for name in free])
    overlaps = np.array([iou(corners, np.array(one.corners)) for one in rest])
    for row, one in enumerate(rest):
        if one.name in free:
            column = free.index(one.name)
            overlaps[row, column] += 1e-9  # of two alike, its namesake
            if one.corners == regions[one.name].corners:
                overlaps[row, column] = 2
    while overlaps.max() >= SAME_SPECIMEN_IOU:
        row, column = divmod(int(overlaps.argmax()), len(free))
        found[rest[row]] = free[column]
        overlaps[row, :] = overlaps[:, column] = 0
    return found
