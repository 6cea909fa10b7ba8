"""From candidate poses to landmarks, through heat maps of finer and finer resolution."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.vision.landmarks.candidates import GAP, Candidate, PosePrior, candidates
from gcm_studio.vision.landmarks.descriptors import SidedImage
from gcm_studio.vision.landmarks.fitting import fit_shape
from gcm_studio.vision.landmarks.heat_maps import HeatMaps, HeatRegression, Resolution, heat_maps
from gcm_studio.vision.landmarks.search import Template
from gcm_studio.vision.landmarks.shape_prior import Pose, ShapePrior, fitted_pose
from gcm_studio.vision.pyramid import Pyramid

_SHARPNESS = 11.0  # heat to log likelihood
_CARRIED = 0.7  # the weight of the coarser levels' heat
_POSE_SLACK = 0.08  # in spans
_TEMPLATE = 3.0  # the weight of a candidate's own score beside its landmarks' evidence
_SETTLED = 0.04  # in spans: a mean move of the pose that calls for a second look
_JUDGED_AT = 1  # the level after which one candidate is chosen
_RIVALS = 3  # candidates that reach it
_HOPELESS = 2.5  # how far one may trail the best before that


@dataclass(frozen=True, eq=False)
class ShapeEstimate:
    """A specimen's landmarks after some of the levels, as places in its view."""

    view: SidedImage
    pose: Pose
    points: Complexes
    spread: Floats  # in spans
    start: float  # its candidate's share of the score
    score: float = 0.0
    maps: tuple[HeatMaps, ...] = ()

    @property
    def in_image(self) -> Complexes:
        return self.points.conj() if self.view.mirrored else self.points

    @property
    def heat(self) -> Floats:
        """How much each landmark looks as on the seeds, from 0 to about 1."""
        return np.asarray(self._heat_by_level.mean(axis=0).clip(0), np.float64)

    @property
    def coarse_heat(self) -> float:
        """The mean over all landmarks, at the levels that choose among candidates."""
        return float(self._heat_by_level[: _JUDGED_AT + 1].mean())

    @property
    def _heat_by_level(self) -> Floats:
        return np.array([one.at(self.points[:, None])[:, 0] for one in self.maps])


@dataclass(frozen=True, eq=False)
class Cascade:
    """All that was learnt from the seeds, or from all but one."""

    template: Template
    prior: PosePrior
    shapes: ShapePrior
    levels: Sequence[Resolution]
    regressions: Sequence[Sequence[HeatRegression]]  # by level and landmark
    without: int | None

    def rivals(
        self,
        image: Pyramid,
        known: Complexes,
        mirror_cost: float,
        size_range: float,
        also: Candidate | None = None,
    ) -> list[ShapeEstimate]:
        """The readings of an image, best first. An infinite cost rules out mirror images.

        `also` starts level with the best that the search finds.
        """
        found = self.candidates(image, known, bool(np.isfinite(mirror_cost)), size_range)
        found = [one for one in found if one.score >= found[0].score - GAP]
        if also:
            found.append(replace(also, score=found[0].score))
        return self.judged(image, found, known, mirror_cost)

    def candidates(
        self, image: Pyramid, known: Complexes, mirrors: bool, size_range: float
    ) -> list[Candidate]:
        parts = (self.template, self.prior, self.shapes.mean)
        return candidates(image, *parts, known, mirrors=mirrors, size_range=size_range)

    def judged(
        self, image: Pyramid, found: Sequence[Candidate], known: Complexes, mirror_cost: float
    ) -> list[ShapeEstimate]:
        estimates = []
        for one in found:
            start = _TEMPLATE * one.score - (mirror_cost if one.mirrored else 0)
            points = one.pose.place(self.shapes.mean)
            first = ShapeEstimate(
                SidedImage(image, one.mirrored), one.pose, points, points.real * 0, start
            )
            estimates.append(self._refined(first, 0, known))
        estimates.sort(key=lambda one: -one.score)
        hopeful = [one for one in estimates[:_RIVALS] if one.score > estimates[0].score - _HOPELESS]
        finer = [self._refined(self._settled(one, known), _JUDGED_AT, known) for one in hopeful]
        return sorted(finer, key=lambda one: -one.score)

    def finished(self, estimate: ShapeEstimate, known: Complexes) -> ShapeEstimate:
        for level in range(_JUDGED_AT + 1, len(self.levels)):
            estimate = self._refined(estimate, level, known)
        return estimate

    def _settled(self, estimate: ShapeEstimate, known: Complexes) -> ShapeEstimate:
        mean = self.shapes.mean
        pose = fitted_pose(mean, estimate.points, estimate.pose.axis)
        moved = np.abs(estimate.pose.undo(pose.place(mean)) - mean).mean()
        return self._refined(estimate, 0, known) if moved > _SETTLED else estimate

    def _refined(self, old: ShapeEstimate, level: int, known: Complexes) -> ShapeEstimate:
        shapes, view = self.shapes, old.view
        pose = fitted_pose(shapes.mean, old.points, old.pose.axis)
        axes = shapes.local_axes(old.points, pose.axis) if level else np.full(len(known), pose.axis)
        regressions = self.regressions[level]
        maps = heat_maps(self.levels[level], regressions, view, old.points, axes, self.without)
        coarser, places = old.maps[:level], maps.places()
        heat = maps.heat.reshape(places.shape) + _CARRIED * sum(one.at(places) for one in coarser)
        given = pose.undo(known.conj() if view.mirrored else known)
        covariance = shapes.covariance(_POSE_SLACK)
        fit = fit_shape(shapes.mean, covariance, pose.undo(places), _SHARPNESS * heat, given)
        return replace(
            old,
            pose=pose,
            points=pose.place(fit.points),
            spread=fit.spread,
            score=float(fit.evidence.mean()) + old.start,
            maps=(*coarser, maps),
        )
