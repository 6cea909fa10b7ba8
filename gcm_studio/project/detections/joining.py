"""Joins a run of detections to the images and classes that a study has now."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Ints
from gcm_studio.metrics.detections.ap_metrics import COCO_CAPS
from gcm_studio.metrics.detections.ranking import Ranking
from gcm_studio.model.name_matching import match_items
from gcm_studio.model.records import Item
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.detections.class_mapping import class_numbers_of


@dataclass(frozen=True, eq=False)
class JoinedRun:
    run: Detections
    ranking: Ranking
    items: tuple[str, ...]  # the id of each image number
    image_numbers: Mapping[str, int]
    class_numbers: Mapping[str, int]
    unmatched_images: Mapping[str, int]  # names in the run, with their counts of detections
    unmatched_classes: Mapping[str, int]
    left_out_classes: Mapping[str, int]  # as the run's class mapping says
    per_image: Ints  # (images) how many detections each has
    past_coco_cap: Ints  # (images) how many of those COCO drops


def join_run(study: Study, run: Detections) -> JoinedRun:
    """Names that were unknown when the run was imported are tried again here."""
    items = sorted(study.items.values(), key=_tie_order)
    classes = list(study.classes.values())
    image = match_items(run.items, items)[run.item_index]
    label = class_numbers_of(study, run)[run.label_index]
    known = (image >= 0) & (label >= 0)
    rows = slice(None) if known.all() else known  # a slice makes no copy
    ranking = Ranking.of(
        image[rows], label[rows], run.corners[rows], run.scores[rows], len(classes)
    )
    capped = ranking.image[ranking.depth >= COCO_CAPS[-1]]
    classless = Counter(run.labels[i] for i in run.label_index[label < 0].tolist())
    mapping = study.catalogue.class_mappings.get(run.id, {})
    left_out = {name: count for name, count in classless.items() if mapping.get(name) == ""}
    return JoinedRun(
        run,
        ranking,
        items=tuple(item.id for item in items),
        image_numbers={item.id: number for number, item in enumerate(items)},
        class_numbers={label.id: number for number, label in enumerate(classes)},
        unmatched_images=Counter(run.items[i] for i in run.item_index[image < 0].tolist()),
        unmatched_classes=classless - Counter(left_out),
        left_out_classes=left_out,
        per_image=np.bincount(ranking.image, minlength=len(items)),
        past_coco_cap=np.bincount(capped, minlength=len(items)),
    )


def _tie_order(item: Item) -> tuple[float, str, str]:
    """Equal scores go by rising COCO id, otherwise by name."""
    return (int(item.source_id) if item.source_id.isdecimal() else np.inf, item.name, item.id)
