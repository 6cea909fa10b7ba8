"""The pre-labels that a pack carries: putting them in, and reading them as a run."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from gcm_studio.model.records import PackedRun
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Catalogue, Study
from gcm_studio.project.boxes.pre_labels import PreLabelSource


def pack_run(study: Study, source: PreLabelSource, items: Iterable[str]) -> PackedRun:
    """What the source proposes on these items, with the project's classes."""
    run, rows_of = source.run, {item: source.rows(study, item) for item in items}
    rows = np.concatenate([np.empty(0, dtype=np.int64), *rows_of.values()])
    return PackedRun(
        run.id,
        run.name,
        float(source.confidence),
        run.scored,
        items=tuple(item for item, own in rows_of.items() for _ in own),
        labels=tuple(source.labels(study, rows)),
        corners=tuple(run.corners[rows].ravel().tolist()),
        scores=tuple(run.scores[rows].tolist()),
    )


def is_whole(packed: PackedRun) -> bool:
    return len(packed.items) == len(packed.labels) == len(packed.scores) == len(packed.corners) / 4


@lru_cache(maxsize=1)
def packed_source(catalogue: Catalogue) -> PreLabelSource | None:
    """The pre-labels of an opened pack. Their run has the id of the project lead's."""
    packed = next(filter(is_whole, reversed(catalogue.all(PackedRun))), None)
    if packed is None:
        return None
    items, item_index = np.unique(np.array(packed.items, dtype=str), return_inverse=True)
    labels, label_index = np.unique(np.array(packed.labels, dtype=str), return_inverse=True)
    run = Detections(
        id=packed.run,
        name=packed.name,
        items=tuple(items.tolist()),
        labels=tuple(labels.tolist()),
        item_index=item_index,
        label_index=label_index,
        corners=np.array(packed.corners, dtype=np.float64).reshape(-1, 4),
        scores=np.array(packed.scores, dtype=np.float64),
        scored=packed.scored,
    )
    return PreLabelSource(run, packed.confidence)
