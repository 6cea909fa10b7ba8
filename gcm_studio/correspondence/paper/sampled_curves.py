"""Curves as the paper's methods see them: points and curvature, with derivatives along them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # which loads its parts on first use

from gcm_studio.correspondence.paper.control_nodes import interpolate
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import Complexes, as_complex, mean_shape, preshapes
from gcm_studio.metrics.gcm.parameterisation import Parameterisation

_STEPS = 512


@dataclass(frozen=True, eq=False)
class Traces:
    """n curves at equal steps of length, each in its own way, and lying roughly alike."""

    points: Complexes  # (n, steps + 1), for curves of length 1
    bends: Floats  # (n, steps + 1)
    origin: Floats  # (n, 1) the `along` of the first step
    closed: bool

    @classmethod
    def of(
        cls, curves: Sequence[Curve], start: Parameterisation, mirrored: Bools, reach: float
    ) -> "Traces":
        """A bend is the angle between the chords to the points `reach` behind and ahead."""
        closed = start.closed
        origin = start.rising[:, :1] if closed else np.minimum(start.way, 0.0)[:, None]
        positions = start.way[:, None] * (origin + np.linspace(0.0, 1.0, _STEPS + 1))
        pairs = zip(curves, positions, strict=True)
        points = np.array([as_complex(curve.at(row)) / curve.length for curve, row in pairs])
        points[mirrored] = points[mirrored].conj()
        shapes = preshapes(interpolate(points, start.rising - origin, closed)[0])
        points *= np.exp(-1j * np.angle(shapes @ mean_shape(shapes).conj()))[:, None]
        return cls(points, _bends(points, round(reach * _STEPS), closed), origin, closed)

    def at(self, along: Floats) -> "Samples":
        points, tangents = interpolate(self.points, along - self.origin, self.closed)
        return Samples(self, along, points, tangents)


@dataclass(frozen=True, eq=False)
class Samples:
    """The m corresponding points of n curves."""

    traces: Traces
    along: Floats  # (n, m) rising fractions of length
    points: Complexes
    tangents: Complexes  # the derivative of `points` by `along`

    def bends(self) -> tuple[Floats, Floats]:
        """The bends (n, m), and their derivative by `along`."""
        return interpolate(self.traces.bends, self.along - self.traces.origin, self.traces.closed)

    def pull_back(self, gradient: Complexes) -> Floats:
        """From a gradient by the points, as ∂/∂x + i ∂/∂y, to the gradient by `along`."""
        return gradient.real * self.tangents.real + gradient.imag * self.tangents.imag


def _bends(points: Complexes, reach: int, closed: bool) -> Floats:
    """An open curve is continued by its own image through each end, where it then has no bend."""
    margin = 3 * reach
    if closed:
        longer = np.pad(points[:, :-1], ((0, 0), (margin, margin + 1)), "wrap")
    else:
        longer = np.pad(points, ((0, 0), (margin, margin)), "reflect", reflect_type="odd")
    chords = longer[:, reach:] - longer[:, :-reach]
    angles = np.angle(chords[:, reach:] * chords[:, :-reach].conj())
    smooth: Floats = scipy.ndimage.gaussian_filter1d(angles, reach / 4, axis=1)
    return np.ascontiguousarray(smooth[:, 2 * reach : -2 * reach])
