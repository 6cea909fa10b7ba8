"""Reduces a grid of features to the few channels that tell the seeds' objects apart."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.vision.boxes.examples import BoxedImage
from gcm_studio.vision.pyramid import Singles

_LAYOUT, _CONTENT = 10, 48  # principal components
_MOST_MAPS = 8  # mixtures of the classes' maps
_RIDGE = 0.1  # of a channel's variance


class Channels:
    """Principal components of the features, and ridge regressions on where each class lies.

    A seed's maps come from the other folds, so that they are as rough as those of a new image.
    """

    def __init__(self, seeds: Sequence[BoxedImage], folds: Ints, classes: int) -> None:
        cells = np.concatenate([s.features.reshape(-1, s.features.shape[2]) for s in seeds])
        cover = np.concatenate([_cover(seed, classes) for seed in seeds])
        fold = np.repeat(folds, [seed.features[..., 0].size for seed in seeds])
        # Objects weigh as much as all the rest, and a small class nearly as a large one.
        shares = (cover / (cover.sum(axis=0) + 1e-6) ** 0.7).sum(axis=1)
        weights = (shares / shares.sum() + 1 / len(shares)) / 2
        self._mean = (weights @ cells).astype(np.float32)
        spread = np.sqrt(weights @ np.square(cells - self._mean))
        spread += 0.1 * spread.mean() + 1e-6
        root = np.sqrt(weights)[:, None]
        rows = ((cells - self._mean) / spread * root).astype(np.float32)
        targets = np.column_stack([cover, cover.max(axis=1)])
        targets = (targets - weights @ targets) * root
        targets = targets @ np.linalg.svd(targets.T @ targets)[0][:, : min(classes, _MOST_MAPS)]
        targets /= np.linalg.norm(targets) + 1e-6
        grams = np.array([rows[fold == k].T @ rows[fold == k] for k in np.unique(folds)], float)
        sums = np.array([rows[fold == k].T @ targets[fold == k] for k in np.unique(folds)])
        gram, total = grams.sum(axis=0), sums.sum(axis=0)
        axes, variances, _ = np.linalg.svd(gram, hermitian=True)
        variances += 1e-6
        axes = axes * variances**-0.25  # half-way to equal variances
        layout = axes[:, :_LAYOUT] / np.sqrt(np.sqrt(variances[:_LAYOUT]).sum())
        self._content = (axes[:, :_CONTENT] / spread[:, None]).astype(np.float32)
        self._layout: dict[int | None, Singles] = {}
        for k in (None, *range(len(grams) if len(grams) > 1 else 0)):
            rest, aim = (gram, total) if k is None else (gram - grams[k], total - sums[k])
            maps = np.linalg.solve(rest + _RIDGE * np.eye(len(rest)), aim)
            self._layout[k] = (np.hstack([layout, maps]) / spread[:, None]).astype(np.float32)

    def of(self, features: Singles, without: int | None) -> tuple[Singles, Singles]:
        """The channels whose layout in a box is described, and those whose mean is."""
        centred = features - self._mean
        return centred @ self._layout.get(without, self._layout[None]), centred @ self._content


def _cover(seed: BoxedImage, classes: int) -> Floats:
    """How much of each cell (cells, classes) lies in a box."""
    rows, columns = seed.features.shape[:2]
    height, width = seed.pixels.shape[:2]
    across = _shares(seed.boxes[:, ::2] * columns / width, columns)
    down = _shares(seed.boxes[:, 1::2] * rows / height, rows)
    planes = [down[seed.labels == k].T @ across[seed.labels == k] for k in range(classes)]
    return np.stack(planes, axis=-1).reshape(-1, classes).clip(0, 1)


def _shares(spans: Floats, count: int) -> Floats:
    """How much of each of a row of cells lies within each span (n, 2)."""
    return np.diff(np.arange(count + 1.0).clip(spans[:, :1], spans[:, 1:]))
