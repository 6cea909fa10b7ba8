"""The disagreements among one image's boxes, and the corrections that settle them."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.boxes.consensus import TrueBox, corners_of
from gcm_studio.metrics.boxes.faults import duplicates, has_no_area
from gcm_studio.model.change import Change
from gcm_studio.model.records import Box
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import new_correction
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.review.outliers.outlier import Kind, Outlier
from gcm_studio.text import counted

_LEAST_IOU = 0.5  # below which a detector's box would be no match either


def class_name(study: Study, label: str) -> str:
    return study.classes[label].name if label in study.classes else "unknown class"


def box_outliers(study: Study, item: str) -> list[Outlier]:
    data = study.data(item)
    if not data.boxes:
        return []
    truth, drawn = box_truth(study, item), {box.id: box for box in data.boxes}
    corrected = {
        box
        for correction in data.box_corrections
        for box in (*correction.kept, *correction.set_aside)
    }

    def outlier(kind: Kind, severity: float, true: TrueBox, boxes: list[Box], why: str) -> Outlier:
        who = ", ".join(sorted(box.annotator for box in boxes))
        ids, what = tuple(box.id for box in boxes), class_name(study, true.label)
        return Outlier(kind, severity, item, who, what, why, boxes=ids, true_box=true.id)

    found, count = [], len(truth.annotators)
    for true in truth.disputed:
        members = [drawn[member] for member in true.members]
        why = f"Drawn by {true.n} of {count}"
        found.append(outlier("disputed", 2 + true.n / count, true, members, why))
    for true in truth.boxes:
        if true.correction or true.n < 2:
            continue
        members = [drawn[member] for member in true.members]
        if others := [
            box for box in members if box.label != true.label and box.id not in corrected
        ]:
            names = ", ".join(sorted({class_name(study, box.label) for box in others}))
            why = f"{len(others)} of {true.n} chose {names}"
            found.append(outlier("class", 1.5 + len(others) / true.n / 2, true, others, why))
        corners = np.array([corners_of(box) for box in members])
        overlaps = iou(corners, corners[::-1] if true.n == 2 else np.array([true.corners]))
        for box, overlap in zip(members, overlaps.tolist(), strict=True):
            if overlap < _LEAST_IOU and box.id not in corrected:
                shown = min(overlap, _LEAST_IOU - 0.01)  # never rounded up to the limit
                why = f"IoU {shown:.2f} with the {'other box' if true.n == 2 else 'consensus'}"
                found.append(outlier("far", 1 + _LEAST_IOU - overlap, true, [box], why))
    true_of = {
        member: true for true in truth.boxes if not true.correction for member in true.members
    }
    unsettled = [box for box in data.boxes if box.id in true_of and box.id not in corrected]
    for box in filter(has_no_area, unsettled):
        why = "No detection can match it"
        found.append(outlier("no area", 1.9, true_of[box.id], [box], why))
    for box in duplicates(unsettled):
        why = "Another has the same class and corners"
        found.append(outlier("duplicate", 1.9, true_of[box.id], [box], why))
    return [*found, *_unfinished(study, item, corrected)]


def _unfinished(study: Study, item: str, corrected: set[str]) -> Iterator[Outlier]:
    data = study.data(item)
    done = {one.annotator for one in data.finished if one.repeat == 1} | study.catalogue.left_out
    done |= {box.annotator for box in data.boxes if box.origin == "imported"}
    waiting: dict[str, list[str]] = {}
    for box in data.boxes:
        if box.repeat == 1 and box.annotator not in done and box.id not in corrected:
            waiting.setdefault(box.annotator, []).append(box.id)
    for who, boxes in waiting.items():
        what, why = counted(len(boxes), "box"), "The image was begun, and not finished"
        yield Outlier("incomplete", 0.5, item, who, what, why, boxes=tuple(boxes))


def correct_boxes(
    study: Study, item: str, boxes: tuple[str, ...], reviewer: str, *, keep: bool
) -> Change:
    """Leave drawn boxes as they are, or set them aside. The rest of their group stands."""
    aside, kept = ((), boxes) if keep else (boxes, ())
    correction = replace(new_correction(study, item, reviewer, aside), kept=kept)
    label = f"{'keep' if keep else 'exclude'} {counted(len(boxes), 'box')}"
    return Change(label, put=(correction,), item=item)
