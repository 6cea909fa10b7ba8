"""Learns landmarks from a few marked images, and places them on others."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.vision.landmarks.calibration import Calibration, Trial
from gcm_studio.vision.landmarks.candidates import Candidate, PosePrior
from gcm_studio.vision.landmarks.cascade import Cascade, ShapeEstimate
from gcm_studio.vision.landmarks.descriptors import SidedImage
from gcm_studio.vision.landmarks.heat_maps import Example, HeatRegression, Resolution
from gcm_studio.vision.landmarks.search import SpecimenSearch
from gcm_studio.vision.landmarks.shape_prior import (
    ShapePrior,
    aligned_seeds,
    fitted_pose,
    span_of,
    widened,
)
from gcm_studio.vision.pyramid import Pyramid

_LEVELS = (
    Resolution(step=1 / 24, side=13, turn=0.3, wrong_turns=0.3),
    Resolution(step=1 / 56, side=13, turn=0.22),
    Resolution(step=1 / 130, side=13, turn=0.18),
    Resolution(step=1 / 300, side=11, turn=0.15),
)
_LEAST_STEP = 0.7  # pixels: a level with finer steps is left out
_USUAL_SIZES, _ODD_SIZES = 1.28, 2.4  # how far beyond the seeds' sizes a specimen is looked for
_CORRECTION = 0.1  # of the span: a point that is moved further may have moved the specimen
_BEND = 0.5  # of the span: up to here, the earlier reading stays among the candidates
_COLDER = 0.5  # of its earlier heat: a point that a correction leaves with less goes back
_TRIALS = 5  # seeds that are left out in turn, to calibrate
_WORKING_SPAN = 900  # pixels: the finest level gains nothing from more
_LONE_SPAN = 0.25  # of the diagonal: stands in for the span of a single landmark


@dataclass(frozen=True, eq=False)
class MarkedImage:
    pixels: NDArray[Any]
    points: Floats  # (landmarks, 2) in pixels, and NaN where one is lacking


@dataclass(frozen=True, eq=False)
class Located:
    points: Floats  # (landmarks, 2) in pixels; NaN for a landmark that no seed has
    uncertainty: Floats  # the expected size of each one's error, in pixels
    span: float  # the greatest distance between two of them, in pixels
    mirrored: bool  # against most of the seeds
    has_specimen: bool  # if not, nothing here looks like the seeds, and the points are a guess
    heat: Floats | None = None  # how much each looks as on the seeds


def working_side(sizes: Sequence[tuple[int, int]], points: Sequence[Floats]) -> int:
    """The longest side that is of use in images like these seeds, of these widths and heights."""
    spans = [span_of(as_complex(own)) / max(size) for size, own in zip(sizes, points, strict=True)]
    return math.ceil(_WORKING_SPAN / (float(np.median(spans)) or _LONE_SPAN))


class LandmarkModel:
    """docs/proposal-methods.md gives the method. Any thread may predict."""

    def __init__(self, seeds: Sequence[MarkedImage], progress: Progress = no_progress) -> None:
        shapes = np.array([as_complex(seed.points) for seed in seeds])
        if len(seeds) < 2 or np.isnan(shapes).all(axis=1).any():
            raise StudioError("At least 2 seeds are needed, each with a landmark on it.")
        self._learnt = ~np.isnan(shapes).all(axis=0)
        shapes = np.ascontiguousarray(shapes[:, self._learnt])
        images = [Pyramid(seed.pixels) for seed in seeds]
        diagonals = np.array([image.diagonal for image in images])
        mean, poses, mirrored = aligned_seeds(shapes, _LONE_SPAN * diagonals)
        self._mean, self._poses = widened(mean, poses, diagonals)
        self._views = [SidedImage(*pair) for pair in zip(images, mirrored.tolist(), strict=True)]
        self._shapes = np.where(mirrored[:, None], shapes.conj(), shapes)
        self._unknown = np.full(len(mean), complex(np.nan, np.nan))
        span = float(np.median([abs(pose.axis) for pose in self._poses]))
        self._levels = [
            *_LEVELS[:2],
            *(one for one in _LEVELS[2:] if one.step * span > _LEAST_STEP),
        ]
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            self._learn(pool, progress)
        finally:
            pool.shutdown(cancel_futures=True)

    def predict(
        self, pixels: NDArray[Any], known: Floats | None = None, earlier: Located | None = None
    ) -> Located:
        """The landmarks on an image. Known ones stay, and the others are fitted round them.

        If they lie near the `earlier` result on this image, the specimen is not looked for again.
        """
        given = self._unknown if known is None else as_complex(known)[self._learnt]
        found = self._fitted(Pyramid(pixels), given, earlier)
        return found if earlier is None or known is None else _no_worse(found, earlier, known)

    def _fitted(self, image: Pyramid, given: Complexes, earlier: Located | None) -> Located:
        calibration = self._calibration
        has_marks = not np.isnan(given).all()
        move, start = self._corrected(earlier, given) if earlier and has_marks else (math.inf, None)
        if start and move <= _CORRECTION:
            rivals = self._cascade.judged(image, [start], given, 0)
            return self._located(self._cascade.finished(rivals[0], given), rivals, has_marks)
        cost = calibration.mirror_cost(has_marks=has_marks)
        rivals = self._cascade.rivals(
            image, given, cost, _USUAL_SIZES, start if move <= _BEND else None
        )
        if calibration.is_poor(rivals[0]):
            rivals += self._cascade.rivals(image, given, cost, _ODD_SIZES)
            rivals.sort(key=lambda one: -one.score)
        return self._located(self._cascade.finished(rivals[0], given), rivals, has_marks)

    def left_out(self, seed: int) -> Located:
        """A seed's landmarks as they are predicted without it."""
        trial = self._trials.get(seed) or self._trial(seed)
        return self._located(trial.found, trial.rivals)

    def _corrected(self, earlier: Located, given: Complexes) -> tuple[float, Candidate]:
        """How far the given points lie from the earlier ones, in spans, and the pose of both."""
        points = as_complex(earlier.points)[self._learnt]
        moves = np.abs(points - given)[~np.isnan(given)]
        move = float(np.median(moves)) / earlier.span
        if move > _CORRECTION:
            points = np.where(np.isnan(given), points, given)
        shown = points.conj() if earlier.mirrored else points
        pose = fitted_pose(self._mean, shown, self._poses[0].axis)
        return move, Candidate(pose, earlier.mirrored, 0)

    def _learn(self, pool: ThreadPoolExecutor, progress: Progress) -> None:
        search = pool.submit(SpecimenSearch, self._mean, self._views, self._poses)
        shapes, count = self._shape_prior(range(len(self._views))), len(self._mean)
        jobs = [(level, column) for level in self._levels for column in range(count)]
        learnt = []
        for one in pool.map(lambda job: self._regression(shapes, *job), jobs):
            learnt.append(one)
            progress(0.7 * len(learnt) / len(jobs))
        self._regressions = [learnt[first : first + count] for first in range(0, len(jobs), count)]
        self._search = search.result()
        whole = pool.submit(self._without, None)
        tried = np.unique(np.linspace(0, len(self._views) - 1, _TRIALS).round().astype(int))
        self._trials: dict[int, Trial] = {}
        for seed, trial in zip(tried.tolist(), pool.map(self._trial, tried.tolist()), strict=True):
            self._trials[seed] = trial
            progress(0.7 + 0.3 * len(self._trials) / len(tried))
        self._cascade = whole.result()
        mirrored = float(np.mean([view.mirrored for view in self._views]))
        self._calibration = Calibration(list(self._trials.values()), mirrored)

    def _regression(self, shapes: ShapePrior, level: Resolution, column: int) -> HeatRegression:
        examples = []
        for seed in np.flatnonzero(~np.isnan(self._shapes[:, column])).tolist():
            shape, axis = self._shapes[seed], self._poses[seed].axis
            if level is not self._levels[0]:
                axis = shapes.local_axes(shape, axis)[column]
            examples.append(Example(seed, self._views[seed], shape[column], axis))
        random = np.random.default_rng([self._levels.index(level), column])
        return HeatRegression(level, examples, random)

    def _shape_prior(self, seeds: Sequence[int]) -> ShapePrior:
        aligned = [self._poses[seed].undo(self._shapes[seed]) for seed in seeds]
        return ShapePrior(np.array(aligned), self._mean)

    def _without(self, seed: int | None) -> Cascade:
        others = [other for other in range(len(self._views)) if other != seed]
        prior = PosePrior([self._views[k] for k in others], [self._poses[k] for k in others])
        template, shapes = self._search.template(seed), self._shape_prior(others)
        return Cascade(template, prior, shapes, self._levels, self._regressions, seed)

    def _trial(self, seed: int) -> Trial:
        cascade, view, unknown = self._without(seed), self._views[seed], self._unknown
        found = cascade.candidates(view.image, unknown, True, _USUAL_SIZES)
        own, other = (
            cascade.judged(view.image, [c for c in found if c.mirrored == side][:3], unknown, 0)
            for side in (view.mirrored, not view.mirrored)
        )
        best = cascade.finished(own[0], unknown)
        return Trial(best, own, own[0].score - other[0].score, self._shapes[seed])

    def _located(
        self, found: ShapeEstimate, rivals: Sequence[ShapeEstimate], has_marks: bool = False
    ) -> Located:
        points = np.full(len(self._learnt), complex(np.nan, np.nan))
        uncertainty, heat = np.full((2, len(points)), np.nan)
        heat[self._learnt] = found.heat
        points[self._learnt] = found.in_image
        uncertainty[self._learnt] = self._calibration.uncertainty(found, rivals)
        return Located(
            points.view(np.float64).reshape(-1, 2),
            uncertainty,
            span_of(points) or abs(found.pose.axis),
            found.view.mirrored,
            has_marks or self._calibration.has_specimen(found),
            heat,
        )


def _no_worse(found: Located, earlier: Located, known: Floats) -> Located:
    """A bend that no seed has, such as a turned head, must not pull right points away."""
    moves = np.linalg.norm(known - earlier.points, axis=1)
    is_free = np.isnan(moves)
    if is_free.all() or np.nanmax(moves) > _BEND * earlier.span:
        return found
    if found.heat is None or earlier.heat is None or found.mirrored != earlier.mirrored:
        return found
    was_given = earlier.uncertainty == 0  # and has been taken back, if it is free now
    back = is_free & ~was_given & (found.heat < _COLDER * earlier.heat)
    return replace(
        found,
        points=np.where(back[:, None], earlier.points, found.points),
        heat=np.where(back, earlier.heat, found.heat),
    )
