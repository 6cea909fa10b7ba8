"""A proposal method on one set of curves, in the curves' own positions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.correspondence.alignment import Alignment
from gcm_studio.correspondence.proposals.learned import Learned
from gcm_studio.correspondence.proposals.paper import Paper
from gcm_studio.correspondence.proposals.seeds import Seeds
from gcm_studio.correspondence.proposals.shapes import Estimate, ProposalMethod, Shapes
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.procrustes import preshapes

PROPOSAL_METHODS: dict[str, Callable[[Seeds], ProposalMethod]] = {
    "learned": Learned,
    "paper": Paper,
}
DEFAULT_PROPOSAL_METHOD = "learned"

_FAR_PIN = 0.1  # of the length from where the seeds have it: the curve may have been misread
_KEEP_READING = 0.8  # another reading must fit this much better to replace the given one


@dataclass(frozen=True, eq=False)
class CurveLandmarks:
    """Landmarks found on n curves, in the order of the marks. NaN is one that no seed has."""

    positions: Floats  # (n, landmarks)
    uncertainty: Floats
    dense: Floats  # (n, points) positions
    mirrored: Bools  # (n)


class CurveModel:
    def __init__(self, shapes: Shapes, rows: Sequence[int], marks: Floats, method: str) -> None:
        """The seeds are `rows` of `shapes`, and their marks are positions (rows, landmarks)."""
        self.seeds = Seeds.read(shapes.part(rows), marks)
        self._shapes = shapes.with_part(rows, self.seeds.shapes.alignment)
        self._seed_rows, self._count = frozenset(rows), marks.shape[1]
        self._method = PROPOSAL_METHODS[method](self.seeds)

    @property
    def batch(self) -> int:
        return self._method.batch

    def find(self, rows: Sequence[int], marks: Floats) -> CurveLandmarks:
        """Landmarks on some curves, given their marks: positions (rows, landmarks), or NaN."""
        shapes, marks = self._shapes.part(rows), marks[:, self.seeds.columns]
        far = np.abs(shapes.along(marks, self.seeds.typical) - self.seeds.typical) > _FAR_PIN
        for row in np.flatnonzero(far.any(axis=1)).tolist():
            if rows[row] not in self._seed_rows:
                shapes = shapes.with_part([row], self._reading(shapes.part([row]), marks[row]))
        return self._found(shapes, self._estimate(shapes, marks))

    def left_out(self, seeds: Sequence[int]) -> CurveLandmarks:
        """Leave-one-out landmarks on these seeds, which are numbered among the seeds."""
        return self._found(self.seeds.shapes.part(seeds), self._method.left_out(np.array(seeds)))

    def _estimate(self, shapes: Shapes, marks: Floats) -> Estimate:
        return self._method.find(shapes, shapes.along(marks, self.seeds.typical))

    def _reading(self, shape: Shapes, marks: Floats) -> Alignment:
        """The start, way and mirroring under which one curve, held at its marks, fits best."""
        given = shape.alignment
        way = np.append(given.way, [1.0, 1.0, -1.0, -1.0])
        mirrored = np.append(given.mirrored, [False, True, False, True])
        start = (way < 0).astype(np.float64)
        if shape.closed:
            turns = np.exp(2j * np.pi * (marks - way[:, None] * self.seeds.typical))
            start = np.angle(np.nansum(turns, axis=1)) / (2 * np.pi) % 1.0
            start[0] = given.start[0]
        readings = Alignment(start, way, mirrored, np.zeros_like(mirrored))
        tried = replace(shape.part([0] * len(way)), alignment=readings)
        dense = self._estimate(tried, np.tile(marks, (len(way), 1))).dense
        points, mean = preshapes(tried.outlines.points_at(dense)), preshapes(self.seeds.mean)
        misfit = 1 - np.abs(points @ mean.conj()) ** 2
        misfit[0] *= _KEEP_READING
        return tried.part([int(misfit.argmin())]).alignment

    def _found(self, shapes: Shapes, estimate: Estimate) -> CurveLandmarks:
        positions, uncertainty = np.full((2, len(shapes.curves), self._count), np.nan)
        positions[:, self.seeds.columns] = shapes.positions(estimate.landmarks)
        uncertainty[:, self.seeds.columns] = estimate.uncertainty
        dense = shapes.positions(estimate.dense)
        return CurveLandmarks(positions, uncertainty, dense, shapes.alignment.mirrored)
