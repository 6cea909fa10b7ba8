"""Which detection takes which true box, for any number of images and classes in one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.ranking import Ranking, place_among_equals, starts_of_equals

_PAIRS_AT_ONCE = 30_000  # these two bound the memory that matching takes
_DETECTIONS_AT_ONCE = 4_000


@dataclass(frozen=True, eq=False)
class TruthTable:
    """g true boxes. Those of one cell are in their image's order."""

    cell: Ints  # (g) as in `Ranking`
    place: Ints  # (g) among the true boxes of its cell
    corners: Floats  # (g, 4)
    area: Floats  # (g)
    difficult: Bools  # (g)
    crowd: Bools  # (g)

    @classmethod
    def joined(cls, tables: Sequence["TruthTable"]) -> "TruthTable":
        """One or more tables, end to end."""
        return cls(*(np.concatenate([getattr(t, f.name) for t in tables]) for f in fields(cls)))

    def take(self, rows: Ints) -> "TruthTable":
        return TruthTable(*(getattr(self, f.name).take(rows, axis=0) for f in fields(self)))

    def replaced(self, stale: Bools, fresh: "TruthTable") -> "TruthTable":
        """These boxes, less the stale ones and with the fresh ones, in the order of their cells."""
        both = TruthTable.joined([self, fresh])
        return both.take(_fresh_in_order(both.cell, stale))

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

    def within(self, detections: slice) -> "Matches":
        part = slice(*np.searchsorted(self.detection, [detections.start, detections.stop]))
        return Matches(*(getattr(self, field.name)[..., part] for field in fields(self)))

    def replaced(self, stale: Bools, fresh: "Matches") -> "Matches":
        """These matches, less the stale ones and with the fresh ones, in rank order."""
        rows = _fresh_in_order(np.append(self.detection, fresh.detection), stale)
        # An edit leaves long stretches, and copying those whole is several times faster.
        stretches = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        parts = [slice(stretch[0], stretch[-1] + 1) for stretch in stretches if len(stretch)]

        def spliced(name: str) -> NDArray[Any]:
            both = np.concatenate([getattr(self, name), getattr(fresh, name)], axis=-1)
            return np.concatenate([both[..., part] for part in parts or [slice(0)]], axis=-1)

        return Matches(*(spliced(field.name) for field in fields(self)))


def _fresh_in_order(keys: Ints, stale: Bools) -> Ints:
    """The rows by rising key, without those of the first that are `stale`."""
    kept = np.flatnonzero(np.append(~stale, np.ones(len(keys) - len(stale), dtype=bool)))
    return kept[np.argsort(keys[kept], kind="stable")]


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
    true = matched & np.array([one.take(boxes) for one, boxes in zip(wanted, taken, strict=True)])
    partner = np.where(matched[0, -1], truth.place[taken[0, -1]], -1)
    return Matches(near, matched, true, partner)


def overlaps(ranking: Ranking, truth: TruthTable, matches: Matches, scoring: Scoring) -> Floats:
    """Each detection's IoU with the box that it took, or else the nearest in its cell."""
    detection, box, overlap = _near_pairs(ranking, truth, scoring, least=1e-12)
    partner = np.full(len(ranking.score), -1)
    partner[matches.detection] = matches.partner
    eligible = (partner[detection] < 0) | (partner[detection] == truth.place[box])
    best = np.zeros(len(partner))
    np.maximum.at(best, detection[eligible], overlap[eligible])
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
        found, true = ranking.corners.take(detection, axis=0), truth.corners.take(box, axis=0)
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

    Returns the box that each detection takes at every size and threshold, or -1.
    """
    lanes = (len(wanted), len(reaches))
    taken = np.full((*lanes, owner.max(initial=-1) + 1), -1, dtype=np.int32)
    free = np.ones((*lanes, len(truth.cell)), dtype=bool)
    for pair in _batches(owner, box, truth.crowd):
        boxes, starts = box[pair], starts_of_equals(owner[pair])
        priority = (np.arange(len(pair)) + len(pair) * wanted[:, None, boxes]).astype(np.int32)
        possible = reaches.take(pair, axis=-1) & free.take(boxes, axis=-1)
        best = np.maximum.reduceat(np.where(possible, priority, -1), starts, axis=-1)
        chosen = np.concatenate([boxes, boxes, [-1]], dtype=np.int32).take(best)
        taken[..., owner[pair[starts]]] = chosen
        size, threshold, which = np.nonzero(chosen >= 0)
        used = chosen[size, threshold, which]
        free[size, threshold, used] = truth.crowd[used]
    return taken


def _batches(owner: Ints, box: Ints, crowd: Bools) -> Iterator[Ints]:
    """The pairs, in batches. A detection waits only for better ones that may use up its boxes."""
    waiting = np.arange(len(owner))
    while len(waiting):
        owners, boxes = owner[waiting], box[waiting]
        first_in_line = np.full(len(crowd), len(owner))
        np.minimum.at(first_in_line, boxes, owners)
        waits = np.zeros(len(owner), dtype=bool)
        waits[owners[(first_in_line[boxes] < owners) & ~crowd[boxes]]] = True
        ready = waiting[~waits[owners]]
        yield from np.split(ready, starts_of_equals(owner[ready] // _DETECTIONS_AT_ONCE)[1:])
        waiting = waiting[waits[owners]]
