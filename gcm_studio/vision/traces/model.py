"""Learns a curve from a few traced images, and lays it on others. See docs/proposal-methods.md."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.vision.pyramid import Pyramid

LEAST_LANDMARKS = 2
_STATIONS = 96  # along a curve
_STEPS = (1 / 150, 1 / 400)  # across it, of the landmarks' span: one search at each
_PROFILE = 7  # steps to each side that are compared with the seeds
_REACH = (18, 8)  # steps to each side that each search may move
_WARP = 0.35  # of the span: how far a landmark pulls the seeds' curves
_MIRROR = 0.5  # a reflected seed must leave less than this share of the misfit
_STIFF, _STRAY = 0.12, 0.35  # costs of a step's bend, and of the whole reach, against a match of 1
_FLAT = 0.02  # of the image's range: a profile with less contrast says little


@dataclass(frozen=True, eq=False)
class TracedImage:
    image: Pyramid
    landmarks: Floats  # (landmarks, 2) in pixels, and NaN where one is lacking
    curve: Curve


@dataclass(frozen=True, eq=False)
class LaidCurve:
    curve: Curve
    match: float  # the mean correlation of its profiles with the seeds'


class TraceModel:
    """`ends` are the columns of the landmarks at its start and end. Any thread may predict."""

    def __init__(self, seeds: Sequence[TracedImage], ends: tuple[int | None, int | None]) -> None:
        self._closed, self._ends = seeds[0].curve.closed, ends
        self._even = np.linspace(0, 1, _STATIONS, endpoint=not self._closed)
        self._marks = [as_complex(seed.landmarks) for seed in seeds]
        self._curves = [as_complex(seed.curve.at(self._even)) for seed in seeds]
        self._profiles = [
            [_unit(self._strip(seed.image, own, _span(marks) * step, _PROFILE)) for step in _STEPS]
            for seed, marks, own in zip(seeds, self._marks, self._curves, strict=True)
        ]

    def predict(self, image: Pyramid, landmarks: Floats, but: int = -1) -> LaidCurve | None:
        """The curve between these landmarks, without the seed `but`. None if too few are given."""
        marks = as_complex(landmarks)
        if any(end is not None and np.isnan(marks[end]) for end in self._ends):
            return None
        carried = [self._carried(k, marks) for k in range(len(self._marks)) if k != but]
        seeds = [one for one in carried if one is not None]
        if not seeds:
            return None
        points, match = self._tied(np.mean([curve for curve, _ in seeds], axis=0), marks), 0.0
        for level, (step, reach) in enumerate(zip(_STEPS, _REACH, strict=True)):
            step *= _span(marks)
            strip = self._strip(image, points, step, reach + _PROFILE)
            windows = _unit(sliding_window_view(strip, 2 * _PROFILE + 1, axis=1))
            taught = np.mean([profiles[level] for _, profiles in seeds], axis=0)
            scores = self._smooth(np.einsum("sop,sp->so", windows, taught), 1.0)
            chosen = self._best_path(scores)
            match = float(scores[np.arange(_STATIONS), chosen].mean())
            moves = self._smooth((chosen - reach).astype(np.float64) * step, 1.2)
            points = self._tied(points + moves * self._normals(points), marks)
        return LaidCurve(self._curve(points), match)

    def _carried(self, seed: int, marks: Complexes) -> tuple[Complexes, list[Floats]] | None:
        """A seed's curve, warped so that its landmarks meet these, and its profiles."""
        own, curve, profiles = self._marks[seed], self._curves[seed], self._profiles[seed]
        shared = ~np.isnan(own + marks)
        own, marks = own[shared], marks[shared]
        if len(own) < LEAST_LANDMARKS or not (_span(own) and _span(marks)):
            return None
        fits = [np.polyfit(side - side.mean(), marks, 1) for side in (own, own.conj())]
        own, curve = own - own.mean(), curve - own.mean()
        plain, reflected = (
            np.abs(np.polyval(fit, side) - marks).sum()
            for fit, side in zip(fits, (own, own.conj()), strict=True)
        )
        is_mirrored = len(own) > LEAST_LANDMARKS and reflected < _MIRROR * plain
        if is_mirrored:
            own, curve = own.conj(), curve.conj()
            if self._closed:  # which run clockwise on every image
                back = -np.arange(_STATIONS)
                curve, profiles = curve[back], [each[back] for each in profiles]
            else:
                profiles = [each[:, ::-1] for each in profiles]
        turn, shift = map(complex, fits[int(is_mirrored)])
        own, curve = turn * own + shift, turn * curve + shift
        width = _WARP * _span(marks)
        among, to_curve = (np.exp(-np.abs(each[:, None] - own) / width) for each in (own, curve))
        pulls = np.linalg.solve(among + 1e-3 * np.eye(len(own)), marks - own)
        return curve + to_curve @ pulls, profiles

    def _tied(self, points: Complexes, marks: Complexes) -> Complexes:
        """With its ends at their landmarks, and equally spaced again."""
        start, end = self._ends
        if start is not None:
            away = np.minimum(self._even, 1 - self._even) if self._closed else self._even
            points = points + (marks[start] - points[0]) * np.exp(-30 * away)
        if end is not None:
            points = points + (marks[end] - points[-1]) * np.exp(-30 * (1 - self._even))
        return as_complex(self._curve(points).at(self._even))

    def _best_path(self, scores: Floats) -> np.ndarray[tuple[int, ...], np.dtype[np.intp]]:
        """For each station, the offset on the path with the best match and the least bending."""
        offsets = np.arange(scores.shape[1]) - scores.shape[1] // 2
        costs = _STRAY * (offsets / offsets[-1]) ** 2 - scores
        for end, station in zip(self._ends, (0, -1), strict=True):
            if end is not None:
                costs[station] += np.abs(offsets)
        lap = _STATIONS // 4 if self._closed else 0  # past the start, so that the ends meet
        costs = np.pad(costs, ((lap, lap), (0, 0)), mode="wrap")
        bends = _STIFF * np.abs(offsets[:, None] - offsets) ** 1.5
        total, came_from = costs[0], []
        for cost in costs[1:]:
            ways = total + bends
            came_from.append(ways.argmin(axis=1))
            total = ways.min(axis=1) + cost
        path = [total.argmin()]
        for earlier in reversed(came_from):
            path.append(earlier[path[-1]])
        return np.array(path[::-1][lap : lap + _STATIONS])

    def _strip(self, image: Pyramid, points: Complexes, step: float, reach: int) -> Floats:
        """Brightness (stations, 2 reach + 1) across the curve."""
        across = np.arange(-reach, reach + 1) * step
        places = points[:, None] + self._normals(points)[:, None] * across
        return image.brightness(places.astype(np.complex64), max(step, 1e-6)).astype(np.float64)

    def _normals(self, points: Complexes) -> Complexes:
        way = np.roll(points, -1) - np.roll(points, 1) if self._closed else np.gradient(points)
        return np.asarray(1j * np.exp(1j * np.angle(self._smooth(way, 1.5))))

    def _smooth(self, values: Floats | Complexes, stations: float) -> Floats:
        mode = "wrap" if self._closed else "nearest"
        return np.asarray(gaussian_filter1d(values, stations, axis=0, mode=mode))

    def _curve(self, points: Complexes) -> Curve:
        return Curve(np.column_stack([points.real, points.imag]), closed=self._closed)


def _span(marks: Complexes) -> float:
    known = marks[~np.isnan(marks)]
    return float(np.abs(known[:, None] - known).max(initial=0.0))


def _unit(profiles: Floats) -> Floats:
    centred = profiles - profiles.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.hypot(np.linalg.norm(centred, axis=-1, keepdims=True), _FLAT))
