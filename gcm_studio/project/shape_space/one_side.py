"""Brings configurations to one side: reflects them, and relabels paired landmarks and curves."""

from dataclasses import replace

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.configuration_set import ConfigurationSet
from gcm_studio.project.orientation.sides import Reflections, curve_partners
from gcm_studio.text import quoted

_REFLECTION = (1.0, -1.0)


def on_one_side(study: Study, found: ConfigurationSet, sides: Reflections) -> ConfigurationSet:
    """Reflected specimens have their y negated, so only their shapes and sizes keep a meaning."""
    reflected = np.array([item in sides.items for item in found.items], np.bool_)
    if not reflected.any():
        return found
    relabelled = np.array([item in sides.relabelled for item in found.items], np.bool_)
    order = np.r_[sides.order, len(sides.order) : len(found.point_names)]
    curves, pairs = [], curve_partners(study)
    by_name = {curve.name: curve for curve in found.curves}
    for curve in found.curves:
        name, step = pairs.get(curve.name, (curve.name, 1))
        partner = by_name.get(name, curve)
        if relabelled.any() and len(partner.columns) != len(curve.columns):
            raise StudioError(
                f"The paired curves {quoted(curve.name)} and {quoted(name)} change places on a "
                "reflected specimen. Give them the same number of semilandmarks in the protocol."
            )
        if relabelled.any():
            order[curve.columns] = partner.columns[::step]
        real = [(partner if swap else curve).real[row] for row, swap in enumerate(relabelled)]
        for row in np.flatnonzero(reflected).tolist():
            if (own := real[row]) is not None:
                real[row] = Curve(own.vertices * _REFLECTION, closed=own.closed)
        curves.append(replace(curve, real=real))
    points = found.points.copy()
    points[reflected] *= _REFLECTION
    points[relabelled] = points[relabelled][:, order]
    return replace(found, points=points, curves=tuple(curves))
