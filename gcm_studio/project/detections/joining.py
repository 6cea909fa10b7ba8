"""Joins a run of detections to the images and classes that a study has now."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.formats.images.names import path_parts
from gcm_studio.geometry.arrays import Ints
from gcm_studio.metrics.detections.ap_metrics import COCO_CAPS
from gcm_studio.metrics.detections.ranking import Ranking
from gcm_studio.model.records import BoxClass, Item
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study


@dataclass(frozen=True, eq=False)
class JoinedRun:
    run: Detections
    ranking: Ranking
    items: tuple[str, ...]  # the id of each image number
    image_numbers: Mapping[str, int]
    class_numbers: Mapping[str, int]
    unmatched_images: Mapping[str, int]  # names in the run, with their counts of detections
    unmatched_classes: Mapping[str, int]
    per_image: Ints  # (images) how many detections each has
    past_coco_cap: Ints  # (images) how many of those COCO drops


def join_run(study: Study, run: Detections) -> JoinedRun:
    """Names that were unknown when the run was imported are tried again here."""
    items = sorted(study.items.values(), key=_tie_order)
    classes = list(study.classes.values())
    image = _numbers(run.items, items, _stem)[run.item_index]
    label = _numbers(run.labels, classes, str.casefold)[run.label_index]
    known = (image >= 0) & (label >= 0)
    rows = slice(None) if known.all() else known  # a slice makes no copy
    ranking = Ranking.of(
        image[rows], label[rows], run.corners[rows], run.scores[rows], len(classes)
    )
    capped = ranking.image[ranking.depth >= COCO_CAPS[-1]]
    return JoinedRun(
        run,
        ranking,
        items=tuple(item.id for item in items),
        image_numbers={item.id: number for number, item in enumerate(items)},
        class_numbers={label.id: number for number, label in enumerate(classes)},
        unmatched_images=Counter(run.items[i] for i in run.item_index[image < 0].tolist()),
        unmatched_classes=Counter(run.labels[i] for i in run.label_index[label < 0].tolist()),
        per_image=np.bincount(ranking.image, minlength=len(items)),
        past_coco_cap=np.bincount(capped, minlength=len(items)),
    )


def _tie_order(item: Item) -> tuple[float, str, str]:
    """Equal scores go by rising COCO id, otherwise by name."""
    return (int(item.source_id) if item.source_id.isdecimal() else np.inf, item.name, item.id)


def _stem(name: str) -> str:
    return path_parts(name)[-1].casefold()


def _numbers(
    names: Sequence[str], records: Sequence[Item | BoxClass], loosen: Callable[[str], str]
) -> Ints:
    """The record that each name means, or -1 if none or several fit it equally well."""
    by_id = {record.id: number for number, record in enumerate(records)}
    if all(name in by_id for name in names):
        return np.array([by_id[name] for name in names], dtype=np.int64)
    fits: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, record in enumerate(records):
        fits["id", record.id].append(number)
        fits["name", record.name].append(number)
        fits["loose", loosen(record.name)].append(number)
        if record.source_id:
            fits["source", record.source_id].append(number)

    def number_of(name: str) -> int:
        found = (
            fits.get(("id", name))
            or fits.get(("name", name))
            or fits.get(("loose", loosen(name)))
            or fits.get(("source", name), [])
        )
        return found[0] if len(found) == 1 else -1

    return np.array([number_of(name) for name in names], dtype=np.int64)
