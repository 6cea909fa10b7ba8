"""The default: an elastic match to the mean of the seeds, corrected by their layout."""

import numpy as np

from gcm_studio.correspondence import soft_match
from gcm_studio.correspondence.curve_features import ResampledCurves, between
from gcm_studio.correspondence.elastic import BATCH, cells_of
from gcm_studio.correspondence.proposals.constraints import (
    constrained,
    rms_by_landmark,
    weighted_median,
)
from gcm_studio.correspondence.proposals.layout import LEAST_ERROR, Layout
from gcm_studio.correspondence.proposals.seeds import Seeds
from gcm_studio.correspondence.proposals.shapes import Estimate, Shapes
from gcm_studio.geometry.arrays import Floats, Ints

_FEATURE_WEIGHT = 1.4  # a template made from marks is more accurate than the automatic one
_NEARBY = np.arange(-2, 3)  # rows round a landmark whose misfit adds to its uncertainty
_LEAST_SPREAD = 0.0002  # of the length: no match is more certain than this


class Learned:
    batch = BATCH

    def __init__(self, seeds: Seeds) -> None:
        self._seeds = seeds
        outlines, closed = seeds.shapes.outlines, seeds.shapes.closed
        cells = cells_of(closed)
        self._rows: Ints = np.round(seeds.knots * cells).astype(np.int64) % len(seeds.mean)
        self._inner = closed | ((self._rows > 0) & (self._rows < cells))
        features = between(outlines.features(seeds.dense, seeds.mean), seeds.dense, closed)
        self._template = features.mean(axis=0)
        self._spacing = seeds.dense.mean(axis=0)
        others = (features.sum(axis=0) - features) / (len(features) - 1)
        self._unpinned = np.full_like(seeds.along, np.nan)
        self._seed_matches = self._match(outlines, others, self._unpinned)
        self._layout = Layout.learn(outlines, seeds.along, self._seed_matches.landmarks)
        found = self._layout.apply(outlines, self._seed_matches.landmarks)
        errors = np.abs([found, self._seed_matches.landmarks] - seeds.along)
        self._seed_error = rms_by_landmark(np.sqrt(errors[0] * errors[1]), LEAST_ERROR / 2)

    def find(self, shapes: Shapes, pins: Floats) -> Estimate:
        matched = self._match(shapes.outlines, self._template, pins)
        return self._corrected(shapes.outlines, matched, self._layout, pins)

    def left_out(self, rows: Ints) -> Estimate:
        outlines, true, matches = self._seeds.shapes.outlines, self._seeds.along, self._seed_matches
        parts = []
        for row in rows.tolist():
            one, rest = slice(row, row + 1), np.delete(np.arange(len(true)), row)
            layout = Layout.learn(outlines.part(rest), true[rest], matches.landmarks[rest])
            matched = Estimate(matches.landmarks[one], matches.uncertainty[one], matches.dense[one])
            parts.append(self._corrected(outlines.part(one), matched, layout, self._unpinned[one]))
        return Estimate.joined(parts)

    def _match(self, outlines: ResampledCurves, template: Floats, pins: Floats) -> Estimate:
        closed, knots = outlines.closed, self._seeds.knots
        features = outlines.features(np.tile(self._spacing, (len(pins), 1)), self._seeds.mean)
        fit = soft_match.likelihoods(features * _FEATURE_WEIGHT, template * _FEATURE_WEIGHT, closed)
        curves, columns = np.nonzero(~np.isnan(pins) & self._inner)
        soft_match.pin(fit, self._rows[columns], curves, (pins - knots)[curves, columns])
        posterior = soft_match.posteriors(fit, closed)
        dense = soft_match.mean_match(posterior, closed)
        offsets, at_knots = soft_match.offsets(cells_of(closed)), posterior[self._rows]
        landmarks = knots + weighted_median(offsets, at_knots).T
        # The ends of open curves match each other, and a landmark there may lie a little inside.
        landmarks[:, ~self._inner] = self._seeds.typical[~self._inner]
        away = np.abs(offsets - (landmarks - knots).T[..., None])
        spread = (at_knots * away).sum(axis=2).T
        costs = ((between(features, dense, closed) - template) ** 2).sum(axis=1)
        misfit = np.take(costs, self._rows[:, None] + _NEARBY, 1, mode="wrap" if closed else "clip")
        uncertainty = (spread + _LEAST_SPREAD) * (1 + misfit.mean(axis=2))
        uncertainty /= 1 + uncertainty / soft_match.BAND
        return Estimate(np.where(np.isnan(pins), landmarks, pins), uncertainty, dense)

    def _corrected(
        self, outlines: ResampledCurves, matched: Estimate, layout: Layout, pins: Floats
    ) -> Estimate:
        """The match after the layout's correction. Its uncertainty includes the seeds' errors."""
        uncertainty = np.sqrt(self._seed_error * matched.uncertainty)
        rough = Estimate(layout.apply(outlines, matched.landmarks), uncertainty, matched.dense)
        return constrained(rough, pins, self._seeds.knots, outlines.closed)
