"""`evaluate_correspondence`: gcm with no project."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.metrics.gcm.euclidean import Carried, chord_sums
from gcm_studio.metrics.gcm.geodesic import (
    GcmFigure,
    carry_landmark,
    count_terms,
    geodesic,
    mahalanobis,
)
from gcm_studio.metrics.gcm.parameterisation import Parameterisation, unwrap
from gcm_studio.model.settings import Settings
from gcm_studio.project.arrays.arguments import as_list, as_numbers

_SIGMA_FLOOR = Settings().sigma_floor


def evaluate_correspondence(
    curves: Iterable[ArrayLike],
    correspondence: ArrayLike,
    landmarks: ArrayLike,
    *,
    closed: bool,
    sigma: ArrayLike | None = None,
    sigma_floor: float = _SIGMA_FLOOR,
) -> dict[str, Any]:
    """The gcm of a correspondence: overall, "by_landmark" and "by_shape".

    A position is a fraction of a curve's length from its first vertex. A point is moved to the
    nearest place on its curve. An undefined figure is None, or NaN in an array.

    Args:
        curves: For each of n specimens, (vertices, 2).
        correspondence: Positions (n, points), or points (n, points, 2).
        landmarks: The true positions (n, landmarks), or points (n, landmarks, 2). NaN is absent.
        closed: Whether the curves are closed.
        sigma: The annotators' SD as a fraction of length, for "mahalanobis": (n, landmarks),
            (landmarks) or one number. NaN is unknown.
        sigma_floor: The least σ.
    """
    shapes = _curves(curves, closed)
    run = _positions("correspondence", correspondence, shapes)
    truth = _positions("landmarks", landmarks, shapes)
    for row, own in enumerate(run):
        try:
            unwrap(own, closed)
        except ValueError as error:
            raise StudioError(f"correspondence[{row}]: it {error}.") from None
    gamma = Parameterisation.of(run, bool(closed))
    t, sums = np.stack([carry_landmark(gamma, column) for column in truth.T], axis=-1)
    fraction = GcmFigure(sums, count_terms(truth))
    chords = chord_sums(Carried(shapes, gamma, truth, t)).sums
    figures = {
        "geodesic_fraction": fraction,
        "geodesic": geodesic(fraction, np.array([curve.length for curve in shapes])),
        "euclidean": GcmFigure(chords, fraction.counts),
        "mahalanobis": mahalanobis(fraction, _sigma(sigma, truth), _floor(sigma_floor)),
    }
    return {
        **{name: figure.value for name, figure in figures.items()},
        "terms": fraction.terms,
        "by_landmark": {name: figure.by_landmark for name, figure in figures.items()},
        "by_shape": {name: figure.by_shape for name, figure in figures.items()},
    }


def _curves(curves: Any, closed: Any) -> list[Curve]:
    if not isinstance(closed, bool | np.bool_):
        raise StudioError("closed: say True or False.")
    shapes = []
    for row, own in enumerate(as_list("curves", curves)):
        try:
            shapes.append(Curve(as_numbers(f"curves[{row}]", own), closed=bool(closed)))
        except ValueError as error:
            raise StudioError(f"curves[{row}]: it {error}.") from None
    if len(shapes) < 2:
        raise StudioError("curves: gcm needs at least two specimens.")
    return shapes


def _positions(argument: str, values: Any, curves: list[Curve]) -> Floats:
    array, count = as_numbers(argument, values), len(curves)
    if array.ndim < 2 or array.shape[2:] not in ((), (2,)) or len(array) != count or not array.size:
        raise StudioError(
            f"{argument}: its shape is {array.shape}, and must be ({count} specimens, points, 2) "
            f"or, for positions, ({count} specimens, points)."
        )
    if array.ndim == 2:
        if ((array < 0) | (array > 1)).any():
            raise StudioError(f"{argument}: a position is a fraction of length, from 0 to 1.")
        return array
    positions = np.full(array.shape[:2], np.nan)
    for row, points, curve in zip(positions, array, curves, strict=True):
        if (placed := ~np.isnan(points).any(axis=1)).any():
            row[placed] = curve.project(points[placed])
    return positions


def _sigma(values: Any, truth: Floats) -> Floats:
    sigma = as_numbers("sigma", np.nan if values is None else values)
    if sigma.shape not in ((), truth.shape, truth.shape[1:]):
        raise StudioError(f"sigma: its shape is {sigma.shape}, and must be {truth.shape}.")
    if (sigma < 0).any():
        raise StudioError("sigma: an SD cannot be negative.")
    return np.broadcast_to(sigma, truth.shape)


def _floor(value: Any) -> float:
    floor = as_numbers("sigma_floor", value)
    if floor.ndim or not 0 < floor <= 1:
        raise StudioError("sigma_floor: give a fraction of length, above 0 and at most 1.")
    return float(floor)
