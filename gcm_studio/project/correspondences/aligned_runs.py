"""A correspondence with its shapes turned into one common frame, as Compare draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import as_complex
from gcm_studio.metrics.gcm import shape_model
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.metrics.gcm.shape_model import ShapeModel
from gcm_studio.project.gcm.scores import RunScore

MOST_MODES = 12


@dataclass(frozen=True, eq=False)
class SampledPath:
    """A polyline along one shape, in the order of rising t."""

    points: Floats  # (samples, 2) in the common frame
    t: Floats  # past 1 where it runs on over the start of a closed curve
    positions: Floats


@dataclass(frozen=True, eq=False)
class Measures:
    """The shape model's measures, each by number of modes, from 1 up."""

    compactness: Floats
    specificity: Floats
    generality: Floats


class AlignedRun:
    """A run's superimposed shapes, by their row in its score. It reads no marks."""

    def __init__(self, score: RunScore) -> None:
        assert score.carried is not None
        self.gamma: Parameterisation = score.carried.gamma
        self.curves: Sequence[Curve] = score.carried.curves
        self.closed = self.gamma.closed
        self.row = {item: row for row, item in enumerate(score.items)}
        self.mirrored: Bools = np.isin(score.items, score.run.mirrored)
        self.count = self.gamma.cells + (not self.closed)  # of numbered points
        positions = self.gamma.way[:, None] * self.gamma.rising[:, : self.count]
        given = np.array([curve.at(row) for curve, row in zip(self.curves, positions, strict=True)])
        self.points = shape_model.procrustes_align(given, self.mirrored)
        self.model = ShapeModel.of(self.points)
        self.description_length = shape_model.description_length(self.model.variances)
        shapes = as_complex(given)
        self._centres = shapes.mean(axis=1)
        shapes -= self._centres[:, None]
        shapes[self.mirrored] = shapes[self.mirrored].conj()
        sizes = (np.abs(shapes) ** 2).sum(axis=1)
        products = (as_complex(self.points) * shapes.conj()).sum(axis=1)
        self._rotations = np.divide(products, sizes, out=np.ones_like(products), where=sizes > 0)

    def turned(self, shape: int, points: Floats) -> Floats:
        """Points (..., 2) in one shape's own coordinates, in the common frame."""
        centred = as_complex(points) - self._centres[shape]
        moved = (centred.conj() if self.mirrored[shape] else centred) * self._rotations[shape]
        return np.stack([moved.real, moved.imag], axis=-1)

    def place(self, shape: int, positions: ArrayLike) -> Floats:
        """Positions (...) on one shape, as points (..., 2) in the common frame."""
        return self.turned(shape, self.curves[shape].at(positions))

    def project(self, shape: int, point: Floats) -> float:
        """The position on one shape that is nearest to a point in the common frame."""
        back = complex(*point) / self._rotations[shape]
        own = (back.conjugate() if self.mirrored[shape] else back) + self._centres[shape]
        return float(self.curves[shape].project([own.real, own.imag]))

    def position(self, shape: int, t: ArrayLike) -> Floats:
        """γ, not wrapped. On a closed curve t may go on past 1."""
        values = np.asarray(t, dtype=np.float64)
        laps = np.floor(values) if self.closed else 0.0
        return np.asarray(self.gamma.on_shape(shape, values - laps) + self.gamma.way[shape] * laps)

    def at(self, shape: int, t: ArrayLike) -> Floats:
        return self.place(shape, self.position(shape, t))

    def t_of(self, shape: int, position: float) -> float:
        return float(self.gamma.of_shapes([shape]).parameter_of([position])[0])

    def number_at(self, t: float) -> int:
        """The nearest numbered point, counted from 1."""
        return round(t * self.gamma.cells) % self.count + 1

    def trace(
        self, shape: int, low: float = 0.0, high: float = 1.0, samples: int = 600
    ) -> SampledPath:
        """From one t to a higher, with the numbered points among its vertices."""
        cells, way = self.gamma.cells, self.gamma.way[shape]
        inner = np.arange(np.floor(low * cells) + 1, np.ceil(high * cells)) / cells
        t = np.concatenate([[low], inner, [high]])
        levels = way * self.position(shape, t)
        between = np.linspace(levels[0], levels[-1], samples)
        t = np.sort(np.concatenate([t, np.interp(between, levels, t)]))
        positions = self.position(shape, t)
        return SampledPath(self.place(shape, positions), t, positions)

    def same_stretch(
        self, other: "AlignedRun", item: str, low: float, high: float
    ) -> tuple[float, float]:
        """The range of its t that covers, on one item, what `other` covers from low to high."""
        if other is self or item not in self.row or item not in other.row:
            return low, high
        mine, theirs = self.row[item], other.row[item]
        ends = self.curves[mine].wrap(other.position(theirs, [low, high]))
        first, last = (self.t_of(mine, float(end)) for end in ends)
        if self.gamma.way[mine] != other.gamma.way[theirs]:
            first, last = last, first
        return first, last + (self.closed and last < first)

    @cached_property
    def travelled(self) -> Floats:
        """γ (n, cells + 1) as the share of each curve's length covered since the first point."""
        return self.gamma.rising - self.gamma.rising[:, :1]

    @cached_property
    def measures(self) -> Measures:
        modes = int(np.clip(len(self.curves) - 1, 1, MOST_MODES))
        return Measures(
            shape_model.compactness(self.points, modes),
            shape_model.specificity(self.points, modes),
            shape_model.generality(self.points, modes),
        )


class Aligner:
    """Aligns the runs of successive scores, each only once. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._known: dict[Parameterisation, AlignedRun] = {}

    def align(self, scores: dict[str, RunScore]) -> dict[str, AlignedRun]:
        """Runs that fit no shape are left out."""
        aligned = {
            name: self._known.get(score.carried.gamma) or AlignedRun(score)
            for name, score in scores.items()
            if score.carried is not None
        }
        self._known = {run.gamma: run for run in aligned.values()}
        return aligned
