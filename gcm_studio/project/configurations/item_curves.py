"""Semilandmarks on the curves that belong to the specimens: outlines, and imported curves."""

from collections import Counter

import numpy as np

from gcm_studio.correspondence.handmade import spaced_between
from gcm_studio.correspondence.landmark_order import read_order
from gcm_studio.correspondence.method import Options
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import TpsLines
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.configuration_set import CurveSamples
from gcm_studio.project.correspondences.curve_sets import (
    columns_on,
    curve_set,
    curves_named,
    of_commoner_kind,
)

_MOST_DIGITISED = 300  # points: a TPS curve with more was traced pixel by pixel


def digitised_count(study: Study, name: str) -> int | None:
    """The usual number of points of a curve that came under CURVES= in a TPS file."""
    curves = curves_named(study, name)
    for item in curves:
        lines = study.data(item).records.get((TpsLines.kind, item))
        if isinstance(lines, TpsLines) and name in lines.curves:
            ((count, _),) = Counter(len(each.vertices) for each in curves.values()).most_common(1)
            return count if count <= _MOST_DIGITISED else None
    return None


def sample_item_curve(
    study: Study, name: str, positions: Floats, count: int | None
) -> CurveSamples:
    """Equally spaced between the curve's landmarks, whose `positions` are (items, landmarks).

    A TPS curve keeps its points, start and direction, as they were digitised to correspond.
    Another curve with no landmark on it is aligned by its shape.
    """
    curves = of_commoner_kind(curves_named(study, name))
    closed = next(iter(curves.values())).closed
    having = np.array([item in curves for item in study.items])
    columns = np.array(columns_on(study, name), np.int64)
    marks, digitised = positions[having][:, columns], digitised_count(study, name)
    count = count or digitised or Options.points
    path: list[int | None] = [None] * count
    even = np.linspace(0.0, 1.0, count, endpoint=not closed)
    if digitised:
        found = np.array([_as_digitised(own, even) for own in curves.values()])
    elif not np.isnan(marks).all():
        order = read_order(marks, curve_set(study, name).alignment, closed)
        path += [None] * len(order.landmarks)
        knots, along = spaced_between(order, len(path), closed)
        index = np.round(knots * (len(path) - (not closed))).astype(np.int64) % len(path)
        for place, column in zip(index.tolist(), columns[order.landmarks].tolist(), strict=True):
            path[place] = column
        at = order.alignment.positions(np.delete(along, index, axis=1), closed)
        found = np.array([own.at(row) for own, row in zip(curves.values(), at, strict=True)])
        found[np.isnan(order.along).all(axis=1)] = np.nan
    else:
        at = curve_set(study, name).alignment.positions(even, closed)
        found = np.array([own.at(row) for own, row in zip(curves.values(), at, strict=True)])
    points = np.full((len(having), count, 2), np.nan)
    points[having] = found
    real = [curves.get(item) for item in study.items]
    return CurveSamples(name, closed, points, np.full(points.shape[:2], np.nan), path, real)


def _as_digitised(curve: Curve, even: Floats) -> Floats:
    return curve.vertices if len(curve.vertices) == len(even) else curve.at(even)
