"""The few poses of a specimen that are worth a closer look."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.vision.landmarks.descriptors import SidedImage
from gcm_studio.vision.landmarks.search import TURNS, Template
from gcm_studio.vision.landmarks.shape_prior import Pose, fitted_pose, span_of
from gcm_studio.vision.pyramid import Pyramid

_SIZE_STEP = 0.19  # between the logarithms of the spans that are tried
_SMALLEST, _LARGEST = 1 / 32, 2.0  # of the image's diagonal: the spans that can be found
_PRIOR = 0.03  # the weight of a pose's log prior beside the template's score
GAP = 0.3  # how far a candidate's score may lie below the best
_MOST = 6
_UNLIKE_ANY = 0.05  # the odds of a turn, size or place that no seed has
_DISTINCT = 0.13  # in spans: the mean distance between two candidates' landmarks
_KNOWN_WITHIN = 0.15  # in spans: the SD of a known landmark round its place in the template


@dataclass(frozen=True)
class Candidate:
    pose: Pose  # in the view
    mirrored: bool
    score: float  # the template's, with the prior


class PosePrior:
    """A specimen probably lies as a seed does. No pose is ruled out."""

    def __init__(self, views: Sequence[SidedImage], poses: Sequence[Pose]) -> None:
        self._axes = np.array([pose.axis for pose in poses])
        self._diagonals = np.array([view.image.diagonal for view in views])
        pairs = zip(views, poses, strict=True)
        self._places = np.array(
            [(p.centre.real / v.image.width, abs(p.centre.imag) / v.image.height) for v, p in pairs]
        )

    def sizes(self, image: Pyramid) -> Floats:
        """The logarithms of likely spans: as large as a seed in the frame, or in pixels."""
        spans = np.abs(self._axes)
        in_frame = spans / self._diagonals * image.diagonal
        return np.asarray(np.log([*in_frame, *spans.clip(in_frame / 2, in_frame * 2)]))

    def of_turns(self, turns: Complexes) -> Floats:
        alike = np.exp(8 * (np.cos(np.angle(turns[:, None] / self._axes)) - 1))
        return np.asarray(np.log(alike.mean(axis=1) + _UNLIKE_ANY))

    def of_size(self, image: Pyramid, size: float) -> float:
        alike = np.exp(-0.5 * ((size - self.sizes(image)) / 0.2) ** 2)
        return math.log(alike.mean() + _UNLIKE_ANY)

    def of_places(self, shares: Floats, axis: int) -> Floats:
        """At shares of the image's width, or of its height."""
        seen = self._places[:, axis]
        width = math.hypot(0.08, 1.5 * seen.std())
        alike = np.exp(-0.5 * ((shares - seen.mean()) / width) ** 2)
        return np.asarray(np.log(alike + _UNLIKE_ANY))


def candidates(
    image: Pyramid,
    template: Template,
    prior: PosePrior,
    mean: Complexes,
    known: Complexes,
    *,
    mirrors: bool,
    size_range: float,
) -> list[Candidate]:
    """Best first, at spans up to a factor of `size_range` beyond the seeds'.

    With `mirrors`, both sides are among them, however far one trails.
    """
    sizes = prior.sizes(image)
    ends = np.array([sizes.min() - math.log(size_range), sizes.max() + math.log(size_range)])
    low, high = ends.clip(*np.log(image.diagonal * np.array([_SMALLEST, _LARGEST])))
    found: list[Candidate] = []
    for size in np.linspace(low, high, math.ceil((high - low) / _SIZE_STEP) + 1).tolist():
        found += _best_by_turn(image, template, prior, mean, known, size, mirrors)
    found.sort(key=lambda one: -one.score)
    kept = _distinct(found, mean)
    if mirrors and len({one.mirrored for one in kept}) == 1:
        kept.append(next(one for one in found if one.mirrored != kept[0].mirrored))
    if span_of(np.where(np.isnan(known), np.nan, mean)) > 0.3 * span_of(mean):
        best = kept[0]  # known landmarks can give a size that was not tried
        pose = fitted_pose(mean, known.conj() if best.mirrored else known, best.pose.axis)
        kept = _distinct([best, Candidate(pose, best.mirrored, best.score)], mean) + kept[1:]
    return kept


def _best_by_turn(
    image: Pyramid,
    template: Template,
    prior: PosePrior,
    mean: Complexes,
    known: Complexes,
    size: float,
    mirrors: bool,
) -> Iterator[Candidate]:
    span, poses = math.exp(size), np.arange(2 * TURNS if mirrors else TURNS)
    scores, step = template.scores(image, span, len(poses))
    y, x = ((np.arange(count) + 0.5) * step for count in scores.shape[:2])
    axes = np.asarray(span * np.exp(2j * np.pi * poses / TURNS), np.complex128)
    mirrored = poses >= TURNS
    across = _PRIOR * (prior.of_places(x / image.width, 0)[:, None] + prior.of_turns(axes))
    down = _PRIOR * (prior.of_places(y / image.height, 1)[:, None] + prior.of_size(image, size))
    if (given := ~np.isnan(known)).any():
        offsets = axes[:, None] * mean[given]
        centres = known[given] - np.where(mirrored[:, None], offsets.conj(), offsets)
        weight = 0.1 / (_KNOWN_WITHIN * span) ** 2
        across = across - weight * ((x[:, None, None] - centres.real) ** 2).mean(axis=2)
        down = down - weight * ((y[:, None, None] - centres.imag) ** 2).mean(axis=2)
    scores += across.astype(np.float32)
    scores += down.astype(np.float32)[:, None]
    flat = scores.reshape(-1, len(poses))
    for pose, cell in enumerate(flat.argmax(axis=0).tolist()):
        row, column = divmod(cell, len(x))
        centre = complex(x[column], -y[row] if mirrored[pose] else y[row])
        yield Candidate(Pose(centre, complex(axes[pose])), pose >= TURNS, float(flat[cell, pose]))


def _distinct(ranked: Sequence[Candidate], mean: Complexes) -> list[Candidate]:
    kept: list[Candidate] = []
    for one in ranked:
        if one.score < ranked[0].score - GAP or len(kept) == _MOST:
            break
        points = one.pose.place(mean)
        same_side = (other.pose for other in kept if other.mirrored == one.mirrored)
        if all(np.abs(pose.undo(points) - mean).mean() > _DISTINCT for pose in same_side):
            kept.append(one)
    return kept
