"""Turns boxes that are fractions of an image into pixels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.boxes.label_studio_regions import upright
from gcm_studio.formats.boxes.yolo_shapes import extras_in_pixels
from gcm_studio.formats.contents import BoxTable, Contents
from gcm_studio.model.records import Item
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.text import as_text, counted, listed

_DECIMALS = 9  # of a pixel: so that a box written as fractions comes back where it was


def sized_in(files: Sequence[Contents]) -> NameIndex[Item]:
    """The images that are being imported, and are not items yet."""
    return NameIndex(
        Item(str(order), as_text(entry.name), order, width=entry.width, height=entry.height)
        for order, entry in enumerate(entry for file in files for entry in file.items)
    )


def in_pixels(draft: Draft, table: BoxTable, path: Path, sized: NameIndex[Item]) -> BoxTable:
    """The table in pixels. Sizes come from the project, the import, the file, or an option."""
    if not table.in_fractions:
        return table
    names = [image.name for image in table.images]
    sizes = dict.fromkeys(names, draft.options.size)
    sizes |= {e.name: (e.width, e.height) for e in table.images if e.width and e.height}
    for items in (sized, draft.items):
        for name, item in items.match(names).items():
            if item.width and item.height:
                sizes[name] = (item.width, item.height)
    sides = np.array([sizes[name] or (np.nan, np.nan) for name in names], np.float64).reshape(-1, 2)
    kept = ~np.isnan(sides[table.image_index, 0])
    lost = [names[place] for place in np.unique(table.image_index[~kept]).tolist()]
    if lost and not kept.any():
        raise InputError(
            "its boxes are fractions of the image, and no image size is known for "
            f"{listed(lost, 3)}; import the images or the truth with it, or add --size WxH",
            file=path,
        )
    if lost:
        draft.warnings.append(
            f"{path.absolute().name}: skipped {counted(int((~kept).sum()), 'box')} on "
            f"{counted(len(lost), 'image')} with no known size: {listed(lost)}."
        )
    corners = table.corners * np.tile(sides, 2)[table.image_index]
    if table.rotations is not None:
        for row in np.flatnonzero(table.rotations[:, 2] * kept):
            x, y = table.rotations[row, :2] * sides[table.image_index[row]]
            degrees, is_ellipse = table.rotations[row, 2:]
            corners[row] = upright(tuple(corners[row]), degrees, (x, y), is_ellipse=is_ellipse > 0)
    corners = corners.round(_DECIMALS) + 0.0
    if table.extras:
        rows = zip(table.extras, sides[table.image_index].tolist(), strict=True)
        extras = [tuple(extras_in_pixels(each, size) for each in own) for own, size in rows]
        table = replace(table, extras=extras)
    if table.poses:
        points = table.poses.points.copy()
        points[..., :2] = (points[..., :2] * sides[table.image_index, None]).round(_DECIMALS)
        table = replace(table, poses=replace(table.poses, points=points))
    scaled = replace(table, corners=corners, in_fractions=False, rotations=None)
    return scaled.without_images(set(lost)) if lost else scaled
