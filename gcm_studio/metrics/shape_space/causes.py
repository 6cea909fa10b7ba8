"""The likely cause of an odd configuration of landmarks: one fault that explains most of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes, preshapes
from gcm_studio.metrics.landmarks.robust import FEWEST_FOR_A_FIT
from gcm_studio.metrics.shape_space.gpa import laid_on

_MIRROR_GAIN = 2.0  # a reflection must bring a shape this many times closer to the mean
_SWAP_GAIN = 2.5  # a swap, its two landmarks
_EXPLAINED = 0.5  # of the squared distance must go with a swap, or with the stray point
_STRAY = 5.0  # times a landmark's median residual, which normal scatter exceeds once in 30 million
_CANDIDATES = 8  # the landmarks that fit worst
_SD_A_MAD = 1.4826
_ODD_SIZE, _LEAST_RATIO = 3.5, 1.8  # robust SDs of log size, and times the median
_FEWEST_SIZES = 5


@dataclass(frozen=True)
class ShapeFault:
    kind: Literal["mirror", "swap", "stray"]
    columns: tuple[int, ...] = ()


def full_distance(shapes: Complexes, mean: Complexes) -> Floats:
    """The full Procrustes distances of shapes (..., points)."""
    cosine = np.abs((preshapes(shapes) * preshapes(mean).conj()).sum(axis=-1))
    return np.asarray(np.sqrt(np.maximum(1 - cosine**2, 0.0)))


def mirrors(shape: Complexes, mean: Complexes) -> bool:
    """Whether a shape (points) is plainly a mirror image of the mean."""
    reflected, direct = full_distance(np.array([shape.conj(), shape]), mean)
    return bool(_MIRROR_GAIN * reflected < direct)


def shape_fault(shape: Complexes, mean: Complexes, scatter: Floats) -> ShapeFault | None:
    """Of a shape (points), with NaN for no point. `scatter` is each point's median residual."""
    columns = np.flatnonzero(~np.isnan(shape))
    if len(columns) < FEWEST_FOR_A_FIT - 1 or not np.ptp(shape[columns]):
        return None
    shape, mean, scatter = shape[columns], mean[columns], scatter[columns]
    distance = float(full_distance(shape, mean))
    if mirrors(shape, mean):
        return ShapeFault("mirror")
    if len(columns) < FEWEST_FOR_A_FIT:
        return None
    worst = np.argsort(-_residuals(shape, mean))[:_CANDIDATES].tolist()
    pairs = [[a, b] for a in worst for b in worst if a < b]
    swapped = np.tile(shape, (len(pairs), 1))
    for row, pair in zip(swapped, pairs, strict=True):
        row[pair] = row[pair[::-1]]
    after_swap = full_distance(swapped, mean)
    best = int(after_swap.argmin())
    pair, expected = pairs[best], laid_on(mean, swapped[best][None])[0]
    before, after = (np.abs(one - expected)[pair].sum() for one in (shape, swapped[best]))
    explains = after_swap[best] ** 2 < (1 - _EXPLAINED) * distance**2
    if explains and _SWAP_GAIN * after < before:
        return ShapeFault("swap", tuple(columns[pair].tolist()))

    kept = np.array([np.delete(np.arange(len(shape)), k) for k in worst])
    rest = full_distance(shape[kept], mean[kept])
    stray = worst[int(np.argmin(rest))]
    others = np.arange(len(shape)) != stray
    centred = shape - shape[others].mean()
    if not (size := np.vdot(centred[others], centred[others]).real):
        return None
    laid = mean[others].mean() + centred * np.vdot(centred[others], mean[others]) / size
    is_far = abs(laid[stray] - mean[stray]) > _STRAY * max(scatter[stray], np.median(scatter))
    if is_far and min(rest) ** 2 < (1 - _EXPLAINED) * distance**2:
        return ShapeFault("stray", (int(columns[stray]),))
    return None


def _residuals(shape: Complexes, mean: Complexes) -> Floats:
    return np.asarray(np.abs(shape - laid_on(mean, shape[None])[0]))


def usual_sizes(sizes: Floats) -> tuple[float, float, float]:
    """The least, median and largest size that suggest no wrong scale. NaN is no size.

    >>> np.round(usual_sizes(np.array([9.0, 10, 10, 11, 100])), 6).tolist()
    [5.555556, 10.0, 18.0]
    """
    logs = np.log(sizes[~np.isnan(sizes)])
    if len(logs) < _FEWEST_SIZES:
        return 0.0, np.nan, np.inf
    middle = np.median(logs)
    reach = max(_ODD_SIZE * _SD_A_MAD * np.median(np.abs(logs - middle)), np.log(_LEAST_RATIO))
    return float(np.exp(middle - reach)), float(np.exp(middle)), float(np.exp(middle + reach))
