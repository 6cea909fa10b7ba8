"""One item's landmark marks beside their consensus, as places that can be drawn."""

import math
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.model.records import LandmarkCorrection, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import LandmarkTruth
from gcm_studio.project.review.landmark_corrections import (
    Slot,
    as_corrected,
    corrections_in_force,
    slot_of,
)

_AROUND = np.linspace(0.0, 2 * np.pi, 49)


@dataclass(frozen=True, eq=False)
class PlacedMark:
    mark: LandmarkMark  # under the landmark that it counts for
    slot: Slot  # as it was made
    correction: LandmarkCorrection | None
    point: Floats
    counted: bool
    from_mean: float  # along the curve if all marks lie on it; NaN if there is no mean


@dataclass(frozen=True, eq=False)
class Spread:
    """One landmark's mean, with one SD around it. With no SD it has neither band nor ellipse."""

    mean: Floats
    band: Floats | None = None  # (n, 2) along the curve
    ellipse: Floats | None = None  # (n, 2)
    overridden: bool = False


@dataclass(frozen=True, eq=False)
class ItemReview:
    marks: tuple[PlacedMark, ...]
    spreads: dict[str, Spread]  # by landmark

    def points_of(self, landmark: str) -> Floats:
        """Everything that is drawn for one landmark, as (n, 2)."""
        points = [placed.point for placed in self.marks if placed.mark.landmark == landmark]
        if spread := self.spreads.get(landmark):
            points += [part for part in (spread.band, spread.ellipse) if part is not None]
        return np.vstack([np.empty((0, 2)), *points])


def review_item(study: Study, truth: LandmarkTruth, item: str) -> ItemReview:
    if item not in truth.row:
        return ItemReview((), {})
    data, row = study.data(item), truth.row[item]
    curves = {one.id: data.curves.get(one.curve) for one in study.landmarks.values()}
    means = np.column_stack([truth.x[row], truth.y[row]]).tolist()
    in_force, marks = corrections_in_force(data), []
    for made in data.marks:
        correction = in_force.get(slot := slot_of(made))
        mark = as_corrected(made, correction)
        if mark.landmark not in curves or (place := mark.place(curves[mark.landmark])) is None:
            continue
        curve, column = curves[mark.landmark], truth.column[mark.landmark]
        point, distance = np.array(place), math.dist(place, means[column])
        if curve is not None and (position := mark.position_on(curve)) is not None:
            positions = np.array([position, truth.position[row, column]])
            if curve.passes_through([place, means[column]], positions).all():
                distance = (
                    abs(float(geodesic_offset(*positions, closed=curve.closed))) * curve.length
                )
        excluded = correction is not None and correction.action == "exclude"
        counted = not excluded and mark.annotator not in study.catalogue.left_out
        marks.append(PlacedMark(mark, slot, correction, point, counted, distance))

    spreads = {}
    for column in np.flatnonzero(truth.n[row]).tolist():
        landmark, mean = truth.landmarks[column], np.array(means[column])
        band = ellipse = None
        if not np.isnan(truth.sd[row, column]):
            if (curve := curves[landmark]) is not None and np.isnan(truth.rms[row, column]):
                middle, sd = truth.position[row, column], truth.sd_fraction[row, column]
                band = curve.stretch(middle - sd, middle + sd)
            else:
                ellipse = mean + _ellipse(truth.covariance[row, column])
        spreads[landmark] = Spread(mean, band, ellipse, bool(truth.overridden[row, column]))
    return ItemReview(tuple(marks), spreads)


def _ellipse(covariance: Floats) -> Floats:
    variances, axes = np.linalg.eigh(covariance)
    circle = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])
    points: Floats = circle * np.sqrt(np.maximum(variances, 0.0)) @ axes.T
    return points
