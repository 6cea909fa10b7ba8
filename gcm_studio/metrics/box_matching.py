"""Which detection takes which true box, for any number of images and classes in one call."""

from dataclasses import dataclass, fields

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.ap_protocols import Scoring
from gcm_studio.metrics.ranking import Ranking, place_among_equals, starts_of_equals

_PAIRS_AT_ONCE = 200_000  # bounds the memory that crowded images take


@dataclass(frozen=True, eq=False)
class TruthTable:
    """g true boxes. Those of one cell are in their image's order."""

    cell: Ints  # (g) as in `Ranking`
    place: Ints  # (g) among the true boxes of its cell
    corners: Floats  # (g, 4)
    area: Floats  # (g)
    difficult: Bools  # (g)
    crowd: Bools  # (g)

    def wanted(self, scoring: Scoring) -> Bools:
        """(sizes, g): the boxes that a detector has to find. The others are ignored."""
        ignored = self.crowd if scoring.is_coco else self.crowd | self.difficult
        return scoring.in_size(self.area) & ~ignored


@dataclass(frozen=True, eq=False)
class Matches:
    """The m detections that come near a true box, in rank order. All others are false."""

    detection: Ints  # (m)
    matched: Bools  # (sizes, thresholds, m) it took a true box, wanted or not
    true: Bools  # (sizes, thresholds, m) it took a wanted one
    partner: Ints  # (m) the `place` of the box taken at the last threshold in all sizes, or -1

    def take(self, which: Ints | slice) -> "Matches":
        return Matches(*(getattr(self, field.name)[..., which] for field in fields(self)))

    def within(self, detections: slice) -> "Matches":
        return self.take(
            slice(*np.searchsorted(self.detection, [detections.start, detections.stop]))
        )

    def replaced(self, stale: Bools, fresh: "Matches") -> "Matches":
        """These matches, less the stale ones and with the fresh ones, in rank order."""
        both = Matches(
            *(
                np.concatenate([getattr(self, field.name), getattr(fresh, field.name)], axis=-1)
                for field in fields(self)
            )
        )
        kept = np.flatnonzero(np.append(~stale, np.ones(len(fresh.detection), dtype=bool)))
        return both.take(kept[np.argsort(both.detection[kept], kind="stable")])


def match(ranking: Ranking, truth: TruthTable, scoring: Scoring) -> Matches:
    """Match the detections of every cell in which `truth` has boxes."""
    detection, box, overlap = _near_pairs(ranking, truth, scoring, scoring.thresholds.min())
    # Each detection's pairs end with its best. Of equal overlaps, COCO takes the last box and
    # VOC the first.
    order = np.lexsort((box if scoring.is_coco else -box, overlap, detection))
    detection, box, overlap = detection[order], box[order], overlap[order]
    near, owner = np.unique(detection, return_inverse=True)
    wanted = truth.wanted(scoring)
    if scoring.is_coco:
        reaches = overlap >= scoring.thresholds[:, None]
        taken = _take_best_free(owner, box, reaches, truth, wanted)
    else:
        taken = _take_best_or_none(owner, box, wanted[0])
    matched = taken >= 0
    true = matched & wanted[np.arange(len(wanted))[:, None, None], taken]
    partner = np.where(matched[0, -1], truth.place[taken[0, -1]], -1)
    return Matches(near, matched, true, partner)


def overlaps(ranking: Ranking, truth: TruthTable, matches: Matches, scoring: Scoring) -> Floats:
    """Each detection's IoU with the box that it took, or else the nearest in its cell."""
    detection, box, overlap = _near_pairs(ranking, truth, scoring, least=1e-12)
    partner = np.full(len(ranking.score), -1)
    partner[matches.detection] = matches.partner
    told = (partner[detection] < 0) | (partner[detection] == truth.place[box])
    best = np.zeros(len(partner))
    np.maximum.at(best, detection[told], overlap[told])
    return best


def _near_pairs(
    ranking: Ranking, truth: TruthTable, scoring: Scoring, least: float
) -> tuple[Ints, Ints, Floats]:
    """Detection, true box and IoU of each pair in one cell whose IoU is at least `least`."""
    first = np.searchsorted(ranking.cells, truth.cell)
    count = np.searchsorted(ranking.cells, truth.cell, side="right") - first
    count = np.minimum(count, scoring.cap).astype(np.int64)
    batches = starts_of_equals(np.cumsum(count) // _PAIRS_AT_ONCE)[1:]
    parts = []
    for boxes in np.split(np.arange(len(count)), batches):
        box = np.repeat(boxes, count[boxes])
        detection = ranking.by_cell[first[box] + place_among_equals(box)]
        crowd = truth.crowd[box] if scoring.is_coco else None
        found, true = ranking.corners[detection], truth.corners[box]
        overlap = iou(found, true, pad=scoring.pad, b_is_crowd=crowd)
        near = overlap >= least
        parts.append((detection[near], box[near], overlap[near]))
    detection, box, overlap = (np.concatenate(column) for column in zip(*parts, strict=True))
    return detection, box, overlap


def _take_best_or_none(owner: Ints, box: Ints, wanted: Bools) -> Ints:
    """VOC: a detection tries its best box alone. An ignored box is never used up."""
    best = box[np.flatnonzero(np.diff(owner, append=-1))]
    first_to_try = np.zeros(len(best), dtype=bool)
    first_to_try[np.unique(best, return_index=True)[1]] = True
    return np.where(first_to_try | ~wanted[best], best, -1)[None, None]


def _take_best_free(
    owner: Ints, box: Ints, reaches: Bools, truth: TruthTable, wanted: Bools
) -> Ints:
    """COCO: a detection takes its best free box, a wanted one first. A crowd is never used up.

    Only the detections of one cell wait for each other, so each turn serves one detection of
    every cell, at every size and threshold. Returns the box taken, or -1, for each of them.
    """
    pairs, lanes = len(owner), (len(wanted), len(reaches))
    cell = truth.cell[box[starts_of_equals(owner)]]
    by_cell = np.argsort(cell, kind="stable")
    turn = np.empty_like(cell)
    turn[by_cell] = place_among_equals(cell[by_cell])
    by_turn = np.argsort(turn[owner], kind="stable")

    taken = np.full((*lanes, len(cell)), -1)
    free = np.ones((*lanes, len(truth.cell)), dtype=bool)
    for pair in np.split(by_turn, starts_of_equals(turn[owner][by_turn]))[1:]:
        liking = pair + pairs * wanted[:, None, box[pair]]
        possible = reaches[:, pair] & free[..., box[pair]]
        starts = starts_of_equals(owner[pair])
        best = np.maximum.reduceat(np.where(possible, liking, -1), starts, axis=-1)
        chosen = np.where(best >= 0, box[best % pairs], -1)
        taken[..., owner[pair[starts]]] = chosen
        size, threshold, which = np.nonzero(chosen >= 0)
        used = chosen[size, threshold, which]
        free[size, threshold, used] = truth.crowd[used]
    return taken
