"""Learns, at one resolution, a map of how much each place looks like a landmark."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.vision.landmarks.descriptors import SidedImage, describe
from gcm_studio.vision.pyramid import Singles, bilinear, grids

FINER = 2  # cells of a heat map to a step
_PATCHES = 30  # learnt from, for each landmark
_CENTRES = 160  # descriptors that the kernel is taken against
_NARROWNESS = 0.7  # of the kernel, over the descriptors' variance
_RIDGE = 0.6
_ROUNDING = 0.02  # a second ridge, well above the error of sums in single precision
_ON_PEAK = 3.0  # the added weight of a cell on the landmark
_SHIFT = 1.5  # in steps: how far off the middle of its patch an example may lie
_SIZE_JITTER = 0.6  # of `turn`
_WRONG_TURN = 0.9  # radians
_WIDTH = 1.0  # the SD of the peak that is learnt, in steps


@dataclass(frozen=True)
class Resolution:
    step: float  # between the cells of its grid, in spans
    side: int  # cells each way
    turn: float  # how far its examples are turned either way, in radians, and scaled
    wrong_turns: float = 0.0  # the share of examples turned so far that they are no landmark


@dataclass(frozen=True, eq=False)
class Example:
    """One landmark on one seed."""

    seed: int
    view: SidedImage
    point: complex
    axis: complex


@dataclass(frozen=True, eq=False)
class HeatMaps:
    """One for each landmark: about 1 where it looks as on the seeds, and 0 elsewhere."""

    centres: Complexes
    steps: Complexes
    heat: Singles  # (landmarks, side, side)

    def places(self) -> Complexes:
        cells = grids(self.centres, self.steps, self.heat.shape[1])
        return cells.reshape(len(self.centres), -1).astype(np.complex128)

    def at(self, places: Complexes) -> Singles:
        """The heat at places (landmarks, n)."""
        side = self.heat.shape[1]
        cells = ((places - self.centres[:, None]) / self.steps[:, None]).astype(np.complex64)
        x, y = cells.real + np.float32((side - 1) / 2), cells.imag + np.float32((side - 1) / 2)
        starts = np.arange(len(places))[:, None] * side * side
        return bilinear(self.heat.ravel(), x, y, side, side, starts)


class HeatRegression:
    """Kernel ridge regression from descriptors to heat, on a sample of them (Nyström's method)."""

    def __init__(self, level: Resolution, examples: Sequence[Example], random: np.random.Generator):
        each = max(2, round(_PATCHES / len(examples)))
        drawn = [_jittered(level, example, each, random) for example in examples]
        features = np.concatenate([one for one, _ in drawn])
        heat = np.concatenate([one for _, one in drawn])
        owners = np.repeat([example.seed for example in examples], len(heat) // len(examples))
        # Half of the sample lies on or beside the landmark.
        odds = heat / heat.sum() + 1 / len(heat)
        chosen = np.sort(np.argsort(random.exponential(size=len(odds)) / odds)[:_CENTRES])
        self._mean = features[chosen].mean(axis=0)
        features -= self._mean
        variance = np.square(features[chosen]).sum(axis=1).mean() + np.float32(1e-3)
        self._sharpness = np.float32(_NARROWNESS / variance)
        self._centres = 2 * self._sharpness * features[chosen]
        self._bias = self._sharpness * np.square(features[chosen]).sum(axis=1, keepdims=True)
        kernel = self._kernel(features.T)
        among = kernel[:, chosen].astype(np.float64)
        stress = np.sqrt(1 + _ON_PEAK * heat).astype(np.float32)
        kernel *= stress
        parts = np.split(kernel, len(examples), axis=1)
        targets = np.split(heat * stress, len(examples))
        grams = np.array([part @ part.T for part in parts], np.float64)
        sums = np.array([part @ target for part, target in zip(parts, targets, strict=True)])
        gram = grams.sum(axis=0) + _RIDGE * each * among + _ROUNDING * np.eye(len(chosen))
        self._weights: dict[int | None, Singles] = {}
        self._weights[None] = np.linalg.solve(gram, sums.sum(axis=0)).astype(np.float32)
        if len(examples) == 1:  # nothing is known of the landmark without its one seed
            self._weights[examples[0].seed] = np.zeros(len(chosen), np.float32)
        for own, example in enumerate(examples):
            if len(examples) > 1:
                kept = np.flatnonzero(owners[chosen] != example.seed)
                weights = np.zeros(len(chosen), np.float32)
                rest = (gram - grams[own])[np.ix_(kept, kept)]
                weights[kept] = np.linalg.solve(rest, (sums.sum(axis=0) - sums[own])[kept])
                self._weights[example.seed] = weights

    def heat(self, features: Singles, without: int | None) -> Singles:
        """Of descriptors (features, n), as learnt without one seed, or from all."""
        weights = self._weights.get(without, self._weights[None])
        return weights @ self._kernel(features - self._mean[:, None])

    def _kernel(self, centred: Singles) -> Singles:
        exponent = self._centres @ centred
        exponent -= self._bias
        exponent -= self._sharpness * np.einsum("ij,ij->j", centred, centred)
        return np.exp(np.maximum(exponent, -20, out=exponent), out=exponent)


def _jittered(
    level: Resolution, example: Example, count: int, random: np.random.Generator
) -> tuple[Singles, Singles]:
    """Descriptors (n, features) round an example, a little turned and scaled, and their heat."""
    turns, sizes = (
        (random.permutation(count) + random.random(count)) / count * 2 - 1 for _ in range(2)
    )
    wrong = round(count * level.wrong_turns)
    turns = np.append(
        level.turn * turns, random.uniform(_WRONG_TURN, 2 * np.pi - _WRONG_TURN, wrong)
    )
    sizes = np.append(level.turn * _SIZE_JITTER * sizes, np.zeros(wrong))
    steps = example.axis * level.step * np.exp(sizes + 1j * turns)
    shifts = random.uniform(-1, 1, 2 * len(steps)).view(np.complex128) * _SHIFT
    centres = example.point + shifts * steps
    features = describe(example.view, centres, steps, level.side)
    offsets = np.abs(grids(shifts, np.ones_like(steps), level.side))
    heat = np.exp(-0.5 * np.minimum(offsets / np.float32(_WIDTH), 6) ** 2)
    heat[count:] = 0
    return features.transpose(0, 2, 1).reshape(heat.size, -1), heat.ravel()


def heat_maps(
    level: Resolution,
    regressions: Sequence[HeatRegression],
    view: SidedImage,
    centres: Complexes,
    axes: Complexes,
    without: int | None,
) -> HeatMaps:
    steps = axes * level.step
    features = describe(view, centres, steps, level.side)
    heat = np.array(
        [one.heat(own, without) for one, own in zip(regressions, features, strict=True)]
    ).reshape(-1, level.side, level.side)
    finer = _interpolation(level.side)
    return HeatMaps(centres, steps / FINER, finer @ heat @ finer.T)


@lru_cache
def _interpolation(side: int) -> Singles:
    """Weights that give `FINER` values a cell, by a Gaussian process with the peak's width."""
    cells, wanted = np.arange(side), np.arange(FINER * (side - 1) + 1) / FINER
    among, across = (np.exp(-0.5 * (at[:, None] - cells) ** 2) for at in (cells, wanted))
    return np.asarray(across @ np.linalg.inv(among + 1e-3 * np.eye(side)), np.float32)
