"""Sliding semilandmarks along their real curves (Bookstein 1997; Gunz and Mitteroecker 2013).

In each round, the steps along the tangents that minimise the criterion against the mean shape are
taken as distances along the curve. So no point ever leaves its curve, or passes a neighbour.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.shape_space.gpa import as_points, laid_on, procrustes_mean

ROUNDS = 5
_MOST_CLOSING = 0.5  # of the gap between two neighbours, in one round
_RIDGE = 1e-8  # an ellipse's points can all slide round it with no bending
_TANGENT_REACH = 0.25  # of the spacing, either way: a pixel's corners do not turn a tangent


@dataclass(frozen=True, eq=False)
class SlidingCurve:
    """One curve, on every specimen."""

    path: Ints  # the columns of its points, in order along it
    slides: Bools  # by place in `path`
    closed: bool
    real: Sequence[Curve | None]  # by specimen; with None, its points stay


def bending_energy_matrix(reference: Complexes) -> Floats:
    """B (points, points): bending the reference onto a shape z takes the energy z* B z."""
    squares = np.abs(reference[:, None] - reference) ** 2
    affine = np.column_stack([np.ones(len(reference)), as_points(reference)])
    kernel = squares * np.log(squares + 1e-300)
    system = np.block([[kernel, affine], [affine.T, np.zeros((3, 3))]])
    return np.linalg.pinv(system, rcond=1e-12, hermitian=True)[:-3, :-3]


def slide(
    shapes: Complexes,
    curves: Sequence[SlidingCurve],
    *,
    bending: bool,
    references: Sequence[Complexes] = (),
) -> tuple[Complexes, list[Complexes]]:
    """Shapes (n, points) after sliding, and the mean shape that each round slid them against.

    The criterion is bending energy, or else Procrustes distance. Given the `references` of an
    earlier call, shapes slide as they would have among those of that call.
    """
    sliders = [_Sliders(shape, curves, row) for row, shape in enumerate(yielding_to_gui(shapes))]
    moving = [one for one in sliders if len(one.columns)]
    used = []
    for number in range(len(references) or ROUNDS):
        now = np.array([one.shape for one in sliders])
        used.append(references[number] if references else procrustes_mean(now))
        energy = bending_energy_matrix(used[-1]) if bending else None
        for one in yielding_to_gui(moving):
            one.move(_steps(one.shape, one.columns, one.tangents(), used[-1], energy))
    return np.array([one.shape for one in sliders]), used


def _steps(
    shape: Complexes,
    columns: Ints,
    tangents: Complexes,
    reference: Complexes,
    energy: Floats | None,
) -> Floats:
    if energy is None:
        wanted = laid_on(reference, shape[None])[0] - shape
        return np.asarray((tangents.conj() * wanted[columns]).real)
    rows, ways = energy[columns], as_points(tangents)
    system = rows[:, columns] * (ways @ ways.T)
    system.flat[:: len(system) + 1] += _RIDGE * system.trace() / len(system) + 1e-300
    slope = (ways * (rows @ as_points(shape - shape.mean()))).sum(axis=1)
    return np.asarray(np.linalg.solve(system, -slope), np.float64)


class _Sliders:
    """One specimen's points, and their positions on its curves."""

    def __init__(self, shape: Complexes, curves: Sequence[SlidingCurve], row: int) -> None:
        self.shape = shape.copy()
        self._on = [
            (curve, real, real.project(as_points(shape[curve.path])))
            for curve in curves
            if (real := curve.real[row]) is not None and curve.slides.any()
        ]
        own = [curve.path[curve.slides] for curve, _, _ in self._on]
        self.columns: Ints = np.concatenate([np.empty(0, np.int64), *own])

    def tangents(self) -> Complexes:
        chords = []
        for curve, real, positions in self._on:
            reach = _TANGENT_REACH / len(positions)
            behind, ahead = as_complex(real.at(positions[curve.slides] + [[-reach], [reach]]))
            chords.append(ahead - behind)
        return np.asarray(np.exp(1j * np.angle(np.concatenate(chords))))

    def move(self, steps: Floats) -> None:
        """By distances along the curves. A curve's are cut short if a point would near the next."""
        for curve, real, positions in self._on:
            count = int(curve.slides.sum())
            shifts = np.zeros(len(positions))
            shifts[curve.slides], steps = steps[:count] / real.length, steps[count:]
            after = np.arange(1, len(positions) + curve.closed) % len(positions)
            gaps = geodesic_offset(positions[after], positions[: len(after)], closed=real.closed)
            closing = (shifts[: len(after)] - shifts[after]) / np.where(gaps == 0, np.inf, gaps)
            positions += shifts * _MOST_CLOSING / max(closing.max(), _MOST_CLOSING)
            self.shape[curve.path[curve.slides]] = as_complex(real.at(positions[curve.slides]))
