"""Brings configurations to one side: reflects them, and relabels paired landmarks and curves."""

from dataclasses import replace

import numpy as np

from gcm_studio.geometry.arrays import Ints
from gcm_studio.geometry.curve import Curve
from gcm_studio.project.configurations.configuration_set import ConfigurationSet, SampledCurve
from gcm_studio.project.orientation.sides import Reflections

_REFLECTION = (1.0, -1.0)


def on_one_side(found: ConfigurationSet, sides: Reflections) -> ConfigurationSet:
    """Reflected specimens have their y negated, so only their shapes and sizes keep a meaning."""
    reflected = np.array([item in sides.items for item in found.items], np.bool_)
    if not reflected.any():
        return found
    relabelled = np.array([item in sides.relabelled for item in found.items], np.bool_)
    order = np.r_[sides.order, len(sides.order) : len(found.point_names)]
    curves = []
    for curve in found.curves:
        partner, columns = _partner(curve, found, sides.order)
        order[curve.columns] = columns
        real = [(partner if swap else curve).real[row] for row, swap in enumerate(relabelled)]
        for row in np.flatnonzero(reflected).tolist():
            if (own := real[row]) is not None:
                real[row] = Curve(own.vertices * _REFLECTION, closed=own.closed)
        curves.append(replace(curve, real=real))
    points = found.points.copy()
    points[reflected] *= _REFLECTION
    points[relabelled] = points[relabelled][:, order]
    return replace(found, points=points, curves=tuple(curves))


def _partner(
    curve: SampledCurve, found: ConfigurationSet, pairs: Ints
) -> tuple[SampledCurve, Ints]:
    """The curve through the partners of this one's landmarks, and its columns in the same order."""

    def landmarks(each: SampledCurve) -> list[int]:
        return [column for column in each.path.tolist() if column < len(pairs)]

    wanted = pairs[landmarks(curve)].tolist()
    if wanted != landmarks(curve):
        for other in (curve, *found.curves):
            if (other.closed, len(other.columns)) == (curve.closed, len(curve.columns)):
                if landmarks(other) == wanted:
                    return other, other.columns
                if landmarks(other) == wanted[::-1] and not curve.closed:
                    return other, other.columns[::-1]
    return curve, curve.columns
