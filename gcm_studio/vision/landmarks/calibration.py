"""What leaving out seeds tells of the errors, of mirror images, and of a specimen's absence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.vision.landmarks.cascade import ShapeEstimate

_POOR = 0.55  # of a left-out seed's heat: below it, other sizes are tried
_ABSENT = 0.42  # of the same: below it, there is no specimen
_SCORE_NOISE = 0.5  # the least SD that is believed of a difference of scores
_ASYMMETRY = 1.5  # SDs by which seeds must beat their mirrored readings, to tell the sides apart
_SHRINKAGE = 4  # seeds' worth of belief that a landmark's errors scale as the others' do
_CONVICTION = 3.0  # a difference of scores to log odds
_LOST_AT, _LOST_WIDTH = 0.45, 0.08  # of a left-out seed's heat: even odds that the pose is wrong
_LOST_ERROR = 0.3  # of the span
_MIRROR_ODDS = 0.02  # of a mirror image, where no seed is one


@dataclass(frozen=True, eq=False)
class Trial:
    """A seed as it is found without itself."""

    found: ShapeEstimate
    rivals: Sequence[ShapeEstimate]
    lead: float  # of its score over that of the best mirrored reading
    truth: Complexes  # in its view


def _raw_uncertainty(found: ShapeEstimate) -> Floats:
    """In spans, up to a factor."""
    return (found.spread + 1e-9) / (found.heat + 0.1)


class Calibration:
    def __init__(self, trials: Sequence[Trial], mirrored_share: float) -> None:
        self._heat = float(np.median([trial.found.heat.mean() for trial in trials]))
        self._coarse_heat = float(np.median([trial.rivals[0].coarse_heat for trial in trials]))
        leads = np.array([trial.lead for trial in trials])
        self._lead, self._noise = float(leads.mean()), math.hypot(leads.std(), _SCORE_NOISE)
        self._mirror_odds = mirrored_share / (1 - mirrored_share) + _MIRROR_ODDS
        errors = np.array([np.abs((t.found.points - t.truth) / t.found.pose.axis) for t in trials])
        raw = np.array([_raw_uncertainty(trial.found) for trial in trials])
        ratios = np.log((errors + 1e-3) / raw)
        overall = np.nanmedian(ratios)
        own = np.nansum((ratios - overall).clip(-2, 2), axis=0)
        self._factors = np.exp(overall + own / ((~np.isnan(ratios)).sum(axis=0) + _SHRINKAGE))

    def mirror_cost(self, *, has_marks: bool) -> float:
        """By how much a mirrored reading must lead.

        A symmetrical specimen looks the same in a mirror, so only marks can say that it is one.
        """
        if self._lead < _ASYMMETRY * self._noise and self._mirror_odds == _MIRROR_ODDS:
            return 3 * self._noise if has_marks else math.inf
        by_odds = -math.log(self._mirror_odds) * self._noise**2 / (2 * max(self._lead, self._noise))
        return max(0.0, by_odds)

    def is_poor(self, judged: ShapeEstimate) -> bool:
        return judged.coarse_heat < _POOR * self._coarse_heat

    def has_specimen(self, found: ShapeEstimate) -> bool:
        return bool(found.heat.mean() >= _ABSENT * self._heat)

    def uncertainty(self, found: ShapeEstimate, rivals: Sequence[ShapeEstimate]) -> Floats:
        """The expected error in pixels: the landmark's own, and that of a wrong reading."""
        span = abs(found.pose.axis)
        own = self._factors * _raw_uncertainty(found) * span
        scores = np.array([one.score for one in rivals])
        odds = np.exp(_CONVICTION * (scores - scores[0]))
        apart = np.abs(np.array([one.in_image for one in rivals]) - rivals[0].in_image)
        lost = expit((_LOST_AT - found.heat.mean() / max(self._heat, 0.01)) / _LOST_WIDTH)
        misread = odds @ apart / odds.sum() + lost * _LOST_ERROR * span
        return np.asarray(np.where(found.spread > 0, own + misread, 0.0))
