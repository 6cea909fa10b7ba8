"""Small studies of boxes, built in memory."""

import numpy as np
from msgspec.structs import replace

from gcm_studio.model.records import Box, BoxClass, Finished, Item, new_id
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study

A, B = (0, 0, 10, 10), (50, 50, 60, 60)


def box(corners, who="ann", item="a", label="cat", **fields):
    return Box(item, who, new_id(), label, *map(float, corners), **fields)


def study_of(*records, items=("a",), classes=("cat", "dog"), runs=()):
    """Ids equal names. Boxes keep the order given, and their annotators have finished."""
    records = [replace(r, order=n) if isinstance(r, Box) else r for n, r in enumerate(records)]
    return Study.of(
        [
            *(Item(name, name, order) for order, name in enumerate(items)),
            *(BoxClass(name, name, order) for order, name in enumerate(classes)),
            *(Finished(r.item, r.annotator) for r in records if isinstance(r, Box)),
            *records,
        ],
        runs,
    )


def run_of(*rows, name="model", scored=True):
    """Each row is corners, a score and optionally an item and a class."""
    rows = [(*row, *("a", "cat")[len(row) - 2 :]) for row in rows]
    items, item_index = np.unique([row[2] for row in rows], return_inverse=True)
    labels, label_index = np.unique([row[3] for row in rows], return_inverse=True)
    return Detections(
        name=name,
        items=tuple(items.tolist()),
        labels=tuple(labels.tolist()),
        item_index=item_index,
        label_index=label_index,
        corners=np.array([row[0] for row in rows], dtype=float).reshape(-1, 4),
        scores=np.array([row[1] for row in rows], dtype=float),
        scored=scored,
    )


def applied(study, change):
    updates = dict.fromkeys(record.key for record in change.delete)
    return study.with_records(updates | {record.key: record for record in change.put})
