"""A model's predicted landmarks as proposals, and specimens for the instances that have none."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import Corners, as_array, between, iou
from gcm_studio.model.change import Change
from gcm_studio.model.item_image import grown
from gcm_studio.model.records import Record, Region
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.model.study import Study
from gcm_studio.project.proposals.proposals import ItemProposals, Proposal
from gcm_studio.project.specimens.from_boxes import reading_order
from gcm_studio.project.specimens.making import specimen_id, specimen_records
from gcm_studio.text import counted

_ROUND_POINTS = 0.1  # of their longer extent: the margin of an instance that came with no box
_LEAST_MARGIN = 8.0  # pixels
_SAME_BOX = 0.5  # IoU
_MOST_POINTS, _NEAR_BOX = 0.75, 0.1  # or this share of the points lies so near the box


@dataclass(frozen=True)
class LooseInstance:
    """A predicted instance that belongs to no specimen."""

    corners: Corners
    label: str
    score: float | None  # its own, or else the mean of its confidences


@dataclass
class PredictedProposals:
    proposals: dict[str, ItemProposals] = field(default_factory=dict)  # by item
    loose: dict[str, list[LooseInstance]] = field(default_factory=dict)  # by the image's item
    remarks: list[str] = field(default_factory=list)


def as_proposals(study: Study, run: LandmarkPredictions) -> PredictedProposals:
    """Each row on its specimen, exactly as predicted. The uncertainty is 1 less the confidence.

    An instance belongs to the box that it lies in, since its specimen may have no marks to match.
    """
    points, confidences = run.points, _confidences(run)
    rows_on: defaultdict[str, list[int]] = defaultdict(list)
    for row, number in enumerate(run.item_index.tolist()):
        rows_on[run.items[number]].append(row)
    regions: defaultdict[str, list[Region]] = defaultdict(list)
    for region in study.regions.values():  # removed ones too, lest they be offered again
        if region.item in study.items or region.item in study.catalogue.removed_items:
            regions[region.image].append(region)
    has_instances = any(len(rows) > 1 for rows in rows_on.values())
    made, passed_over = PredictedProposals(), 0
    for item in (item for item in rows_on if item in study.items):
        rows, data = rows_on[item], study.data(item)
        is_specimen = data.region or data.marks or data.curves or not has_instances
        if is_specimen and item not in regions:
            chosen = {item: rows[int(run.scores[rows].argmax()) if run.scores.size else 0]}
            passed_over += len(rows) - 1
        else:
            rows = [row for row in rows if run.found[row].any()]
            boxes = [_box(run, row, points[row]) for row in rows]
            taken = _matched(boxes, points[rows], regions[item])
            chosen = {id: rows[k] for k, id in taken.items() if id in study.items}
            loose = [
                LooseInstance(boxes[k], run.labels[row] if run.labels else "", _score(run, row))
                for k, row in enumerate(rows)
                if k not in taken
            ]
            made.loose |= {item: loose} if loose else {}
        for specimen, row in chosen.items():
            made.proposals[specimen] = _of_row(study, run, points[row], confidences[row])
    if (confidences < 0).all():
        made.remarks.append("The run gives no confidences, so every point counts as uncertain.")
    if unknown := len(set(run.landmarks) - study.landmarks.keys()):
        made.remarks.append(f"Not shown, as not in the protocol: {counted(unknown, 'landmark')}.")
    if passed_over:
        more = counted(passed_over, "further instance")
        made.remarks.append(f"Not shown: {more} on images that are one specimen each.")
    return made


def make_specimens(study: Study, loose: dict[str, list[LooseInstance]]) -> Change:
    """One for each instance, numbered in reading order after the image's present specimens."""
    names = {item.name for item in study.items.values()}
    records: list[Record] = []
    for image, own in ((study.items[id], own) for id, own in loose.items() if id in study.items):
        present = (study.items[id].number for id in study.specimens_on.get(image.id, ()))
        numbered = ((n, f"{image.name} #{n}") for n in count(max(present, default=0) + 1))
        free = (
            (number, name)
            for number, name in numbered
            if name not in names and specimen_id(image.id, name) not in study.regions
        )
        order = reading_order([one.corners for one in own], y_up=image.y_up)
        for one, (number, name) in zip((own[k] for k in order), free, strict=False):
            label = one.label if one.label in study.classes else ""
            records += specimen_records(image, name, one.corners, number=number, label=label)
    return Change("make specimens from predictions", tuple(records))


def _confidences(run: LandmarkPredictions) -> Floats:
    """(n, k): each point's own, or else its instance's score, or else -1."""
    scores = np.nan_to_num(run.scores, nan=-1.0)[:, None] if run.scores.size else -1.0
    own = run.confidences if run.confidences.size else np.full(run.found.shape, -1.0)
    return np.where(own >= 0, own, scores)


def _score(run: LandmarkPredictions, row: int) -> float | None:
    if run.scores.size:
        return float(run.scores[row])
    given = run.confidences[row] if run.confidences.size else np.empty(0)
    return float(given[given >= 0].mean()) if (given >= 0).any() else None


def _of_row(
    study: Study, run: LandmarkPredictions, points: Floats, confidences: Floats
) -> ItemProposals:
    values = dict(zip(run.landmarks, np.column_stack([points, confidences]).tolist(), strict=True))
    landmarks, missing = {}, []
    for id in (id for id in study.landmarks if id in values):
        x, y, confidence = values[id]
        if np.isnan(x):
            missing.append(id)
        else:
            uncertainty = min(max(1 - confidence, 0.0), 1.0)
            landmarks[id] = Proposal(x, y, None, uncertainty, 0.0, confidence)
    return ItemProposals(landmarks, missing=tuple(missing))


def _box(run: LandmarkPredictions, row: int, points: Floats) -> Corners:
    if run.corners.size and (run.corners[row, 2:] > run.corners[row, :2]).all():
        return between(*run.corners[row].tolist())
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    margin = max(_ROUND_POINTS * (high - low).max(), _LEAST_MARGIN)
    return between(*(low - margin).tolist(), *(high + margin).tolist())


def _matched(boxes: Sequence[Corners], points: Floats, regions: Sequence[Region]) -> dict[int, str]:
    """The specimen of each instance that has one, taken by falling IoU."""
    overlaps = iou(as_array(boxes)[:, None], as_array(one.corners for one in regions)[None])
    near = as_array(grown(one.corners, _NEAR_BOX) for one in regions)[:, None]
    inside = ((points[:, None] >= near[..., :2]) & (points[:, None] <= near[..., 2:])).all(axis=3)
    shares = inside.sum(axis=2) / (~np.isnan(points[..., 0])).sum(axis=1, keepdims=True)
    overlaps[(overlaps < _SAME_BOX) & (shares < _MOST_POINTS)] = 0
    taken = {}
    while overlaps.any():
        row, column = divmod(int(overlaps.argmax()), len(regions))
        taken[row] = regions[column].item
        overlaps[row] = overlaps[:, column] = 0
    return taken
