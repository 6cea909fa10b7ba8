"""A run's mAP against a study's ground truth, from cold or from the score before."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.formats.naming import counted, listed
from gcm_studio.geometry.arrays import Bools, Ints
from gcm_studio.geometry.boxes import areas
from gcm_studio.metrics.ap_protocols import COCO_CAPS, Scoring
from gcm_studio.metrics.average_precision import (
    ClassScore,
    Entrants,
    coco_figures,
    mean_of_defined,
    score_class,
)
from gcm_studio.metrics.box_consensus import TrueBox
from gcm_studio.metrics.box_matching import Matches, TruthTable, match
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.box_truth import BoxTruth, box_truths
from gcm_studio.project.detection_join import JoinedRun, join_run
from gcm_studio.project.run_misfit import RARE, misfit


@dataclass(frozen=True, eq=False)
class BoxScores:
    """Everything known about one run at one moment. It never changes."""

    study: Study
    joined: JoinedRun
    scoring: Scoring
    truths: Mapping[str, BoxTruth]  # by item id
    scored: Bools  # by image number
    per_class: Mapping[str, ClassScore]  # by class id

    @property
    def map(self) -> float | None:
        """The protocol's own figure, or None if there is no true box."""
        return mean_of_defined([score.ap for score in self.per_class.values()])

    @property
    def map_at_iou(self) -> float | None:
        """The mAP at `scoring.iou` alone. It differs from `map` under COCO only."""
        return mean_of_defined([score.ap_at_iou for score in self.per_class.values()])

    @property
    def figures(self) -> dict[str, float | None]:
        """COCO's 12 figures; nothing under another protocol."""
        return coco_figures(list(self.per_class.values())) if self.scoring.is_coco else {}

    @property
    def capped(self) -> int:
        return sum(score.entrants.capped for score in self.per_class.values())

    @property
    def unscored(self) -> int:
        """How many detections lie on images that have no truth yet."""
        return int(np.count_nonzero(~self.scored[self.joined.ranking.image]))

    @cached_property
    def verdicts_by_image(self) -> Ints:
        """(2, images): the counts of true and of false positives."""
        ranking, images = self.joined.ranking, len(self.scored)
        entered = np.bincount(ranking.image[ranking.depth < self.scoring.cap], minlength=images)
        counts = np.array([np.zeros_like(entered), entered * self.scored])
        for score in self.per_class.values():
            image = ranking.image[score.matches.detection]
            counts[0] += np.bincount(image[score.matches.true[0, -1]], minlength=images)
            counts[1] -= np.bincount(image[score.matches.matched[0, -1]], minlength=images)
        return counts

    def is_like(self, other: "BoxScores") -> bool:
        """Whether both score one run by the same rules, so that only their truths may differ."""
        return self.joined is other.joined and self.scoring == other.scoring

    def notes(self) -> list[str]:
        """What a reader has to know before trusting the score."""
        notes = []
        unmatched = {"image": self.joined.unmatched_images, "class": self.joined.unmatched_classes}
        for kind, names in unmatched.items():
            if names:
                count = counted(sum(names.values()), "detection")
                some = listed(sorted(names), most=5)
                notes.append(f"Not scored: {count} with an unknown {kind} ({some}).")
        if unscored := self.unscored:
            notes.append(
                f"Not scored: {counted(unscored, 'detection')} on images with no truth yet."
            )
        is_low = self.map_at_iou is not None and self.map_at_iou < RARE
        if is_low and (cause := misfit(self.study, self.joined)):
            notes.append(cause)
        if self.capped:
            notes.append(
                f"COCO's cap of {COCO_CAPS[-1]} for each image and class dropped "
                f"{counted(self.capped, 'detection')}."
            )
        if not self.joined.run.scored:
            notes.append("This run has no scores, so the order of its file ranks the detections.")
        return notes


class BoxScorer:
    """Scores successive states of one study, and redoes only what changed between them."""

    def __init__(self) -> None:
        self._last: BoxScores | None = None

    def score(self, study: Study, run: Detections, scoring: Scoring) -> BoxScores:
        scores = score_boxes(study, run, scoring, self._last)
        self._last = scores
        return scores


def score_boxes(
    study: Study, run: Detections, scoring: Scoring, last: BoxScores | None = None
) -> BoxScores:
    """Score a run. Any `last` gives the same result; a recent one gives it sooner."""
    truths = box_truths(study, last.study, last.truths) if last else box_truths(study)
    if last and (last.study.items != study.items or last.study.classes != study.classes):
        last = None
    joined = last.joined if last and last.joined.run is run else join_run(study, run)
    if last and (last.joined is not joined or last.scoring != scoring):
        last = None

    before = last.truths if last else dict.fromkeys(truths, BoxTruth())
    changed = {item: truth for item, truth in truths.items() if truth is not before[item]}
    images = [joined.image_numbers[item] for item in changed]
    scored = last.scored.copy() if last else np.zeros(len(truths), dtype=bool)
    scored[images] = [truth.scored for truth in changed.values()]
    table = truth_table(changed, joined)
    fresh, wanted = match(joined.ranking, table, scoring), _wanted(table, joined, scoring)
    if last:
        per_class = _rescored(last, changed, scored, fresh, wanted)
    else:
        per_class = {}
        for label, number in joined.class_numbers.items():
            entrants = Entrants.of(joined.ranking, number, scored, scoring)
            own = fresh.within(entrants.span)
            per_class[label] = score_class(joined.ranking, entrants, own, wanted[number], scoring)
    return BoxScores(study, joined, scoring, truths, scored, per_class)


def _rescored(
    last: BoxScores, changed: Mapping[str, BoxTruth], scored: Bools, fresh: Matches, wanted: Ints
) -> dict[str, ClassScore]:
    """The classes' scores, given the `fresh` matches and `wanted` boxes of the changed images."""
    joined, ranking, scoring = last.joined, last.joined.ranking, last.scoring
    before = {item: last.truths[item] for item in changed}
    gained = wanted - _wanted(truth_table(before, joined), joined, scoring)
    touched = {label for item in changed for label in _changed_classes(before[item], changed[item])}
    is_changed = np.zeros(len(scored), dtype=bool)
    is_changed[[joined.image_numbers[item] for item in changed]] = True
    # An image that gains or loses its truth brings in or takes out all its detections.
    recount = {
        number
        for image in np.flatnonzero(scored != last.scored).tolist()
        for number in ranking.label[ranking.on_image(image)].tolist()
    }
    per_class = dict(last.per_class)
    for label, number in joined.class_numbers.items():
        if label in touched or number in recount:
            old = per_class[label]
            entrants = (
                Entrants.of(ranking, number, scored, scoring) if number in recount else old.entrants
            )
            stale = is_changed[ranking.image[old.matches.detection]]
            matches = old.matches.replaced(stale, fresh.within(entrants.span))
            to_find = old.wanted + gained[number]
            per_class[label] = score_class(ranking, entrants, matches, to_find, scoring)
    return per_class


def _changed_classes(before: BoxTruth, after: BoxTruth) -> set[str]:
    """The classes whose true boxes differ, or have come in another order."""
    was: defaultdict[str, list[TrueBox]] = defaultdict(list)
    now: defaultdict[str, list[TrueBox]] = defaultdict(list)
    for by_class, truth in ((was, before), (now, after)):
        for box in truth.boxes:
            by_class[box.label].append(box)
    return {label for label in was.keys() | now.keys() if was[label] != now[label]}


def truth_table(truths: Mapping[str, BoxTruth], joined: JoinedRun, only: str = "") -> TruthTable:
    """The true boxes of these items, in every class or `only` one."""
    labels = {only} if only else joined.class_numbers
    boxes, cells, places = [], [], []
    for item, truth in truths.items():
        first_cell = joined.image_numbers[item] * joined.ranking.classes
        seen: defaultdict[str, int] = defaultdict(int)
        for box in truth.boxes:
            if box.label in labels:
                boxes.append(box)
                cells.append(first_cell + joined.class_numbers[box.label])
                places.append(seen[box.label])
                seen[box.label] += 1
    corners = np.array([box.corners for box in boxes], dtype=float).reshape(-1, 4)
    given_area = np.array([box.area for box in boxes], dtype=float)
    return TruthTable(
        cell=np.array(cells, dtype=np.int64),
        place=np.array(places, dtype=np.int64),
        corners=corners,
        area=np.where(np.isnan(given_area), areas(corners), given_area),
        difficult=np.array([box.difficult for box in boxes], dtype=bool),
        crowd=np.array([box.crowd for box in boxes], dtype=bool),
    )


def _wanted(table: TruthTable, joined: JoinedRun, scoring: Scoring) -> Ints:
    """(classes, sizes): how many boxes of the table a detector has to find."""
    classes = joined.ranking.classes
    by_size = [table.cell[wanted] % classes for wanted in table.wanted(scoring)]
    return np.array([np.bincount(labels, minlength=classes) for labels in by_size]).T
