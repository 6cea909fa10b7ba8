"""Average precision of one class, from its matches.

Precision only rises at a true positive, so the interpolated curve needs the precision at those
alone. That keeps the work in step with the true boxes, however many false detections there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import areas
from gcm_studio.metrics.detections.ap_metrics import COCO_CAPS, ApMetric, Scoring
from gcm_studio.metrics.detections.matching import Matches, TruthTable
from gcm_studio.metrics.detections.ranking import Ranking

ELEVEN_RECALLS = np.arange(11) / 10
_COCO_RECALLS = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class ScoredDetections:
    """The detections of one class that are scored: on a scored image, and within the cap."""

    span: slice  # all the detections of the class, in the `Ranking`
    in_size: Bools  # (sizes, span)
    so_far: Ints  # (sizes, span) how many entrants of each size rank this high
    capped: int

    @classmethod
    def of(
        cls, ranking: Ranking, label: int, scored: Bools, scoring: Scoring
    ) -> "ScoredDetections":
        span = ranking.of_class(label)
        seen = scored[ranking.image[span]]
        entered = seen & (ranking.depth[span] < scoring.cap)
        in_size = scoring.in_size(areas(ranking.corners[span])) & entered
        so_far: Ints = np.cumsum(in_size, axis=1, dtype="int32")  # half the memory
        return cls(span, in_size, so_far, int(seen.sum() - entered.sum()))


@dataclass(frozen=True, eq=False)
class ClassScore:
    """One class's figures. A size with no true box has NaN.

    Those that the mAP does not need are worked out on first use, so that it comes sooner.
    """

    scored_detections: ScoredDetections
    truth: TruthTable  # in the order of its cells
    matches: Matches
    wanted: Ints  # (sizes) true boxes to find
    overall_aps: Floats  # (thresholds) in all sizes
    true_positives: int  # both at the last threshold, in all sizes
    false_positives: int
    depth: Ints  # of each of `matches`, as in `Ranking`
    metric: ApMetric

    @property
    def truths(self) -> int:
        return int(self.wanted[0])

    @property
    def misses(self) -> int:
        return self.truths - self.true_positives

    @cached_property
    def ap_at_iou(self) -> float | None:
        return float(self.overall_aps[-1]) if self.truths else None

    @cached_property
    def ap(self) -> float | None:
        """The metric's own figure: under COCO, the mean over its ten thresholds."""
        if len(self.overall_aps) == 1 or not self.truths:
            return self.ap_at_iou
        return float(self.overall_aps[:-1].mean())

    @cached_property
    def aps(self) -> Floats:
        """(sizes, thresholds)"""
        of_size = partial(_aps, self.scored_detections, self.matches, self.wanted, self.metric)
        return np.array([self.overall_aps, *map(of_size, range(1, len(self.wanted)))])

    @cached_property
    def recalls(self) -> Floats:
        """(sizes, thresholds)"""
        found = [list(map(np.count_nonzero, true)) for true in self.matches.true]
        return np.asarray(np.divide(found, np.where(self.wanted > 0, self.wanted, np.nan)[:, None]))

    @cached_property
    def capped_recalls(self) -> Floats:
        """(caps, thresholds) in all sizes"""
        true = self.matches.true[0]
        found = [list(map(np.count_nonzero, true & (self.depth < cap))) for cap in COCO_CAPS]
        return np.asarray(np.divide(found, self.truths or np.nan))


def interpolate(precision: Floats) -> Floats:
    """The highest precision at this recall or any greater one.

    >>> interpolate(np.array([1.0, 0.5, 0.75, 0.6])).tolist()
    [1.0, 0.75, 0.75, 0.6]
    """
    return np.maximum.accumulate(precision[..., ::-1], axis=-1)[..., ::-1]


def precision_at(recalls: Floats, curves: Sequence[Floats], truths: int) -> Floats:
    """Interpolated precision (curves, rising recalls). A curve is the precision at each hit."""
    first_hit = np.searchsorted(np.arange(1, truths + 1) / truths, recalls)
    if not curves:
        return np.zeros((0, len(recalls)))
    lengths = np.array([len(precision) for precision in curves])[:, None]
    first_hit = np.append(0, first_hit)  # so that no stretch runs on into the next curve
    reached, starts = first_hit < lengths, lengths.cumsum()[:, None] - lengths + first_hit
    highest = np.zeros(reached.shape)  # from each recall to the next
    highest[reached] = np.maximum.reduceat(np.concatenate(curves), starts[reached])
    return interpolate(highest[:, 1:])


def average_precision(curves: Sequence[Floats], truths: int, protocol: ApMetric) -> Floats:
    """The AP of each curve, which is the precision at each true positive in rank order.

    >>> [average_precision([np.ones(1)], 2, protocol).round(5).item() for protocol in ApMetric]
    [0.54545, 0.5, 0.50495]
    """
    if protocol == ApMetric.VOC12:
        return np.array([interpolate(precision).sum() / truths for precision in curves])
    recalls = ELEVEN_RECALLS if protocol == ApMetric.VOC07 else _COCO_RECALLS
    return np.asarray(precision_at(recalls, curves, truths).mean(axis=-1))


def score_class(
    ranking: Ranking,
    scored_detections: ScoredDetections,
    truth: TruthTable,
    matches: Matches,
    scoring: Scoring,
) -> ClassScore:
    wanted = truth.wanted(scoring).sum(axis=1)
    entered = int(scored_detections.so_far[0, -1:].sum())
    return ClassScore(
        scored_detections,
        truth,
        matches,
        wanted,
        overall_aps=_aps(scored_detections, matches, wanted, scoring.metric, size=0),
        true_positives=int(np.count_nonzero(matches.true[0, -1])),
        false_positives=entered - int(np.count_nonzero(matches.matched[0, -1])),
        depth=ranking.depth.take(matches.detection),
        metric=scoring.metric,
    )


def _aps(
    entered: ScoredDetections, matches: Matches, wanted: Ints, metric: ApMetric, size: int
) -> Floats:
    """The AP of one size at each threshold."""
    if not wanted[size]:
        return np.full(matches.true.shape[1], np.nan)
    rank = matches.detection - entered.span.start
    in_size, so_far = entered.in_size[size].take(rank), entered.so_far[size].take(rank)
    curves = _precision_at_hits(matches.true[size], matches.matched[size], in_size, so_far)
    return average_precision(curves, wanted[size], metric)


def _precision_at_hits(true: Bools, matched: Bools, in_size: Bools, so_far: Ints) -> list[Floats]:
    """A curve for each threshold, from the matches (thresholds, m) at one size."""
    # `so_far` counts the entrants of this size. But a true one counts whatever its size, and one
    # that took an ignored box does not. So only those that took a box need looking at.
    not_false = matched & in_size
    rows = np.flatnonzero(true | not_false)  # of all thresholds, end to end
    hits = np.flatnonzero(true.ravel().take(rows))
    excused = np.zeros(len(rows) + 1, dtype=np.int32)
    np.cumsum(not_false.ravel().take(rows), out=excused[1:])
    edges = np.arange(len(true) + 1) * len(so_far)
    first_row = np.searchsorted(rows, edges)
    first_hit = np.searchsorted(hits, first_row)
    counts = np.diff(first_hit)
    found = np.arange(1.0, len(hits) + 1) - first_hit[:-1].repeat(counts)
    false = so_far.take(rows.take(hits) - edges[:-1].repeat(counts))
    false += excused[first_row[:-1]].repeat(counts) - excused[1:].take(hits)
    precision = found / (found + false)
    return [precision[start:stop] for start, stop in pairwise(first_hit.tolist())]


def mean_of_defined(values: Sequence[float | None] | Floats) -> float | None:
    """The mean over classes that have truth, or None if no class has."""
    numbers = np.array(values, dtype=float)
    defined = numbers[~np.isnan(numbers)]
    return float(defined.mean()) if defined.size else None


def coco_figures(scores: Sequence[ClassScore]) -> dict[str, float | None]:
    """The 12 figures of the COCO summary, in its order."""
    aps = np.array([score.aps[:, :-1] for score in scores]).reshape(-1, 4, 10)
    recalls = np.array([score.recalls[:, :-1] for score in scores]).reshape(-1, 4, 10)
    capped = np.array([score.capped_recalls[:, :-1] for score in scores]).reshape(-1, 3, 10)
    sizes = {"s": 1, "m": 2, "l": 3}
    parts = {
        "AP": aps[:, 0],
        "AP50": aps[:, 0, 0],
        "AP75": aps[:, 0, 5],
        **{f"AP{name}": aps[:, size] for name, size in sizes.items()},
        **{f"AR{cap}": capped[:, index] for index, cap in enumerate(COCO_CAPS)},
        **{f"AR{name}": recalls[:, size] for name, size in sizes.items()},
    }
    return {name: mean_of_defined(values) for name, values in parts.items()}
