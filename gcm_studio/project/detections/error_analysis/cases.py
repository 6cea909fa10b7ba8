"""The cases behind a count of the audit, and whether each has been settled."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gcm_studio.geometry.arrays import Bools, Ints
from gcm_studio.geometry.boxes import Corners, areas, iou
from gcm_studio.metrics.detections.error_kinds import ErrorAnalysis, Outcome
from gcm_studio.metrics.detections.thresholds import confusion_rows
from gcm_studio.model.change import Change
from gcm_studio.model.records import DismissedCase
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import BoxTruth
from gcm_studio.project.detections.error_analysis.errors import RunComparison
from gcm_studio.project.detections.scores import BoxScores

Group = Outcome | Literal["false", "unfound", "cell"]


@dataclass(frozen=True)
class Selection:
    """Names the cases behind one count. Classes and images go by number; None is any."""

    group: Group
    label: int | None = None  # as detected, for detections
    true_label: int | None = None  # the row, for a "cell" of the confusion matrix
    image: int | None = None
    confidence: float = -np.inf


@dataclass(frozen=True)
class Case:
    """A detection, a true box that was not found, or both."""

    item: str
    outcome: Outcome
    label: str
    corners: Corners
    detection: int = -1  # its index in the ranking; -1 for a missed box
    score: float | None = None
    true_label: str = ""  # of the box that a detection is about
    true_corners: Corners | None = None

    @property
    def name(self) -> str:
        """A key that is the same on every machine, at every IoU and after any correction."""
        kind = "detection" if self.detection >= 0 else "missed"
        return " ".join([kind, self.label, *map(repr, self.corners)])


@dataclass(frozen=True, eq=False)
class Cases:
    """Detections, most confident first, or else true boxes, largest first."""

    scores: BoxScores
    judged: ErrorAnalysis
    rows: Ints
    are_boxes: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def at(self, place: int) -> Case:
        judged, row = self.judged, int(self.rows[place])
        items, labels = self.scores.joined.items, list(self.scores.per_class)
        box = row if self.are_boxes else int(judged.box[row])
        true_label = labels[judged.box_label[box]] if box >= 0 else ""
        true_corners = tuple(judged.truth.corners[box].tolist()) if box >= 0 else None
        if self.are_boxes and true_corners:
            return Case(items[judged.box_image[box]], Outcome.MISSED, true_label, true_corners)
        ranking = judged.ranking
        return Case(
            items[ranking.image[row]],
            Outcome(judged.outcome[row]),
            labels[ranking.label[row]],
            tuple(ranking.corners[row].tolist()),
            detection=row,
            score=float(ranking.score[row]) if self.scores.joined.run.scored else None,
            true_label=true_label,
            true_corners=true_corners,
        )

    def without_dismissed(self, study: Study) -> "Cases":
        joined, judged = self.scores.joined, self.judged
        image = (judged.box_image if self.are_boxes else judged.ranking.image)[self.rows]
        seen = [n for n, item in enumerate(joined.items) if study.data(item).all(DismissedCase)]
        kept = np.ones(len(self), dtype=bool)
        for place in np.flatnonzero(np.isin(image, seen)).tolist():
            kept[place] = not is_dismissed(study, joined.run.id, self.at(place))
        return replace(self, rows=self.rows[kept])


def select(scores: BoxScores, judged: ErrorAnalysis, what: Selection) -> Cases:
    group, classes = what.group, judged.ranking.classes
    if group == Outcome.MISSED:
        return _boxes_as_cases(scores, judged, judged.missed, what)
    if group == "unfound":
        return _boxes_as_cases(scores, judged, judged.unfound(what.confidence), what)
    if group == "cell" and what.label == classes:
        unnamed = judged.unfound(what.confidence, found_by=[Outcome.WRONG_CLASS])
        return _boxes_as_cases(scores, judged, unnamed, replace(what, label=what.true_label))
    if group == "cell":
        chosen = confusion_rows(judged) == what.true_label
    else:
        chosen = judged.outcome != Outcome.TRUE if group == "false" else judged.outcome == group
    chosen &= judged.above(what.confidence)
    chosen &= _within(judged.ranking.label, judged.ranking.image, what)
    return Cases(scores, judged, judged.counted[chosen[judged.counted]])


def found_only(both: RunComparison, which: int, within: Selection) -> Cases:
    """The true positives of the first or second run whose boxes the other does not find."""
    audit = both.audits[which]
    true = select(audit.scores, audit.judged, replace(within, group=Outcome.TRUE))
    return replace(true, rows=true.rows[both.only[which, audit.judged.box[true.rows]]])


def _boxes_as_cases(
    scores: BoxScores, judged: ErrorAnalysis, boxes: Bools, what: Selection
) -> Cases:
    rows = np.flatnonzero(boxes & _within(judged.box_label, judged.box_image, what))
    order = np.argsort(-areas(judged.truth.corners[rows]), kind="stable")
    return Cases(scores, judged, rows[order], are_boxes=True)


def _within(label: Ints, image: Ints, what: Selection) -> Bools:
    within = np.ones(len(label), dtype=bool)
    for numbers, wanted in ((label, what.label), (image, what.image)):
        if wanted is not None:
            within &= numbers == wanted
    return within


def is_corrected(scores: BoxScores, truth: BoxTruth, case: Case) -> bool:
    """Whether a missed box has changed since, or a correction now agrees with a false detection."""
    own = [box for box in truth.boxes if box.label == case.label]
    if case.outcome == Outcome.MISSED:
        return all(box.corners != case.corners for box in own)
    before = (case.true_label, case.true_corners)
    corrected = [
        box.corners for box in own if box.correction and (box.label, box.corners) != before
    ]
    overlaps = iou(np.array(case.corners), np.reshape(corrected, (-1, 4)), pad=scores.scoring.pad)
    return case.outcome != Outcome.TRUE and bool((overlaps >= scores.scoring.thresholds[-1]).any())


def is_dismissed(study: Study, run: str, case: Case) -> bool:
    return DismissedCase(case.item, run, case.name, "").key in study.data(case.item).records


def toggle_dismissed(study: Study, run: str, case: Case, reviewer: str) -> Change:
    record = DismissedCase(case.item, run, case.name, reviewer)
    if stored := study.data(case.item).records.get(record.key):
        return Change("bring the case back", delete=(stored,), item=case.item)
    return Change("dismiss the case", put=(record,), item=case.item)
