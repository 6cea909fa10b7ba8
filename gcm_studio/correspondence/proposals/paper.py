"""The paper's method: each curve alone against the fixed seeds, by MDL with a curvature cost."""

import numpy as np

from gcm_studio.correspondence.elastic import resampled
from gcm_studio.correspondence.handmade import through
from gcm_studio.correspondence.proposals.against_seeds import against_seeds
from gcm_studio.correspondence.proposals.constraints import constrained, rms_by_landmark
from gcm_studio.correspondence.proposals.layout import LEAST_ERROR
from gcm_studio.correspondence.proposals.seeds import Seeds
from gcm_studio.correspondence.proposals.shapes import Estimate, Shapes
from gcm_studio.correspondence.soft_match import in_order
from gcm_studio.geometry.arrays import Floats, Ints

_MOST_SEEDS = 10  # each one more makes every fit slower


class Paper:
    """The paper's method. A landmark's uncertainty is its RMS leave-one-out error on the seeds."""

    batch = 1

    def __init__(self, seeds: Seeds) -> None:
        self._seeds = seeds
        self._used = np.arange(min(len(seeds.along), _MOST_SEEDS))
        self._left_out: dict[int, Floats] = {}
        errors = self._landmarks(self._without(self._used)) - seeds.along[self._used]
        self._seed_error = rms_by_landmark(errors, LEAST_ERROR / 2)

    def find(self, shapes: Shapes, pins: Floats) -> Estimate:
        knots, closed = self._seeds.knots, shapes.closed
        mean = np.tile(self._seeds.dense.mean(axis=0), (len(pins), 1))
        # Pins that are out of order could gather all the points in one place.
        start = 0.99 * self._through(pins, mean) + 0.01 * mean
        dense = self._through(pins, self._fit(self._used, shapes, start))
        return constrained(self._estimate(dense), pins, knots, closed)

    def left_out(self, rows: Ints) -> Estimate:
        return self._estimate(self._without(rows))

    def _through(self, pins: Floats, dense: Floats) -> Floats:
        closed = self._seeds.shapes.closed
        rows = zip(self._landmarks(dense), pins, ~np.isnan(pins), dense, strict=True)
        moved = [through(was[held], own[held], row, closed) for was, own, held, row in rows]
        return in_order(np.array(moved), closed)

    def _without(self, rows: Ints) -> Floats:
        seeds = self._seeds
        for row in set(rows.tolist()) - self._left_out.keys():
            rest = self._used[self._used != row]
            start = seeds.dense[rest].mean(axis=0, keepdims=True)
            self._left_out[row] = self._fit(rest, seeds.shapes.part([row]), start)[0]
        return np.array([self._left_out[row] for row in rows.tolist()])

    def _fit(self, rows: Ints, shapes: Shapes, start: Floats) -> Floats:
        seeds = self._seeds.shapes.part(rows)
        found = against_seeds(
            seeds.curves,
            seeds.positions(self._seeds.dense[rows]),
            shapes.curves,
            shapes.positions(start),
            seeds_mirrored=seeds.alignment.mirrored,
            others_mirrored=shapes.alignment.mirrored,
        )
        return in_order(shapes.along(found, start), shapes.closed)

    def _landmarks(self, dense: Floats) -> Floats:
        return resampled(dense, self._seeds.knots, self._seeds.shapes.closed)

    def _estimate(self, dense: Floats) -> Estimate:
        return Estimate(self._landmarks(dense), np.tile(self._seed_error, (len(dense), 1)), dense)
