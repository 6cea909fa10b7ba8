"""A run's mAP for each value of a field."""

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.model.study import Study
from gcm_studio.project.detections.map_summary import summarise_by
from gcm_studio.project.detections.scores import BoxScores
from gcm_studio.text import listed
from gcm_studio.ui.items.by_field import ValueRows
from gcm_studio.ui.items.subset_popup import NO_VALUE
from gcm_studio.ui.widgets.table import Column

_COUNT = "{:,d}"


def map_rows(live: BoxScores | None, study: Study, field: str) -> ValueRows:
    """The run and the metric are those of the `live` score."""
    if live is None:
        raise StudioError("There is no score yet.")
    scoring, at_iou = live.scoring, f"at IoU {live.scoring.iou:.2f}"
    iou = None if scoring.is_coco and scoring.iou == 0.5 else scoring.iou
    rows = summarise_by(study, field, live.joined.run.name, str(scoring.metric), iou)
    counts = [list(row.counts.values()) for row in rows.values()]
    true = [sum(one.true_positives for one in own) for own in counts]
    false = [sum(one.false_positives for one in own) for own in counts]
    missed = [sum(one.misses for one in own) for own in counts]
    maps = np.array([row.map for row in rows.values()], dtype=float)
    rules = f"mAP, {scoring.describe(at_iou=iou is not None)}."
    columns = [
        Column("Images", [row.images for row in rows.values()], _COUNT, "That are scored"),
        Column("mAP", maps, "{:.4f}", rules),
        Column("FP", false, _COUNT, f"False positives {at_iou}"),
        Column("Missed", missed, _COUNT, f"True boxes not found {at_iou}"),
    ]
    found = zip(rows, true, false, strict=True)
    if bare := [value or NO_VALUE for value, tp, fp in found if not tp + fp]:
        rules += f" The run has no detections on {listed(bare, 4)}."
    return ValueRows(field, list(rows), columns, maps, rules, live.coverage.conditions)
