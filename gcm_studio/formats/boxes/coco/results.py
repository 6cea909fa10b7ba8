"""Reading a list of COCO results."""

from functools import partial

import numpy as np
from msgspec import Raw

from gcm_studio.formats.boxes.box_rules import (
    usable_detections,
)
from gcm_studio.formats.boxes.coco.entries import CocoResult, box_error, corners_in, scores_in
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


def read_results(source: Source, results: list[CocoResult]) -> Contents:
    image_ids, image_index = coded(result.image_id for result in results)
    class_ids, class_index = coded(result.category_id for result in results)
    files = {result.image_id: result.file_name for result in results}
    labels = {result.category_id: result.category_name for result in results}
    table = BoxTable(
        images=[ItemEntry(files[id], source_id=id_text(id)) for id in image_ids],
        classes=[ClassEntry(labels[id], source_id=id_text(id)) for id in class_ids],
        image_index=image_index,
        class_index=class_index,
        corners=corners_in(source, results),
        scores=scores_in(source, results),
        joins_by_id=True,
    )
    usable, warnings = usable_detections(table.corners, partial(box_error, source, results))
    # Each key has a colon, so most files need no second reading to show that they have no more.
    if source.text.count(":") > len(results) * (3 if table.scores is None else 4):
        entries = map(members, cancellable(decode_json(source, list[Raw], "COCO results")))
        unread = dict.fromkeys(name for entry in entries for name in names_among(entry, BOX_KEYS))
        if names := [
            name for name in unread if name not in ("score", "file_name", "category_name", "id")
        ]:
            warnings.append(
                f"{source.path.name}: a run holds boxes alone. Not read: {listed(names)}."
            )
    table = table if usable.all() else table.with_rows(np.flatnonzero(usable))
    return Contents(path=source.path, detections=table, warnings=warnings)
