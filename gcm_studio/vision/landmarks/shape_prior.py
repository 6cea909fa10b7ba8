"""The seeds' mean shape, and how far a specimen may differ from it.

A shape is complex (landmarks), with NaN where one is lacking. The mean shape has a span of 1.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.procrustes import Complexes

_ROUNDS = 8
_SEEN = 0.7  # the weight of the seeds' own differences
_SMOOTH, _LOCAL, _ALONE = 2.0, 0.3, 0.1  # and of the kinds of bend, in the seeds' variance
_SMOOTH_REACH, _LOCAL_REACH = 0.3, 0.15  # of the span
_LEAST_EXTENT = 0.05  # of the span: neighbours that lie closer than this say little of a turn
_LEAST_SHARE = 1 / 16  # of an image's diagonal
_MIRROR_GAIN = 0.5  # a seed is a mirror image if reflecting it leaves this share of its misfit
_LEAST_VARIATION = 0.008  # of the span
_NEIGHBOURHOOD = 0.35  # of the span: the landmarks that set a patch's turn and size


@dataclass(frozen=True)
class Pose:
    """Where the mean shape lies on an image: its point z is at `centre + axis * z`."""

    centre: complex
    axis: complex  # its length is the span in pixels, and its angle the turn

    def place(self, shape: Complexes) -> Complexes:
        return self.centre + self.axis * shape

    def undo(self, points: Complexes) -> Complexes:
        return (points - self.centre) / self.axis


def span_of(shape: Complexes) -> float:
    """The greatest distance between two landmarks.

    >>> span_of(np.array([0, 3 + 4j, np.nan]))
    5.0
    """
    present = shape[~np.isnan(shape)]
    return float(np.abs(present - present[:, None]).max(initial=0.0))


def fitted_pose(shape: Complexes, points: Complexes, usual: complex) -> Pose:
    """The pose that lays `shape` on `points`. Where they cannot tell its axis, that is `usual`."""
    both = ~np.isnan(shape + points)
    source, target = shape[both], points[both]
    if not both.any():
        return Pose(complex(np.nanmean(points)), usual)
    offsets = source - source.mean()
    extent = np.vdot(offsets, offsets).real
    axis = complex(np.vdot(offsets, target) / extent) if extent > 1e-9 else usual
    axis = axis if abs(axis) > 1e-6 else usual
    return Pose(complex(target.mean() - axis * source.mean()), axis)


def aligned_seeds(shapes: Complexes, sizes: Floats) -> tuple[Complexes, list[Pose], Bools]:
    """The mean of shapes (n, landmarks), each one's pose, and which are mirror images.

    A mirror image's pose is that of its conjugate. `sizes` stand in for the spans of seeds that
    have too few landmarks to show one.
    """
    first = int(np.argmax([(~np.isnan(shape)).sum() * (span_of(shape) > 0) for shape in shapes]))
    mean = (shapes[first] - np.nanmean(shapes[first])) / (span_of(shapes[first]) or 1.0)
    share = span_of(shapes[first]) / sizes[first] or 1.0
    mirrored = np.zeros(len(shapes), np.bool_)
    for _ in range(_ROUNDS):
        misfits = np.array([[_misfit(mean, one) for one in (s, s.conj())] for s in shapes])
        mirrored = misfits[:, 1] < _MIRROR_GAIN * misfits[:, 0] - 1e-6
        if 2 * mirrored.sum() > len(shapes):
            mean = mean.conj()
            mirrored = ~mirrored & (misfits[:, 0] < _MIRROR_GAIN * misfits[:, 1] - 1e-6)
        own = np.where(mirrored[:, None], shapes.conj(), shapes)
        poses = [fitted_pose(mean, s, share * size) for s, size in zip(own, sizes, strict=True)]
        mean = np.nanmean([pose.undo(s) for pose, s in zip(poses, own, strict=True)], axis=0)
        middle = complex(mean.real.min() + mean.real.max(), mean.imag.min() + mean.imag.max()) / 2
        mean = (mean - middle) / (span_of(mean) or 1.0)
    poses = [fitted_pose(mean, s, share * size) for s, size in zip(own, sizes, strict=True)]
    return mean, poses, mirrored


def widened(mean: Complexes, poses: list[Pose], sizes: Floats) -> tuple[Complexes, list[Pose]]:
    """The same, with a longer unit if the landmarks lie in a very small part of the image.

    The cost of a search grows as the square of the image's size in that unit.
    """
    share = np.median([abs(pose.axis) for pose in poses] / sizes)
    factor = max(1.0, float(_LEAST_SHARE / share))
    return mean / factor, [Pose(pose.centre, pose.axis * factor) for pose in poses]


def _misfit(mean: Complexes, shape: Complexes) -> float:
    pose = fitted_pose(shape, mean, 1.0)
    return float(np.sqrt(np.nansum(np.abs(pose.place(shape) - mean) ** 2)))


class ShapePrior:
    """A Gaussian over shapes: the seeds' own differences, and smooth bends of the same size."""

    def __init__(self, shapes: Complexes, fallback: Complexes) -> None:
        """From aligned shapes (n, landmarks). Landmarks that all lack are as in `fallback`."""
        present = ~np.isnan(shapes)
        counts = present.sum(axis=0)
        sums = np.where(present, shapes, 0).sum(axis=0)
        self.mean: Complexes = np.where(counts > 0, sums / np.maximum(counts, 1), fallback)
        offsets = np.where(present, shapes - self.mean, 0)
        freedom = max(1, int(np.maximum(counts - 1, 0).sum()) - 2 * (len(shapes) - 1))
        variance = (np.abs(offsets) ** 2).sum() / (2 * freedom) + _LEAST_VARIATION**2
        apart = np.abs(self.mean - self.mean[:, None])
        generic = _SMOOTH * (1 + apart / _SMOOTH_REACH) * np.exp(-apart / _SMOOTH_REACH)
        generic += _LOCAL * np.exp(-apart / _LOCAL_REACH) + _ALONE * np.eye(len(apart))
        seen = offsets.view(np.float64)
        self._bends = variance * np.kron(generic, np.eye(2))
        self._bends += _SEEN * seen.T @ seen / max(1, len(shapes) - 1)
        self._near = np.exp(-0.5 * (apart / _NEIGHBOURHOOD) ** 2) + 0.02

    def covariance(self, slack: float) -> Floats:
        """Of x1, y1, x2, ... in spans, where the pose itself is uncertain by `slack`."""
        ones = np.ones_like(self.mean)
        moves = np.array([ones, 1j * ones, 2 * self.mean, 2j * self.mean]).view(np.float64)
        return np.asarray(self._bends + slack**2 * moves.T @ moves)

    def local_axes(self, points: Complexes, axis: complex) -> Complexes:
        """The turn and size of the specimen round each landmark, which differ where it bends."""
        weights = self._near * ~np.isnan(points)
        weights /= weights.sum(axis=1, keepdims=True)
        offsets = self.mean - (weights @ self.mean)[:, None]
        extent = (weights * np.abs(offsets) ** 2).sum(axis=1)
        pull = _LEAST_EXTENT**2  # toward the whole's axis
        moment = (weights * offsets.conj()) @ np.nan_to_num(points)
        return np.asarray((moment + pull * axis) / (extent + pull))
