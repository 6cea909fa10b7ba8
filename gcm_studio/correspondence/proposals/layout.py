"""Learns which landmarks follow a shape's overall layout, and places them by it.

A predictor is one coordinate of a point in the frame of two anchors, such as "halfway from this
corner to that one". The anchors are the landmarks that the elastic match finds best. A predictor
is good if it is nearly the same on all the seeds, yet changes quickly along the curve there.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.correspondence.curve_features import ResampledCurves
from gcm_studio.correspondence.proposals.constraints import weighted_median
from gcm_studio.correspondence.proposals.seeds import room_for
from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.procrustes import Complexes

# Errors and distances along a curve are fractions of its length.
LEAST_ERROR = 0.002  # a few seeds cannot show that anything is better than this
_LEAST_SEEDS = 3
_MOST_ANCHORS = 14
_MOST_PREDICTORS = 8
_SLOPE_STEP = 0.01
_SHORTEST_BASE = 0.02  # of a shape's RMS size: anchors that are closer give no frame
_MATCH_PRIOR = 0.2  # the prior probability of the match alone. The predictors share the rest
_LEAST_SHARE = 0.02
_SEARCH = np.linspace(-3.5, 3.5, 71)  # places tried, in widths from the match


@dataclass(frozen=True, eq=False)
class _Rule:
    """The C best predictors of one landmark."""

    column: int
    share: float  # the weight of the predictors against the match
    width: float  # of the search round the match
    first: Ints  # (C) anchors
    second: Ints
    turn: Complexes  # (C) 1 for the coordinate along the base, -i for the one across it
    mean: Floats
    scale: Floats
    weight: Floats


@dataclass(frozen=True, eq=False)
class Layout:
    anchors: Ints  # columns of landmarks. The two ends of an open curve follow them
    rules: list[_Rule]

    @classmethod
    def learn(cls, outlines: ResampledCurves, true: Floats, matched: Floats) -> "Layout":
        """From the seeds' marks (S, L), or NaN, and where the match put them with no pins."""
        counts = (~np.isnan(true)).sum(axis=0)
        errors = np.hypot(matched - true, LEAST_ERROR)
        # A low power, so that one seed that the match got wrong does not exclude a landmark.
        match_error = (np.nansum(errors**0.3, axis=0) / np.maximum(counts, 1)) ** (1 / 0.3)
        anchors = np.argsort(np.where(counts > 0, match_error, np.inf))[:_MOST_ANCHORS]
        places = _anchor_points(outlines, matched[:, anchors])
        first, second = np.triu_indices(places.shape[1], 1)
        bases = places[:, second] - places[:, first]
        apart = (np.abs(bases) > _SHORTEST_BASE * outlines.points.std(axis=1)[:, None]).all(axis=0)
        if not apart.any():
            return cls(anchors, [])
        first, second = np.tile(first[apart], 2), np.tile(second[apart], 2)
        turn = np.repeat([1, -1j], apart.sum())
        frames = turn / (places[:, second] - places[:, first])  # (S, predictors)
        owners = np.append(anchors, [-1, -1])
        steps = np.array([0.0, -_SLOPE_STEP, _SLOPE_STEP])
        around = np.nan_to_num(true)[..., None] + steps
        points = outlines.points_at(around.reshape(len(true), -1)).reshape(around.shape)

        rules = []
        for column in np.flatnonzero(counts >= _LEAST_SEEDS).tolist():
            has = ~np.isnan(true[:, column])
            at, behind, ahead = points[has, column].T[..., None]
            values = ((at - places[has][:, first]) * frames[has]).real
            slopes = ((ahead - behind) * frames[has]).real / (2 * _SLOPE_STEP)
            one_way = (slopes > 0).all(axis=0) | (slopes < 0).all(axis=0)
            usable = one_way & (owners[first] != column) & (owners[second] != column)
            slope = np.exp(np.log(np.abs(slopes) + 1e-12).mean(axis=0))
            variance = values.var(axis=0, ddof=1) * (1 + 1 / has.sum()) / slope**2
            error = np.sqrt(variance + LEAST_ERROR**2)
            power = min(has.sum() - 1, 4)
            odds = usable * (match_error[column] / error) ** power * (1 - _MATCH_PRIOR) / len(turn)
            share = odds.sum() / (odds.sum() + _MATCH_PRIOR)
            if share > _LEAST_SHARE:
                best = np.argsort(-odds)[:_MOST_PREDICTORS]
                width = 1.5 * np.sqrt(np.mean(errors[has, column] ** 2))
                rule = _Rule(
                    column=column,
                    share=share,
                    width=width,
                    first=first[best],
                    second=second[best],
                    turn=turn[best],
                    mean=values.mean(axis=0)[best],
                    scale=(error * slope)[best],
                    weight=odds[best] / odds[best].sum(),
                )
                rules.append(rule)
        return cls(anchors, rules)

    def apply(self, outlines: ResampledCurves, matched: Floats) -> Floats:
        """Better places (n, L) than the matched ones."""
        places = _anchor_points(outlines, matched[:, self.anchors])
        found, fixed = matched.copy(), matched.copy()
        fixed[:, [rule.column for rule in self.rules if rule.share > 0.5]] = np.nan
        for rule in self.rules:
            match = matched[:, rule.column]
            tried = match[:, None] + rule.width * _SEARCH
            bases = places[:, rule.second] - places[:, rule.first]
            frames = rule.turn / np.where(bases == 0, 1e-30, bases)
            offsets = outlines.points_at(tried)[..., None] - places[:, None, rule.first]
            off = ((offsets * frames[:, None]).real - rule.mean) / rule.scale
            # Student's t with 4 degrees of freedom, so that one outlying predictor cannot decide.
            fit = -2.5 * np.log1p(off**2 / 4) @ rule.weight - _SEARCH**2 / 2
            low, high = room_for(rule.column, fixed, outlines.closed)
            fit -= 50.0 * ((tried < low[:, None]) | (tried > high[:, None]))
            posterior = np.exp(fit - fit.max(axis=1, keepdims=True))
            posterior /= posterior.sum(axis=1, keepdims=True)
            found[:, rule.column] += rule.share * (weighted_median(tried, posterior) - match)
        return found


def _anchor_points(outlines: ResampledCurves, along: Floats) -> Complexes:
    points = outlines.points_at(along)
    return points if outlines.closed else np.hstack([points, outlines.points[:, [0, -1]]])
