"""Runs of detections side by side, on the images that all of them cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.average_precision import ClassScore
from gcm_studio.metrics.detections.bootstrap import ClassOutcomes, Weights, draw_images
from gcm_studio.metrics.landmarks.consensus import ratio
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.boxes import Agreement, box_statistics
from gcm_studio.project.comparing.differences import DRAWS, Difference, difference_of
from gcm_studio.project.detections.coverage import coverage_of
from gcm_studio.project.detections.joining import join_run
from gcm_studio.project.detections.scores import BoxScores, score_boxes
from gcm_studio.project.items.subsets import field_named, subset_notes, with_folder_splits
from gcm_studio.text import counted, distinct, natural_order

FEWEST_IMAGES = 10  # with a true box, for an interval
MOST_VALUES = 100  # of a field
SIZES = ("small", "medium", "large")


@dataclass(frozen=True)
class ComparedRow:
    """One figure of every run."""

    images: int  # that have a true box behind it
    aps: dict[str, float]  # by run
    differences: dict[str, Difference]  # by run, for all but the baseline


class _ClassAp(NamedTuple):
    value: float
    draws: Floats
    images: Ints  # that have a true box


class _Slice(NamedTuple):
    """What tells the APs of one class in one run apart."""

    chosen: bytes
    size: int
    at_iou: bool
    draws: int


class SideBySide:
    """Several runs at one moment, of which the first is the baseline.

    Any `last` gives the same results. A recent one spares the classes that have not changed.
    """

    def __init__(
        self,
        study: Study,
        runs: Sequence[Detections],
        scoring: Scoring,
        *,
        at_iou: bool = False,
        last: "SideBySide | None" = None,
    ) -> None:
        self.study, self.scoring, self.at_iou = study, scoring, at_iou or not scoring.is_coco
        before = last.scores if last else {}
        self.scores: dict[str, BoxScores] = {
            run.name: score_boxes(study, run, scoring, before.get(run.name)) for run in runs
        }
        self.baseline, self._first = runs[0].name, self.scores[runs[0].name]
        self._covered = {name: _covered(scores) for name, scores in self.scores.items()}
        self.shared: Bools = np.logical_and.reduce(list(self._covered.values()))
        if not self.shared.any():
            raise StudioError(f"No image with ground truth is covered by every run. {self._each}")
        known = last._known if last else {}
        self._known: dict[ClassScore, dict[_Slice, _ClassAp]] = {
            score: known.get(score, {})
            for scores in self.scores.values()
            for score in scores.per_class.values()
        }
        self._weights: Weights = draw_images(0, 0)

    @property
    def description(self) -> str:
        return self.scoring.describe(at_iou=self.at_iou)

    @property
    def images(self) -> int:
        return int(self.shared.sum())

    def overall(self, draws: int = DRAWS) -> ComparedRow:
        if row := self._row(self.shared, list(self._first.per_class), 0, draws):
            return row
        raise StudioError("The images that the runs cover have no true box.")

    def by_class(self, draws: int = DRAWS) -> dict[str, ComparedRow]:
        """Here and below, what has no true box has no row."""
        labels = list(self._first.per_class)
        names = distinct(self.study.classes[label].name for label in labels)
        rows = (self._row(self.shared, [label], 0, draws) for label in labels)
        return {name: row for name, row in zip(names, rows, strict=True) if row}

    def by_size(self, draws: int = DRAWS) -> dict[str, ComparedRow]:
        """Only COCO's metric has sizes."""
        labels, sizes = list(self._first.per_class), SIZES if self.scoring.is_coco else ()
        rows = {name: self._row(self.shared, labels, n, draws) for n, name in enumerate(sizes, 1)}
        return {name: row for name, row in rows.items() if row}

    def by_field(self, field: str, draws: int = DRAWS) -> dict[str, ComparedRow]:
        """The images of each value are drawn among themselves. Those with none are under ""."""
        study = with_folder_splits(self.study)
        field = field_named(study, field)
        items = self._first.joined.items
        own = np.array([study.data(item).fields.get(field, "") for item in items], dtype=object)
        values = sorted(set(own[self.shared]), key=natural_order)
        if len(values) > MOST_VALUES:
            raise StudioError(
                f"The field “{field}” has {len(values):,} values. "
                f"Runs are compared by {MOST_VALUES} at most."
            )
        labels = list(self._first.per_class)
        rows = {one: self._row(self.shared & (own == one), labels, 0, draws) for one in values}
        return {value: row for value, row in rows.items() if row}

    def best_f1(self) -> dict[str, float]:
        """Each run's highest F1 at any confidence, at `scoring.iou`, over all classes."""
        return {name: _best_f1(scores, self.shared) for name, scores in self.scores.items()}

    def agreement(self) -> Agreement | None:
        """Between annotators, on those of the same images that two or more have finished."""
        items = {self._first.joined.items[n] for n in np.flatnonzero(self.shared).tolist()}
        everything = len(items) == len(self.study.items)
        found = box_statistics(self.study if everything else self.study.subset(items))
        return found.overall if found and np.isfinite(found.overall.f1) else None

    def notes(self) -> list[str]:
        """A note that does not hold for every run begins with its run's name."""
        notes = subset_notes(self.study)
        if self.images < sum(truth.scored for truth in self._first.all_truths.values()):
            shared = counted(self.images, "image")
            notes.append(f"Compared on the {shared} that every run covers. {self._each}")
        runs_of: dict[str, list[str]] = {}
        for name, scores in self.scores.items():
            for note in scores.notes():
                if note not in scores.coverage_notes():
                    runs_of.setdefault(note, []).append(name)
        for note, names in runs_of.items():
            notes.append(note if len(names) == len(self.scores) else f"{', '.join(names)}: {note}")
        return notes

    @property
    def _each(self) -> str:
        counts = (f"{name} covers {int(own.sum()):,}" for name, own in self._covered.items())
        return f"{'; '.join(counts)}."

    def _row(self, chosen: Bools, labels: list[str], size: int, draws: int) -> ComparedRow | None:
        part = _Slice(np.packbits(chosen).tobytes(), size, self.at_iou, draws)
        aps, resampled, images = {}, {}, 0
        for name, scores in self.scores.items():
            each = [self._class_ap(scores, label, chosen, part) for label in labels]
            if not (each := [one for one in each if len(one.images)]):
                return None
            images = len(np.unique(np.concatenate([one.images for one in each])))
            aps[name] = float(np.mean([one.value for one in each]))
            drawn = np.array([one.draws for one in each])
            resampled[name] = ratio(np.nansum(drawn, axis=0), np.isfinite(drawn).sum(axis=0))
        base, base_draws = aps[self.baseline], resampled.pop(self.baseline)
        differences = {
            name: difference_of(aps[name] - base, own - base_draws, images, fewest=FEWEST_IMAGES)
            for name, own in resampled.items()
        }
        return ComparedRow(images, aps, differences)

    def _class_ap(self, scores: BoxScores, label: str, chosen: Bools, part: _Slice) -> _ClassAp:
        score, metric = scores.per_class[label], self.scoring.metric
        known = self._known[score]
        if part not in known:
            outcomes = ClassOutcomes.of(
                scores.joined.ranking, score, self.scoring, chosen, size=part.size,
                at_iou=part.at_iou,
            )  # fmt: skip
            images = outcomes.images[outcomes.truths > 0]
            value, drawn = outcomes.ap(metric) if len(images) else np.nan, np.empty(0)
            if len(images) and part.draws:
                if self._weights.shape != (shape := (int(chosen.sum()), part.draws)):
                    self._weights = draw_images(*shape)
                drawn = outcomes.resampled_aps(self._weights, metric)
            known[part] = _ClassAp(value, drawn, images)
        return known[part]


def _covered(scores: BoxScores) -> Bools:
    """The images that have truth and that the run was made on, within a subset too."""
    whole, covered = scores.study.whole, scores.scored.copy()
    if whole and (run := whole.runs(Detections).get(scores.joined.run.name)):
        left_out = coverage_of(whole, join_run(whole, run)).left_out
        covered[[item in left_out for item in scores.joined.items]] = False
    return covered


def _best_f1(scores: BoxScores, chosen: Bools) -> float:
    ranking, truths = scores.joined.ranking, 0
    true, entered = np.zeros((2, len(ranking.score)), dtype=bool)
    for score in scores.per_class.values():
        entered[score.scored_detections.span] = score.scored_detections.in_size[0]
        matches = score.matches
        entered[matches.detection[matches.matched[0, -1]]] = False
        true[matches.detection] = matches.true[0, -1]
        wanted = score.truth.cell[score.truth.wanted(scores.scoring)[0]]
        truths += int(chosen[wanted // ranking.classes].sum())
    order = ranking.by_score[((true | entered) & chosen[ranking.image])[ranking.by_score]]
    f1 = 2 * np.cumsum(true[order]) / (truths + np.arange(1, len(order) + 1))
    can_cut = np.diff(ranking.score[order], append=-np.inf) != 0
    return float(f1[can_cut].max(initial=0.0))


def agreement_text(agreement: Agreement) -> str:
    return (
        f"The annotators agree with each other at F1 {agreement.f1:.3f} at IoU 0.50, and "
        f"{agreement.f1_75:.3f} at IoU 0.75, over {counted(agreement.images, 'pair')} of markings."
    )
