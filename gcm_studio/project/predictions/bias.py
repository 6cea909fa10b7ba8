"""A run's systematic error: on the mean shape, in centroid size and in the shape space."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.metrics.landmarks.robust import NO_POINT
from gcm_studio.metrics.predictions.bias import (
    FEWEST,
    ellipse_outlines,
    mean_and_turns,
    mean_offsets,
    shape_shifts,
    size_changes,
)
from gcm_studio.metrics.predictions.difference import ALPHA, difference_intervals
from gcm_studio.metrics.predictions.gross_errors import far_predictions
from gcm_studio.metrics.shape_space.gpa import as_points
from gcm_studio.model.study import Study
from gcm_studio.project.orientation.mirror_images import MOST_NAMED
from gcm_studio.project.orientation.sides import reflections
from gcm_studio.project.orientation.y_direction import flip_remarks, names_in_order, y_direction
from gcm_studio.project.predictions.comparison import or_null, unit_of
from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.project.predictions.pairing import PairedLandmarks
from gcm_studio.text import counted, listed

_COMPONENTS = 3
_LONGEST_ARROW, _WIDEST_ELLIPSE, _MOST_MAGNIFIED = 0.08, 0.08, 50  # the first two of the span


@dataclass(frozen=True)
class Shift:
    """The mean change from the truth to the predictions."""

    name: str
    value: float
    interval: tuple[float, float] | None  # 95%

    def describe(self, unit: str) -> str:
        ends = self.interval and " (95% interval {:+.2f} to {:+.2f})".format(*self.interval)
        return f"{self.value:+.2f}{unit}{ends or ''}"


@dataclass(frozen=True, eq=False)
class Bias:
    """k landmarks, in `unit` and in the frame of the mean shape. NaN is unknown."""

    unit: str
    y_up: bool
    landmarks: tuple[str, ...]  # ids
    names: Sequence[str]
    links: Sequence[tuple[int, int]]  # the wireframe
    mean_shape: Floats  # (k, 2) of the truth
    offsets: Floats  # (k, 2) the mean of prediction less truth, without gross errors
    covariances: Floats  # (k, 2, 2)
    counts: Ints
    p_values: Floats  # adjusted for the number of landmarks
    size: Shift | None  # in % of centroid size
    components: Sequence[Shift]  # in SDs of the truth's first principal components
    shape_shift: float  # of the mean shape, over the specimens' RMS distance from it
    shape_error: float  # the RMS distance of a predicted shape from its truth, likewise
    remarks: list[str]

    @property
    def biased(self) -> Bools:
        return self.p_values < ALPHA

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.linalg.norm(self.offsets, axis=1))

    @property
    def magnify(self) -> int:
        """A factor at which the arrows can be seen, and most ellipses keep apart."""
        known = self.counts > 0
        if not known.any():
            return 1
        span = np.ptp(self.mean_shape[known], axis=0).max()
        radius = np.median(np.abs(ellipse_outlines(self.covariances[known])).max(axis=(1, 2)))
        need = max(self.lengths[known].max() / _LONGEST_ARROW, radius / _WIDEST_ELLIPSE)
        return int(np.clip(span / need, 1, _MOST_MAGNIFIED)) if need else 1

    def ellipses(self, magnify: float = 1) -> Floats:
        """(k, 65, 2) outlines round the arrows' tips, each holding 95% of the predictions."""
        outlines = self.offsets[:, None] + ellipse_outlines(self.covariances)
        return self.mean_shape[:, None] + magnify * outlines

    @property
    def sentence(self) -> str:
        tested = int(np.isfinite(self.p_values).sum())
        if not tested:
            return f"A test of bias needs {FEWEST} specimens that are marked and predicted."
        parts = [f"No bias was found on {counted(tested, 'landmark')}."]
        if worst := [k for k in np.argsort(-self.lengths).tolist() if self.biased[k]]:
            named = listed(
                (f"{self.names[k]} ({self.lengths[k]:.3g} {self.unit})" for k in worst), 4
            )
            parts = [f"Biased on {len(worst)} of {counted(tested, 'landmark')}: {named}."]
        if self.size:
            parts.append(f"Centroid size changes by {self.size.describe('%')}.")
        if self.components:
            parts.append(
                f"The mean shape moves by {self.shape_shift:.0%} of the variation between "
                f"specimens, and along PC1 by {self.components[0].describe(' SD')}."
            )
        return " ".join(parts)

    def as_json(self) -> dict[str, Any]:
        landmarks = {
            name: {
                "offset": [or_null(one) for one in self.offsets[k]],
                "covariance": [[or_null(one) for one in row] for row in self.covariances[k]],
                "points": int(self.counts[k]),
                "p": or_null(self.p_values[k]),
                "biased": bool(self.biased[k]),
            }
            for k, name in enumerate(self.names)
        }
        return {
            "unit": self.unit,
            "y_up": self.y_up,
            "per_landmark": landmarks,
            "centroid_size_percent": self.size and asdict(self.size),
            "components": [asdict(one) for one in self.components],
            "shape_shift": or_null(self.shape_shift),
            "shape_error": or_null(self.shape_error),
            "finding": self.sentence,
            "notes": self.remarks,
        }


def bias_of(study: Study, pairs: PairedLandmarks, wanted: ErrorUnit | None = None) -> Bias:
    unit = unit_of(pairs, wanted)
    truth, predicted = as_complex(pairs.truth), as_complex(pairs.predicted)
    gross = far_predictions(truth, predicted, pairs.size).gross
    layers = np.stack([truth, predicted, np.where(gross, NO_POINT, predicted)])
    layers, reflected, remarks = _on_one_side(study, pairs, layers * unit.factors[:, None])
    truth, predicted, usual = layers
    mean, turns = np.full(truth.shape[1], NO_POINT), np.ones(len(truth), np.complex128)
    if len(truth):
        mean, turns = mean_and_turns(truth, ~reflected)
    offsets = mean_offsets((usual - truth) * turns[:, None])

    offered = ~np.isnan(truth + predicted).all(axis=0)
    shapes = shape_shifts(truth[:, offered], predicted[:, offered], mean[offered])
    sizes, components = 100 * size_changes(truth, predicted), []
    if shapes:
        shares = enumerate(shapes.explained[:_COMPONENTS], start=1)
        components = _shifts(
            [f"PC{n} ({one:.1%})" for n, one in shares], shapes.along[:, :_COMPONENTS]
        )
        if lacking := len(truth) - len(shapes.along):
            remarks.append(
                f"The shape space leaves out {counted(lacking, 'specimen')} with a point missing."
            )
    if count := int(gross.sum()):
        remarks.append(
            f"The offsets leave out {counted(count, 'gross error')}. Size and shape include them."
        )
    column = {one: k for k, one in enumerate(pairs.landmarks)}
    return Bias(
        unit=unit.name,
        y_up=y_direction(study).y_up,
        landmarks=tuple(pairs.landmarks),
        names=[study.landmarks[one].name for one in pairs.landmarks],
        links=[(column[a], column[b]) for a, b in study.catalogue.links if {a, b} <= column.keys()],
        mean_shape=as_points(mean),
        offsets=offsets.mean,
        covariances=offsets.covariance,
        counts=offsets.counts,
        p_values=offsets.p_values,
        size=_shifts(["Centroid size"], sizes[:, None])[0] if len(sizes) else None,
        components=components,
        shape_shift=shapes.shift if shapes else np.nan,
        shape_error=shapes.error if shapes else np.nan,
        remarks=[unit.remark, *remarks] if unit.remark else remarks,
    )


def _shifts(names: list[str], changes: Floats) -> list[Shift]:
    ends = difference_intervals(changes, np.ones(changes.shape, np.int64)).tolist()
    return [
        Shift(name, mean, None if np.isnan(low) else (low, high))
        for name, mean, (low, high) in zip(names, changes.mean(axis=0).tolist(), ends, strict=True)
    ]


def _on_one_side(
    study: Study, pairs: PairedLandmarks, layers: Complexes
) -> tuple[Complexes, Bools, list[str]]:
    """Points (layers, specimens, landmarks) with one direction of y and no mirror images."""
    sides, items = reflections(study), set(pairs.items)
    turned_over = sides.items ^ y_direction(study).flipped
    reflected = np.array([item in turned_over for item in pairs.items], np.bool_)
    relabelled = np.array([item in sides.relabelled for item in pairs.items], np.bool_)
    column = {one: n for n, one in enumerate(study.landmarks)}
    columns = [column[one] for one in pairs.landmarks]
    whole = np.full((*layers.shape[:2], len(column)), NO_POINT)
    whole[..., columns] = np.where(reflected[:, None], layers.conj(), layers)
    whole[:, relabelled] = whole[:, relabelled][..., sides.order]
    remarks = flip_remarks(study, items)
    if mirrored := sides.items & items:
        names = names_in_order(study, mirrored, MOST_NAMED)
        remarks.append(f"Reflected {counted(len(mirrored), 'mirror image')}: {names}.")
    return whole[..., columns], reflected, remarks + sides.remarks(study, items)
