"""Reading a list of COCO results."""

from functools import partial

import numpy as np
from msgspec import Raw

from gcm_studio.formats.boxes.box_rules import (
    usable_detections,
)
from gcm_studio.formats.boxes.coco.entries import CocoResult, box_error, corners_in, scores_in
from gcm_studio.formats.boxes.coco.keypoints import read_poses
from gcm_studio.formats.boxes.coco.numbering import id_text
from gcm_studio.formats.boxes.extras.notation import (
    BOX_KEYS,
    members,
    names_among,
)
from gcm_studio.formats.contents import (
    BoxTable,
    ClassEntry,
    Contents,
    ItemEntry,
    coded,
)
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.source import Source
from gcm_studio.tasks import cancellable
from gcm_studio.text import listed

_OF_POSES = ("keypoints", "center", "scale")  # the last two are the crop that the model saw


def read_results(source: Source, results: list[CocoResult]) -> Contents:
    image_ids, image_index = coded(result.image_id for result in results)
    class_ids, class_index = coded(result.category_id for result in results)
    files = {result.image_id: result.file_name for result in results}
    labels = {result.category_id: result.category_name for result in results}
    warnings: list[str] = []
    table = BoxTable(
        images=[ItemEntry(files[id], source_id=id_text(id)) for id in image_ids],
        classes=[ClassEntry(labels[id], source_id=id_text(id)) for id in class_ids],
        image_index=image_index,
        class_index=class_index,
        corners=corners_in(source, results),
        scores=scores_in(source, results),
        joins_by_id=True,
        poses=read_poses(source, results, (), warnings),
    )
    corners = table.corners
    if table.poses:
        corners = np.where(np.isnan(corners), (0, 0, 1, 1), corners)  # keypoints need no bbox
    elif warnings and np.isnan(corners).all():
        raise source.error("its results have no bbox, and keypoints that cannot be read")
    usable, skipped = usable_detections(corners, partial(box_error, source, results))
    warnings += skipped
    known = ("score", "file_name", "category_name", "id", *(_OF_POSES if table.poses else ()))
    # Each key has a colon, so most files need no second reading to show that they have no more.
    if source.text.count(":") > len(results) * (3 if table.scores is None else 4):
        entries = map(members, cancellable(decode_json(source, list[Raw], "COCO results")))
        unread = dict.fromkeys(name for entry in entries for name in names_among(entry, BOX_KEYS))
        if names := [name for name in unread if name not in known]:
            held = "keypoints and boxes" if table.poses else "boxes"
            warnings.append(
                f"{source.path.name}: a run holds {held} alone. Not read: {listed(names)}."
            )
    table = table if usable.all() else table.with_rows(np.flatnonzero(usable))
    return Contents(path=source.path, detections=table, warnings=warnings)
