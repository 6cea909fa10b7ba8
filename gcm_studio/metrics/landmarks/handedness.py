"""Tells configurations of landmarks from their mirror images. NaN is no mark.

Each configuration is fitted to the set's typical shape, and to that shape reflected. Distances are
full Procrustes distances, on the landmarks that both have.
"""

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.procrustes import Complexes, unit_size
from gcm_studio.metrics.landmarks.robust import NO_POINT, median_point

_FEWEST_LANDMARKS = 3
_GAIN = 2.0  # one side must fit this many times closer than the other
_SEPARATION = 5.0  # the two sides must lie this many SDs apart, along the line between them
_FEW_SHAPES = 8  # so many can fall into two close groups by chance, and need twice the separation
_LEAST_SD = 0.005  # identical shapes do not make a slight bend a side
_SD_A_MAD = 1.4826
_LANDMARKS_A_STRAY = 6  # one in so many may be misplaced
_MOST_SHAPES, _TRIALS, _ROUNDS = 200, 9, 3  # for the typical shape


def handedness(shapes: Complexes) -> Ints:
    """For shapes (n, landmarks): 1 as most are, -1 for a mirror image, and 0 if it cannot be told.

    It cannot where the landmarks lie so near a line that ordinary variation crosses it, or where
    a shape fits neither side. Of two equal halves, that of the first shape counts as 1.

    >>> flag = np.array([0, 4j, 2 + 3j, 2j])
    >>> handedness(np.array([flag, flag.conj(), 2j * flag, np.arange(4.0)])).tolist()
    [1, -1, 1, 0]
    """
    hands = np.zeros(len(shapes), dtype=np.int64)
    placed = ~np.isnan(shapes)
    usable = (placed.sum(axis=1) >= _FEWEST_LANDMARKS) & _preshapes(shapes, placed).any(axis=1)
    if usable.sum() < 2:
        return hands
    shapes = shapes[usable]
    typical = _typical(shapes[:: len(shapes) // _MOST_SHAPES + 1])
    shared = ~np.isnan(shapes + typical)
    least_apart = _SEPARATION * _sd_across(shapes, typical) * (1 + _FEW_SHAPES / (len(shapes) - 1))
    scatter = float(np.median(_nearer_side(shapes, typical)[1]))

    found = np.zeros(len(shapes), dtype=np.int64)
    for without_strays in (False, True):
        votes = np.zeros_like(found)
        for hand, side in ((1, typical), (-1, typical.conj())):
            used = _inliers(shapes, side) if without_strays else shared
            least = np.maximum(least_apart, _SEPARATION * _sd_of_part(typical, used, scatter))
            votes += hand * _fits(shapes, side, used, least)
        found = np.where(found, found, votes)
    told = found[found != 0]
    hands[usable] = found * (np.sign(told.sum()) or (told[0] if len(told) else 1))
    return hands


def _preshapes(shapes: Complexes, used: Bools) -> Complexes:
    """Centred and scaled on the landmarks used, and 0 at the others."""
    points = np.where(used, shapes, 0)
    centre = points.sum(axis=1, keepdims=True) / np.maximum(used.sum(axis=1, keepdims=True), 1)
    return unit_size(np.where(used, points - centre, 0))


def _distance(one: Complexes, other: Complexes) -> Floats:
    cosine = np.abs((one * other.conj()).sum(axis=1))
    return np.asarray(np.sqrt(np.maximum(1 - cosine**2, 0.0)))


def _sd_across(shapes: Complexes, typical: Complexes) -> float:
    """A robust SD of the shapes about their side, along the line that joins the two sides."""
    used = ~np.isnan(shapes + typical)
    own, target = _preshapes(shapes, used), _preshapes(typical, used)
    apart = _distance(target, target.conj())
    lead = np.abs(_distance(own, target) ** 2 - _distance(own, target.conj()) ** 2)
    told = (used.sum(axis=1) >= _FEWEST_LANDMARKS) & (apart > _LEAST_SD)
    if not told.any():
        return np.inf
    offsets = (lead[told] / apart[told] - apart[told]) / 2
    return max(_SD_A_MAD * float(np.median(np.abs(offsets))), _LEAST_SD)


def _sd_of_part(typical: Complexes, used: Bools, scatter: float) -> Floats:
    """The like of `_sd_across` where landmarks are missing, or else 0.

    A part has a line of its own, so it gets a landmark's share of the set's median distance.
    The smaller the part, the more that changes its shape.
    """
    placed = ~np.isnan(typical)
    whole = np.broadcast_to(_preshapes(typical[None], placed[None]), used.shape)
    size = np.abs((_preshapes(whole, used) * whole.conj()).sum(axis=1))
    sd = scatter / np.sqrt(max(placed.sum() - 2, 1)) / np.maximum(size, 1e-9)
    return np.where(used.sum(axis=1) < placed.sum(), sd, 0.0)


def _fits(shapes: Complexes, side: Complexes, used: Bools, least_apart: Floats) -> Bools:
    """Which shapes clearly belong to this side, and not to its mirror image."""
    own, target = _preshapes(shapes, used), _preshapes(side, used)
    near, far = _distance(own, target), _distance(own, target.conj())
    apart = _distance(target, target.conj())
    return np.asarray((_GAIN * near < np.minimum(far, apart)) & (apart > least_apart))


def _nearer_side(shapes: Complexes, typical: Complexes) -> tuple[Complexes, Floats]:
    """The shapes, reflected where that fits better, and their distances from the typical one."""
    used = ~np.isnan(shapes + typical)
    own, target = _preshapes(shapes, used), _preshapes(typical, used)
    direct, reflected = _distance(own, target), _distance(own.conj(), target)
    nearer = np.where((reflected < direct)[:, None], shapes.conj(), shapes)
    enough = used.sum(axis=1) >= _FEWEST_LANDMARKS
    return nearer, np.where(enough, np.minimum(direct, reflected), 1.0)


def _laid_on(shapes: Complexes, target: Complexes) -> Complexes:
    """Moved, turned and scaled onto the target, with the landmarks that it lacks."""
    used = ~np.isnan(shapes + target)
    weight = used / np.maximum(used.sum(axis=1, keepdims=True), 1)

    def mean(values: Complexes) -> Complexes:
        return np.asarray((weight * np.where(used, values, 0)).sum(axis=1, keepdims=True))

    centred = shapes - mean(shapes)
    with np.errstate(invalid="ignore", divide="ignore"):
        turn = mean(centred.conj() * target) / mean(centred.conj() * centred)
        laid = np.add(mean(target), turn * centred)
    return np.where(np.isfinite(laid), laid, NO_POINT)


def _typical(shapes: Complexes) -> Complexes:
    """The median shape, once all are reflected to one side."""
    fullest = shapes[np.argsort(np.isnan(shapes).sum(axis=1), kind="stable")[:_TRIALS]]
    distances = [np.median(_nearer_side(shapes, start)[1]) for start in fullest]
    typical: Complexes = fullest[np.argmin(distances)]
    for _ in range(_ROUNDS):
        typical = median_point(_laid_on(_nearer_side(shapes, typical)[0], typical))
    return typical


def _inliers(shapes: Complexes, side: Complexes) -> Bools:
    """Each shape's landmarks, less the few that lie farthest from their places on this side."""
    errors = np.abs(_laid_on(shapes, side) - side)
    count = (~np.isnan(errors)).sum(axis=1, keepdims=True)
    rank = errors.argsort(axis=1).argsort(axis=1)
    return np.asarray(rank < count - count // _LANDMARKS_A_STRAY)
