"""What an elastic match compares at each place on a curve: where it lies, and how it bends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.correspondence.alignment import Alignment
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import Complexes, as_complex

Singles = NDArray[np.float32]

SCALES = (0.004, 0.01, 0.025, 0.06)  # the chords that measure direction, as fractions of length
POSITION_FEATURES = 2  # the first features are x and y
_PLACE_WEIGHT, _TANGENT_WEIGHT, _BEND_WEIGHT = 3.0, 1.0, 6.0


@dataclass(frozen=True, eq=False)
class ResampledCurves:
    """n curves at equal steps of length from their aligned starts, mirror images turned back.

    Each array has steps + 1 samples a curve; on a closed curve the last repeats the first.
    """

    points: Complexes  # (n, samples)
    tangents: Complexes  # (n, scales, samples), shorter than 1 where the curve turns
    bends: Floats  # (n, scales, samples): twice the sine of half the angle turned
    closed: bool

    @classmethod
    def of(cls, curves: Sequence[Curve], alignment: Alignment, steps: int) -> "ResampledCurves":
        closed = curves[0].closed
        positions = alignment.positions(np.linspace(0.0, 1.0, steps + 1), closed)
        points = as_complex(np.array([c.at(p) for c, p in zip(curves, positions, strict=True)]))
        points -= points.mean(axis=1, keepdims=True)
        points[alignment.mirrored] = points[alignment.mirrored].conj()
        reach = np.maximum(1, np.round(np.array(SCALES) * steps)).astype(np.int64)[:, None]
        here = np.arange(steps + 1)
        if closed:
            ahead = _unit(points[:, (here + reach) % steps] - points[:, None])
            behind = _unit(points[:, None] - points[:, (here - reach) % steps])
        else:
            ahead = _unit(points[:, np.minimum(here + reach, steps)] - points[:, None])
            behind = _unit(points[:, None] - points[:, np.maximum(here - reach, 0)])
            ahead[..., -1], behind[..., 0] = behind[..., -1], ahead[..., 0]
        bends = 2 * np.sin(np.angle(ahead * behind.conj()) / 2)
        return cls(points, (ahead + behind) / 2, bends, closed)

    @property
    def steps(self) -> int:
        return int(self.points.shape[1]) - 1

    def part(self, rows: slice | NDArray[np.int64]) -> "ResampledCurves":
        return ResampledCurves(
            self.points[rows], self.tangents[rows], self.bends[rows], self.closed
        )

    def points_at(self, along: Floats) -> Complexes:
        """The points (n, m) at fractions of length (n, m)."""
        return between(self.points[:, None], along, self.closed)[:, 0]

    def features(self, along: Floats, target: Complexes) -> Singles:
        """Weighted features (n, k, samples), of each curve laid over a target (m).

        The points at `along` (n, m) are the ones that are fitted, and the target has RMS size 1.
        """
        matched = self.points_at(along)
        centre = matched.mean(axis=1, keepdims=True)
        size = np.maximum((matched - centre).std(axis=1, keepdims=True), 1e-300)
        turn = np.exp(-1j * np.angle((matched - centre) @ target.conj()))[:, None]
        place = ((self.points - centre) / size * turn * np.sqrt(_PLACE_WEIGHT))[:, None]
        tangents = self.tangents * (turn[:, None] * np.sqrt(_TANGENT_WEIGHT / len(SCALES)))
        bends = self.bends * np.sqrt(_BEND_WEIGHT / len(SCALES))
        parts = [place.real, place.imag, tangents.real, tangents.imag, bends]
        return np.concatenate(parts, axis=1, dtype=np.float32)


def between(values: NDArray[Any], along: Floats, closed: bool) -> NDArray[Any]:
    """Sampled values (n, k, samples) at fractions of length (n, m), as (n, k, m)."""
    steps = values.shape[-1] - 1
    scaled = (along % 1.0 if closed else np.clip(along, 0.0, 1.0)) * steps
    first = np.minimum(scaled.astype(np.int64), steps - 1)
    shapes = np.arange(len(values))[:, None]
    low, high = values[shapes, :, first], values[shapes, :, first + 1]
    return np.asarray(low + (high - low) * (scaled - first)[..., None]).swapaxes(1, 2)


def towards_mean(shapes: Complexes, previous: Complexes | None = None) -> Complexes:
    """One step towards the Procrustes mean of shapes (n, m), centred and of RMS size 1."""
    shapes = _rms_one(shapes)
    target = shapes[0] if previous is None else previous
    turns = np.exp(-1j * np.angle(shapes @ target.conj()))
    return _rms_one(turns @ shapes)


def _rms_one(shapes: Complexes) -> Complexes:
    centred = shapes - shapes.mean(axis=-1, keepdims=True)
    scaled: Complexes = centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-300)
    return scaled


def _unit(chords: Complexes) -> Complexes:
    unit: Complexes = chords / np.maximum(np.abs(chords), 1e-300)
    return unit
