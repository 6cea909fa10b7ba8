"""A run's mAP against a study's ground truth, from cold or from the score before."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools, Ints
from gcm_studio.geometry.boxes import areas, as_array
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.metrics.detections.ap_metrics import COCO_CAPS, Scoring
from gcm_studio.metrics.detections.average_precision import (
    ClassScore,
    ScoredDetections,
    coco_figures,
    mean_of_defined,
    score_class,
)
from gcm_studio.metrics.detections.matching import Matches, TruthTable, match
from gcm_studio.metrics.detections.ranking import Ranking, place_among_equals
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import BoxTruth, box_truths, revised_truths
from gcm_studio.project.detections.coverage import RunCoverage, coverage_of
from gcm_studio.project.detections.joining import JoinedRun, join_run
from gcm_studio.project.detections.landmark_boxes import boxes_only_notes
from gcm_studio.project.detections.mismatch import RARE, misfit
from gcm_studio.project.detections.provenance import AcceptedCounts, accepted_from
from gcm_studio.project.detections.shared_matches import SharedMatches
from gcm_studio.project.items.subsets import subset_notes
from gcm_studio.text import counted, listed

_NO_TRUTH = BoxTruth()


@dataclass(frozen=True, eq=False)
class BoxScores:
    """Everything known about one run at one moment. It never changes."""

    study: Study
    joined: JoinedRun
    scoring: Scoring
    truths: Mapping[str, BoxTruth]  # by item id; empty for those that are `left_out`
    scored: Bools  # by image number
    per_class: Mapping[str, ClassScore]  # by class id
    verdicts_by_image: Ints  # (2, images): the counts of true and of false positives
    coverage: RunCoverage  # the images that the run was made on
    left_out: frozenset[str]  # the images that are not scored for lying outside a run's coverage
    all_truths: Mapping[str, BoxTruth]  # theirs too, for the next score
    widest: "BoxScores | None" = None  # an earlier score of more images, for the next subset

    @property
    def truth(self) -> TruthTable:
        """The true boxes of every class."""
        tables = [score.truth for score in self.per_class.values()]
        return TruthTable.joined(tables or [truth_table({}, self.joined)])

    @property
    def map(self) -> float | None:
        """The metric's own figure, or None if there is no true box."""
        return mean_of_defined([score.ap for score in self.per_class.values()])

    @property
    def map_at_iou(self) -> float | None:
        """The mAP at `scoring.iou` alone. It differs from `map` under COCO only."""
        return mean_of_defined([score.ap_at_iou for score in self.per_class.values()])

    @property
    def figures(self) -> dict[str, float | None]:
        """COCO's 12 figures; nothing under another metric."""
        return coco_figures(list(self.per_class.values())) if self.scoring.is_coco else {}

    @property
    def capped(self) -> int:
        return sum(score.scored_detections.capped for score in self.per_class.values())

    @property
    def unscored(self) -> int:
        """How many detections lie on images that have no truth yet."""
        return int(self.joined.per_image[~self.scored].sum()) - self._on_left_out

    @cached_property
    def _on_left_out(self) -> int:
        images = [self.joined.image_numbers[item] for item in self.left_out]
        return int(self.joined.per_image[images].sum())

    @cached_property
    def accepted(self) -> AcceptedCounts:
        return accepted_from(self.study, self.joined.run, self.truths.values())

    def is_like(self, other: "BoxScores") -> bool:
        """Whether both score one run by the same rules, so that only their truths may differ."""
        same_images = self.left_out is other.left_out or self.left_out == other.left_out
        return self.joined is other.joined and self.scoring == other.scoring and same_images

    def notes(self) -> list[str]:
        """What a reader has to know before trusting the score."""
        return list(self._notes)

    def coverage_notes(self) -> list[str]:
        """Which images are scored, unless they are simply all, and the run was made on them."""
        notes, images = subset_notes(self.study), len(self.scored)
        if self.left_out and self.left_out == self.coverage.left_out:
            share = f"{images - len(self.left_out):,} of {counted(images, 'image')}"
            notes.append(f"Scored on what the run covers, {self.coverage.title}: {share}.")
        elif seeds := len(self.left_out & self.coverage.seeds):
            notes.append(f"Not scored: {counted(seeds, 'image')} that the run was learnt from.")
        if self._on_left_out:
            notes.append(f"Not scored: {counted(self._on_left_out, 'detection')} on other images.")
        if beyond := sum(
            self.truths[item].scored for item in self.coverage.left_out - self.left_out
        ):
            notes.append(
                f"The run covers only {self.coverage.title}. The true boxes on "
                f"{counted(beyond, 'other image')} count as missed."
            )
        return notes

    @cached_property
    def _notes(self) -> list[str]:
        notes = boxes_only_notes(self.study, self.joined.run)
        notes += [*self.accepted.notes(), *self.coverage_notes()]
        unmatched = {
            "with an unknown image": self.joined.unmatched_images,
            "with an unknown class": self.joined.unmatched_classes,
            "whose class was left out": self.joined.left_out_classes,
        }
        for why, names in unmatched.items():
            if names:
                count = counted(sum(names.values()), "detection")
                some = listed(sorted(names), most=5)
                notes.append(f"Not scored: {count} {why} ({some}).")
        if unscored := self.unscored:
            notes.append(
                f"Not scored: {counted(unscored, 'detection')} on images with no truth yet."
            )
        notes += self._not_in_truth()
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
        bare = int((self.scored & (self.joined.per_image == 0)).sum())
        if 2 * bare > self.scored.sum():
            notes.append(
                f"The run has no detections on {bare:,} of the images scored. If the detector was "
                "not run on those, score a subset."
            )
        return notes

    def _not_in_truth(self) -> list[str]:
        """A detection of one of these boxes counts as a false positive."""
        items, truths, notes = self.study.items, self.truths.items(), []
        for what, counts in (
            ("disputed", {item: len(truth.disputed) for item, truth in truths if truth.disputed}),
            ("unfinished", {item: truth.unfinished for item, truth in truths if truth.unfinished}),
        ):
            if counts:
                boxes = counted(sum(counts.values()), f"{what} box")
                names = listed([item.name for id, item in items.items() if id in counts], most=5)
                notes.append(f"Not in the ground truth: {boxes} on {names}.")
        if left_out := sorted(self.study.catalogue.left_out):
            notes.append(f"Not in the ground truth: the boxes of {listed(left_out, most=5)}.")
        return notes


class BoxScorer:
    """Scores successive states of one study, and redoes only what changed between them."""

    def __init__(self) -> None:
        self._last: BoxScores | None = None

    def score(
        self,
        study: Study,
        run: Detections,
        scoring: Scoring,
        left_out: frozenset[str] | None = None,
    ) -> BoxScores:
        scores = score_boxes(study, run, scoring, self._last, left_out)
        self._last = scores
        return scores


def score_boxes(
    study: Study,
    run: Detections,
    scoring: Scoring,
    last: BoxScores | None = None,
    left_out: frozenset[str] | None = None,
) -> BoxScores:
    """Score a run. Any `last` gives the same result; a recent one gives it sooner.

    A whole project is scored on the images that the run covers, and a subset on all of its own.
    `left_out` overrides both, so that two runs can be compared on the same images.
    """
    if last and last.widest and not _same_names(study, last.study):
        last = last.widest
    earlier = last
    if last and not _same_names(study, last.study):
        last = None
    with ThreadPoolExecutor(1) as pool:  # sorting needs no Python, so it takes another core
        joining = (
            last.joined if last and last.joined.run is run else pool.submit(join_run, study, run)
        )
        changed = revised_truths(study, earlier.study) if earlier else box_truths(study)
        if not earlier:
            _ = study.field_names  # the coverage needs each image's fields, so read them meanwhile
        joined = joining if isinstance(joining, JoinedRun) else joining.result()
    truths = {**earlier.all_truths, **changed} if earlier else changed
    if earlier and not last:
        truths = {item: truths[item] for item in study.items}
    if last and last.joined is joined and _same_fields(study, last.study, changed):
        coverage = last.coverage
    else:
        coverage = coverage_of(study, joined)
    if left_out is None:
        left_out = coverage.seeds if study.whole_size else coverage.left_out
    if last and last.left_out is not left_out and last.left_out != left_out:
        last = None
    if last is None or last.joined is not joined or last.scoring != scoring:
        last, changed = _with_no_truth(study, joined, scoring), truths
    in_score = truths
    if left_out:
        changed = {item: _NO_TRUTH if item in left_out else own for item, own in changed.items()}
        in_score = {**last.truths, **changed}
    shared = None
    if earlier and earlier.per_class and not last.per_class and _same_run(last, earlier):
        matches = Matches.joined([score.matches for score in earlier.per_class.values()])
        same = [item for item, truth in changed.items() if earlier.truths.get(item) is truth]
        shared = SharedMatches.of(joined, earlier.joined, matches, same)
    widest = earlier and (earlier.widest or earlier)
    if widest and not (len(widest.scored) > len(last.scored) and _same_run(last, widest)):
        widest = None
    return replace(
        _revised(last, changed, shared),
        widest=widest,
        study=study,
        truths=in_score,
        coverage=coverage,
        left_out=left_out,
        all_truths=truths,
    )


def _same_run(one: BoxScores, other: BoxScores) -> bool:
    """Whether both score one stored run by the same rules, on any subsets of one project."""
    ours, theirs = (each.study.whole or each.study for each in (one, other))
    run = one.joined.run.id
    return (
        one.scoring == other.scoring
        and all(each.joined.run is each.study.stored_runs.get(run) for each in (one, other))
        and ours.stored_runs.get(run) is theirs.stored_runs.get(run)
        and _same_names(ours, theirs)
        and one.joined.class_numbers == other.joined.class_numbers
    )


def _same_fields(study: Study, other: Study, items: Iterable[str]) -> bool:
    return all(study.data(item).fields == other.data(item).fields for item in items)


def _same_names(study: Study, other: Study) -> bool:
    same = study.catalogue is other.catalogue
    return same or (
        study.items == other.items
        and study.classes == other.classes
        and study.catalogue.class_mappings == other.catalogue.class_mappings
    )


def _with_no_truth(study: Study, joined: JoinedRun, scoring: Scoring) -> BoxScores:
    """What a first score revises. It has no class yet."""
    truths, images = dict.fromkeys(study.items, _NO_TRUTH), len(joined.items)
    scored, verdicts = np.zeros(images, dtype=bool), np.zeros((2, images), dtype=np.int64)
    return BoxScores(
        study, joined, scoring, truths, scored, {}, verdicts, RunCoverage(), frozenset(), truths
    )


def _revised(
    last: BoxScores, changed: Mapping[str, BoxTruth], shared: SharedMatches | None
) -> BoxScores:
    """Match the changed images again, and score again the classes that differ on them."""
    joined, ranking, scoring = last.joined, last.joined.ranking, last.scoring
    images = [joined.image_numbers[item] for item in changed]
    is_changed, scored = np.zeros_like(last.scored), last.scored.copy()
    is_changed[images], scored[images] = True, [truth.scored for truth in changed.values()]
    table = truth_table(changed, joined)
    if shared:
        fresh = shared.completed(joined, table, scoring)
    else:
        fresh = (match if last.per_class else _match_in_halves)(ranking, table, scoring)
    table = table.take(np.argsort(table.cell, kind="stable"))
    labels = table.cell % ranking.classes
    # An image that gains or loses its truth brings in or takes out all its detections.
    recount, touched = np.zeros(ranking.classes, dtype=bool), set[str]()
    if (scored != last.scored).any():
        recount[ranking.label[(scored != last.scored)[ranking.image]]] = True
    for item in changed if last.per_class else ():
        touched |= _changed_classes(last.truths[item], changed[item])

    per_class = dict(last.per_class)
    for label, number in joined.class_numbers.items():
        old = per_class.get(label)
        if old and label not in touched and not recount[number]:
            continue
        if old and not recount[number]:
            scored_detections = old.scored_detections
        else:
            scored_detections = ScoredDetections.of(ranking, number, scored, scoring)
        truth, matches = (
            table.take(np.flatnonzero(labels == number)),
            fresh.within(scored_detections.span),
        )
        if old:
            truth = old.truth.replaced(is_changed[old.truth.cell // ranking.classes], truth)
            stale = is_changed[ranking.image[old.matches.detection]]
            matches = old.matches.replaced(stale, matches)
        per_class[label] = score_class(ranking, scored_detections, truth, matches, scoring)
    verdicts = np.where(
        is_changed, _verdicts(joined, fresh, scored, scoring), last.verdicts_by_image
    )
    return replace(last, scored=scored, per_class=per_class, verdicts_by_image=verdicts)


def _match_in_halves(ranking: Ranking, truth: TruthTable, scoring: Scoring) -> Matches:
    """`match` on two cores. The ranking goes by class, so the lower classes' matches come first."""
    labels = truth.cell % ranking.classes
    is_lower = np.bincount(labels).cumsum()[labels] <= len(labels) / 2
    with ThreadPoolExecutor(1) as pool:
        lower = pool.submit(match, ranking, truth.take(np.flatnonzero(is_lower)), scoring)
        upper = match(ranking, truth.take(np.flatnonzero(~is_lower)), scoring)
        return Matches.joined([lower.result(), upper])


def _verdicts(joined: JoinedRun, matches: Matches, scored: Bools, scoring: Scoring) -> Ints:
    """(2, images): true and false positives, for the images that `matches` are of."""
    image = joined.ranking.image[matches.detection]
    true = np.bincount(image[matches.true[0, -1]], minlength=len(scored))
    matched = np.bincount(image[matches.matched[0, -1]], minlength=len(scored))
    entered = joined.per_image - joined.past_coco_cap if scoring.is_coco else joined.per_image
    return np.array([true, entered * scored - matched])


def _changed_classes(before: BoxTruth, after: BoxTruth) -> set[str]:
    """The classes whose true boxes differ, or have come in another order."""
    was: defaultdict[str, list[TrueBox]] = defaultdict(list)
    now: defaultdict[str, list[TrueBox]] = defaultdict(list)
    for by_class, truth in ((was, before), (now, after)):
        for box in truth.boxes:
            by_class[box.label].append(box)
    return {label for label in was.keys() | now.keys() if was[label] != now[label]}


def truth_table(truths: Mapping[str, BoxTruth], joined: JoinedRun) -> TruthTable:
    """The true boxes of these items, in order."""
    numbers, classes = joined.class_numbers, joined.ranking.classes
    boxes, cells = [], []
    for item, truth in truths.items():
        first_cell = joined.image_numbers[item] * classes
        for box in truth.boxes:
            if box.label in numbers:
                boxes.append(box)
                cells.append(first_cell + numbers[box.label])
    cell = np.array(cells, dtype=np.int64)
    by_cell, place = np.argsort(cell, kind="stable"), np.empty_like(cell)
    place[by_cell] = place_among_equals(cell[by_cell])
    corners = as_array([box.corners for box in boxes])
    given_area = np.array([box.area for box in boxes], dtype=float)
    return TruthTable(
        cell=cell,
        place=place,
        corners=corners,
        area=np.where(np.isnan(given_area), areas(corners), given_area),
        difficult=np.array([box.difficult for box in boxes], dtype=bool),
        crowd=np.array([box.crowd for box in boxes], dtype=bool),
    )
