"""New curves from old: pulled, smoothed, cut, joined and patched."""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve, geodesic_offset

_PULL_VERTICES = 41
_MOST_SMOOTH_VERTICES = 4000


def distance_to(curve: Curve, point: Floats) -> float:
    return float(np.hypot(*(curve.at(curve.project(point)) - point)))


def pulled(curve: Curve, position: float, shift: Floats, reach: float) -> Curve:
    """One place moved by `shift`. The curve follows, less and less, for `reach` each way."""
    return Curve(_pull(curve, position, shift, reach)[0], closed=curve.closed)


def pulled_part(curve: Curve, position: float, shift: Floats, reach: float) -> Floats:
    """The vertices (n, 2) of `pulled` that have moved, in their order along it."""
    points, away = _pull(curve, position, shift, reach)
    moved = np.flatnonzero(np.abs(away) <= 1 + 1e-9)
    return points[moved[away[moved].argsort()]]


def _pull(curve: Curve, position: float, shift: Floats, reach: float) -> tuple[Floats, Floats]:
    """The new vertices, and how many reaches each lies after `position`."""
    share = min(reach / curve.length, 0.5)
    knots = curve.knots[: len(curve.vertices)]
    added = curve.wrap(position + np.linspace(-share, share, _PULL_VERTICES))
    # Only where vertices are sparse, or each pull would add more of them.
    after = curve.knots.searchsorted(added).clip(1, len(curve.knots) - 1)
    gaps = np.abs(added - curve.knots[[after - 1, after]]).min(axis=0)
    positions = np.union1d(knots, added[gaps > share / _PULL_VERTICES])
    away = geodesic_offset(positions, position, closed=curve.closed) / share
    weights = np.where(np.abs(away) < 1, (1 + np.cos(np.pi * away)) / 2, 0.0)
    return curve.at(positions) + weights[:, None] * shift, away


def smoothed(curve: Curve, width: float) -> Curve:
    """Without wiggles shorter than a few `width`. Open ends stay.

    A Gaussian of SD `width` is applied to the curve and again to what it took away, so that
    bends do not shrink.
    """
    width = min(width, curve.length / 20)
    count = int(min(max(2 * curve.length / width, len(curve.vertices)), _MOST_SMOOTH_VERTICES))
    points = curve.at(np.linspace(0, 1, count, endpoint=not curve.closed))
    sigma = width * count / curve.length
    half = int(np.ceil(4 * sigma))
    kernel = np.exp(-0.5 * (np.arange(-half, half + 1) / sigma) ** 2)

    def blurred(values: Floats) -> Floats:
        margins = ((half, half), (0, 0))
        if curve.closed:
            padded = np.pad(values, margins, mode="wrap")
        else:
            padded = np.pad(values, margins, mode="reflect", reflect_type="odd")
        return np.column_stack([np.convolve(v, kernel / kernel.sum(), "valid") for v in padded.T])

    once = blurred(points)
    return Curve(once + blurred(points - once), closed=curve.closed)


def cut(curve: Curve, position: float) -> list[Curve]:
    """A closed curve opens there. An open one falls in two, the longer first.

    >>> [piece.length for piece in cut(Curve([[0, 0], [4, 0]], closed=False), 0.25)]
    [3.0, 1.0]
    """
    if curve.closed:
        return [_through(curve.stretch(position, position + 1), closed=False)]
    spans = [span for span in ((0.0, position), (position, 1.0)) if span[1] - span[0] > 1e-9]
    pieces = [_through(curve.stretch(*span), closed=False) for span in spans]
    return sorted(pieces, key=lambda piece: -piece.length)


def closed_up(curve: Curve) -> Curve:
    return _through(curve.vertices, closed=True)


def end_gaps(first: Curve, second: Curve) -> Floats:
    """The distances (2, 2) from the start and end of one curve to those of another."""
    ways = first.vertices[[0, -1], None] - second.vertices[[0, -1]]
    gaps: Floats = np.linalg.norm(ways, axis=-1)
    return gaps


def joined(first: Curve, second: Curve) -> Curve:
    """Two open curves, linked at their nearest ends. It runs the way that `first` does."""
    gaps = end_gaps(first, second)
    if gaps[1].min() <= gaps[0].min():
        after = second.vertices[:: -1 if gaps[1].argmin() else 1]
        return _through(np.vstack([first.vertices, after]), closed=False)
    before = second.vertices[:: 1 if gaps[0].argmin() else -1]
    return _through(np.vstack([before, first.vertices]), closed=False)


def patched(curve: Curve, patch: Floats) -> Curve:
    """With `patch` (n, 2) in place of the stretch between its ends. The direction is kept.

    Of a closed curve's two stretches, the one that lies nearer to the patch goes.
    """
    start, end = curve.project(patch[[0, -1]]).tolist()
    if start > end:
        start, end, patch = end, start, patch[::-1]
    if curve.closed:
        probes = np.linspace(0, 1, 16)
        drawn = Curve(patch, closed=False).at(probes)
        inner = np.abs(curve.at(start + probes * (end - start)) - drawn).sum()
        outer = np.abs(curve.at(start + probes * (end - start - 1)) - drawn).sum()
        if outer < inner:
            return _through(np.vstack([curve.stretch(start, end), patch[::-1]]), closed=True)
    tail = curve.path[curve.knots > end]
    return _through(np.vstack([curve.stretch(0, start), patch, tail]), closed=curve.closed)


def _through(points: Floats, *, closed: bool) -> Curve:
    """With no vertex repeated."""
    points = points[np.concatenate([[True], np.hypot(*np.diff(points, axis=0).T) > 1e-9])]
    if closed and np.hypot(*(points[0] - points[-1])) <= 1e-9:
        points = points[:-1]
    return Curve(points, closed=closed)
