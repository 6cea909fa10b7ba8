"""Pre-labels: a run's detections as proposals to an annotator, and accepting or rejecting them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import as_array, iou
from gcm_studio.metrics.boxes.consensus import TrueBox, corners_of
from gcm_studio.model.change import Change
from gcm_studio.model.name_matching import match_items
from gcm_studio.model.records import Box, Finished, PreLabel, Record
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Catalogue, Study
from gcm_studio.project.boxes.box_changes import BoxState, own_boxes
from gcm_studio.project.detections.class_mapping import class_numbers_of
from gcm_studio.project.detections.map_summary import run_named
from gcm_studio.project.imported_marks.mark_sets import MarkSet
from gcm_studio.storage.names import digest
from gcm_studio.text import counted

DEFAULT_CONFIDENCE = 0.5
# The IoU from which a detection duplicates a box. Objects of two classes may well overlap.
_SAME_CLASS_IOU, _OTHER_CLASS_IOU = 0.5, 0.8
_NO_ROWS = np.empty(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class _RunIndex:
    rows: dict[str, Ints]  # by item id, the highest score first
    labels: Ints  # (n) into the study's classes, or -1


@dataclass(frozen=True)
class PreLabelSource:
    """A run's detections from a confidence up, or all of them if it has no scores."""

    run: Detections
    confidence: float

    def rows(self, study: Study, item: str) -> Ints:
        """Those on one image that have one of the project's classes, the highest score first."""
        index = _index(study.catalogue, self.run)
        rows = index.rows.get(item, _NO_ROWS)
        return rows[self._confident(rows) & (index.labels[rows] >= 0)]

    def labels(self, study: Study, rows: Ints) -> list[str]:
        classes = list(study.classes)
        return [classes[n] for n in _index(study.catalogue, self.run).labels[rows].tolist()]

    def unmapped(self, study: Study) -> int:
        """How many it leaves out for a class that the project lacks, unless the user chose so."""
        run, decided = self.run, study.catalogue.class_mappings.get(self.run.id, {})
        is_open = np.array([name not in decided for name in run.labels], dtype=np.bool_)
        index = _index(study.catalogue, run)
        rows = np.concatenate([_NO_ROWS, *index.rows.values()])
        lacking = (index.labels[rows] < 0) & is_open[run.label_index[rows]]
        return int(self._confident(rows[lacking]).sum())

    def _confident(self, rows: Ints) -> Bools:
        return np.asarray(
            self.run.scores[rows] >= (self.confidence if self.run.scored else -np.inf)
        )


def suggested_confidence(run: Detections) -> float:
    return run.confidence if run.confidence >= 0 else DEFAULT_CONFIDENCE


def source_named(study: Study, name: str | None, confidence: float | None) -> PreLabelSource | None:
    """From a command's arguments. Raises StudioError if they could give no pre-label."""
    if name is None:
        if confidence is not None:
            raise StudioError("A confidence needs a run to take the pre-labels from.")
        return None
    run = run_named(study, name)
    confidence = suggested_confidence(run) if confidence is None else confidence
    if not math.isfinite(confidence):
        raise StudioError("The confidence must be a number.")
    if run.scored and run.scores.size and confidence > (highest := run.scores.max()):
        raise StudioError(f"No score of {name} reaches {confidence:g}. Its highest is {highest:g}.")
    return PreLabelSource(run, confidence)


def stored_edits(study: Study, item: str, own: MarkSet) -> list[PreLabel]:
    return [one for one in study.data(item).pre_labels if (one.annotator, one.repeat) == own]


def pending(
    study: Study,
    item: str,
    own: MarkSet,
    there: Sequence[Box | TrueBox],
    source: PreLabelSource | None,
) -> list[PreLabel]:
    """The proposals that wait for an annotator, beside the boxes that are `there` already.

    What they have edited or added stays, whatever the source is now. What they have edited or
    rejected is not proposed again, even by another run.
    """
    taken = {box.id for box in there}
    edits = stored_edits(study, item, own)
    kept = [one for one in edits if not one.rejected and one.id not in taken]
    if source is None or not (fresh := _detected(study, item, own, source)):
        return kept
    taken.update(one.id for one in edits)
    settled = [(state.label, state.corners) for state in map(BoxState.of, there)]
    for one in edits:
        if one.run != source.run.id:  # the same run's are known by id, and spare their neighbours
            settled += [] if one.rejected else [(one.label, one.corners)]
            if len(one.detected_corners) == 4:
                left, top, right, bottom = one.detected_corners
                settled.append((one.detected_label, (left, top, right, bottom)))
    repeated = _duplicates(
        fresh, [label for label, _ in settled], as_array([corners for _, corners in settled])
    )
    new = [one for one, is_repeated in zip(fresh, repeated, strict=True) if not is_repeated]
    every = [*(one for one in new if one.id not in taken), *kept]
    return sorted(every, key=lambda one: (one.score is None, -(one.score or 0), one.id))


def accept(
    study: Study, item: str, own: MarkSet, into: MarkSet, proposals: Sequence[PreLabel]
) -> Change:
    """Make proposals into boxes of the set `into`. If that is their own, it is then finished."""
    first = max((box.order for box in own_boxes(study, item, *into)), default=-1) + 1
    put: list[Record] = [
        Box(
            item,
            into.annotator,
            one.id,
            one.label,
            *one.corners,
            one.difficult,
            one.crowd,
            order=order,
            repeat=into.repeat,
            origin="proposal" if one.corners == one.detected_corners else "clicked",
            proposed_by=one.run,
            attributes=one.attributes,
        )
        for order, one in enumerate(proposals, start=first)
    ]
    if into == own:
        put.append(Finished(item, *own))
    edits = tuple(one for one in proposals if one.key in study.data(item).records)
    return Change(f"accept {counted(len(proposals), 'proposal')}", tuple(put), edits, item)


def reject(item: str, proposals: Sequence[PreLabel]) -> Change:
    put = tuple(replace(one, rejected=True) for one in proposals if one.run)
    added = tuple(one for one in proposals if not one.run)
    return Change(f"delete {counted(len(proposals), 'proposal')}", put, added, item)


def delete_accepted(box: Box, own: MarkSet) -> Change:
    """Delete a box that was a proposal, so that it is not proposed again."""
    corners = corners_of(box)
    rejected = PreLabel(
        box.item,
        own.annotator,
        box.id,
        box.label,
        *corners,
        repeat=own.repeat,
        run=box.proposed_by,
        detected_label=box.label,
        detected_corners=corners,
        rejected=True,
    )
    return Change("delete box", (rejected,), (box,), box.item)


def _detected(study: Study, item: str, own: MarkSet, source: PreLabelSource) -> list[PreLabel]:
    """An id stands for one detection and one annotator, and is the same in a pack."""
    run, rows = source.run, source.rows(study, item)
    if not len(rows):
        return []
    corners = run.corners[rows]
    width, height = study.items[item].width, study.items[item].height
    inside = corners.clip(0, [width, height] * 2) if width and height else corners
    prefix = ascii((run.id, item, *own)).encode()
    found: dict[str, PreLabel] = {}
    columns = (corners, inside.tolist(), source.labels(study, rows), run.scores[rows].tolist())
    for given, (left, top, right, bottom), label, score in zip(*columns, strict=True):
        id_ = digest(prefix + np.append(given, score).astype("<f8").tobytes(), 16)
        if left < right and top < bottom and id_ not in found:
            found[id_] = PreLabel(
                item,
                own.annotator,
                id_,
                label,
                left,
                top,
                right,
                bottom,
                repeat=own.repeat,
                run=run.id,
                score=score if run.scored else None,
                detected_label=label,
                detected_corners=(left, top, right, bottom),
            )
    return list(found.values())


def _duplicates(proposals: Sequence[PreLabel], labels: list[str], corners: Floats) -> Bools:
    overlaps = iou(as_array([one.corners for one in proposals])[:, None], corners[None])
    same = np.array([one.label for one in proposals])[:, None] == np.array(labels, dtype=str)
    return np.asarray((overlaps >= np.where(same, _SAME_CLASS_IOU, _OTHER_CLASS_IOU)).any(axis=1))


@lru_cache(maxsize=2)
def _index(catalogue: Catalogue, run: Detections) -> _RunIndex:
    items = list(catalogue.items.values())
    image = match_items(run.items, items)[run.item_index]
    order = np.lexsort((-run.scores, image))
    starts = np.searchsorted(image[order], np.arange(len(items) + 1)).tolist()
    rows = {item.id: order[starts[n] : starts[n + 1]] for n, item in enumerate(items)}
    return _RunIndex(rows, class_numbers_of(Study(catalogue), run)[run.label_index])
