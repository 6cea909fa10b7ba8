"""The mean of several traces of one curve, and how far each lies across it."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve, geodesic_offset

_VERTICES = 240  # of a mean
_FURTHEST = 0.1  # of the length: a nearest point further along than this is on another stretch


def mean_curve(curves: Sequence[Curve]) -> Curve:
    """The mean of curves that start alike and run one way. A lone curve is its own mean.

    Points at equal fractions of length are averaged first. Each then moves to the mean of the
    curves' nearest points, so that a detour in one trace does not cut the corners of the rest.
    """
    first = curves[0]
    if all(curve == first for curve in curves):
        return first
    even = np.linspace(0.0, 1.0, _VERTICES, endpoint=not first.closed)
    rough = np.mean([curve.at(even) for curve in curves], axis=0)
    mean = np.mean([_nearest(curve, rough, even) for curve in curves], axis=0)
    ends = [0] if first.closed else [0, -1]
    mean[ends] = rough[ends]
    return Curve(mean, closed=first.closed) if np.ptp(mean, axis=0).any() else first


def normals_at(curve: Curve, positions: Floats) -> Floats:
    """Unit vectors (m, 2) across a curve."""
    way = curve.at(positions + 1 / _VERTICES) - curve.at(positions - 1 / _VERTICES)
    return np.asarray(way[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*way.T), 1e-100)[:, None])


def offsets_across(mean: Curve, positions: Floats, trace: Curve) -> Floats:
    """The signed distance (m) of a trace from positions on the mean, along the mean's normals."""
    points = mean.at(positions)
    gaps = _nearest(trace, points, positions) - points
    return np.asarray((gaps * normals_at(mean, positions)).sum(axis=1))


def run_as(curve: Curve, other: Curve) -> Curve:
    """A curve with no tied end, reversed or, if closed, begun anew so that it matches another."""
    if curve.closed:
        start = float(curve.project(other.vertices[0]))
        return Curve(curve.stretch(start, start + 1)[:-1], closed=True)
    even = np.linspace(0.0, 1.0, 9)
    own, theirs = curve.at(even), other.at(even)
    is_backward = np.square(own[::-1] - theirs).sum() < np.square(own - theirs).sum()
    return Curve(curve.vertices[::-1], closed=False) if is_backward else curve


def _nearest(curve: Curve, points: Floats, expected: Floats) -> Floats:
    found = curve.project(points)
    is_near = np.abs(geodesic_offset(found, expected, closed=curve.closed)) <= _FURTHEST
    return curve.at(np.where(is_near, found, expected))
