"""Which detection takes which true box, for any number of images and classes in one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.ranking import Ranking, place_among_equals, starts_of_equals

_PAIRS_AT_ONCE = 30_000  # it bounds the memory that matching takes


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

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        """One or more, end to end."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts], -1) for f in fields(cls)))

    def take(self, rows: Ints) -> "Matches":
        return Matches(*(getattr(self, f.name).take(rows, axis=-1) for f in fields(self)))

    def within(self, detections: slice) -> "Matches":
        return self._part(*np.searchsorted(self.detection, [detections.start, detections.stop]))

    def _part(self, start: int, stop: int) -> "Matches":
        return Matches(*(getattr(self, field.name)[..., start:stop] for field in fields(self)))

    def replaced(self, stale: Bools, fresh: "Matches") -> "Matches":
        """These matches, less the stale ones and with the fresh ones, in rank order."""
        rows = _fresh_in_order(np.append(self.detection, fresh.detection), stale)
        # An edit leaves long stretches, and copying those whole is several times faster.
        old = len(stale)
        breaks = np.flatnonzero((np.diff(rows) != 1) | (rows[1:] == old)) + 1
        ends = [(int(one[0]), int(one[-1]) + 1) for one in np.split(rows, breaks) if len(one)]
        parts = [self._part(a, b) if a < old else fresh._part(a - old, b - old) for a, b in ends]
        return Matches.joined(parts or [fresh])


def _fresh_in_order(keys: Ints, stale: Bools) -> Ints:
    """The rows by rising key, without those of the first that are `stale`."""
    kept = np.flatnonzero(np.append(~stale, np.ones(len(keys) - len(stale), dtype=bool)))
    return kept[np.argsort(keys[kept], kind="stable")]


def match(ranking: Ranking, truth: TruthTable, scoring: Scoring) -> Matches:
    """Match the detections of every cell in which `truth` has boxes."""
    detection, box, overlap = _near_pairs(ranking, truth, scoring, scoring.thresholds.min())
    # Each detection's pairs end with its best. Of equal overlaps, COCO takes the last box and
    # VOC the first.
    order = np.argsort(detection)
    starts = starts_of_equals(detection[order])
    counts = np.diff(starts, append=len(order))
    owner = np.repeat(np.arange(len(starts)), counts)
    several = np.flatnonzero(counts[owner] > 1)
    pairs = order[several]
    tie = box[pairs] if scoring.is_coco else -box[pairs]
    order[several] = pairs[np.lexsort((tie, overlap[pairs], owner[several]))]
    near, box, overlap = detection[order[starts]], box[order], overlap[order]
    wanted = truth.wanted(scoring)
    if scoring.is_coco:
        reaches = overlap >= scoring.thresholds[:, None]
        matched, true, taken = take_best_free(owner, box, reaches, truth.crowd, wanted)
    else:
        taken = _take_best_or_none(owner, box, wanted[0])
        matched = (taken >= 0)[None, None]
        true = matched & wanted[0, taken]
    return Matches(near, matched, true, np.where(taken >= 0, truth.place[taken], -1))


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
    return np.where(first_to_try | ~wanted[best], best, -1)


def take_best_free(
    owner: Ints, box: Ints, reaches: Bools, crowd: Bools, wanted: Bools
) -> tuple[Bools, Bools, Ints]:
    """COCO: a detection takes its best free box, a wanted one first. A crowd is never used up.

    Returns `matched` and `true` of `Matches`, and the box behind `partner`. Each of the 44 pairs
    of a size and a threshold is one bit of an integer, so that all are matched at once.
    """
    shape = (len(wanted), len(reaches))
    bits = 1 << np.arange(np.prod(shape), dtype=np.int64).reshape(shape)
    reach, wants = bits.sum(axis=0) @ reaches, bits.sum(axis=1) @ wanted
    free, took = np.full(len(crowd), bits.sum()), np.zeros_like(reach)
    for pair in _batches(owner, box, crowd):
        boxes, owners = box[pair], owner[pair]
        possible = reach[pair] & free[boxes]
        of_wanted = possible & wants[boxes]
        starts = starts_of_equals(owners)
        any_wanted = np.bitwise_or.reduceat(of_wanted, starts)
        possible &= of_wanted | ~np.repeat(any_wanted, np.diff(starts, append=len(pair)))
        took[pair] = chosen = _last_to_have(possible, owners)
        free[boxes] &= ~np.where(crowd[boxes], 0, chosen)
    starts = starts_of_equals(owner)
    taken, shown = np.full(len(starts), -1), np.flatnonzero(took & bits[0, -1])
    taken[owner[shown]] = box[shown]
    matched, true = (np.bitwise_or.reduceat(one, starts) for one in (took, took & wants[box]))
    return _unpacked(matched, shape), _unpacked(true, shape), taken


def _last_to_have(bits: Ints, owner: Ints) -> Ints:
    """Leave each bit set only in the last of an owner's entries that has it.

    >>> _last_to_have(np.array([7, 2, 1, 3]), np.array([0, 0, 0, 1])).tolist()
    [4, 2, 1, 3]
    """
    later, step = np.zeros_like(bits), 1
    while (same := owner[step:] == owner[:-step]).any():
        later[:-step] |= (bits[step:] | later[step:]) * same
        step *= 2
    return bits & ~later


def _unpacked(bits: Ints, shape: tuple[int, int]) -> Bools:
    """(*shape, n) from the lowest bits of n integers."""
    octets: NDArray[np.uint8] = bits.astype("<i8").view(np.uint8).reshape(-1, 8).T.copy()
    rows = [octets[bit // 8] & (1 << bit % 8) != 0 for bit in range(shape[0] * shape[1])]
    return np.array(rows).reshape(*shape, len(bits))


def _batches(owner: Ints, box: Ints, crowd: Bools) -> Iterator[Ints]:
    """The pairs, in batches. A detection waits only for better ones that may use up its boxes."""
    waiting = np.arange(len(owner))
    while len(waiting):
        owners, boxes = owner[waiting], box[waiting]
        first_in_line = np.full(len(crowd), len(owner))
        np.minimum.at(first_in_line, boxes, owners)
        waits = np.zeros(len(owner), dtype=bool)
        waits[owners[(first_in_line[boxes] < owners) & ~crowd[boxes]]] = True
        yield waiting[~waits[owners]]
        waiting = waiting[waits[owners]]
