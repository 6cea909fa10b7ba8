"""The method with pretrained models: patch features find the specimen, and prompt for its mask."""

from collections.abc import Callable, Sequence

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.vision.outlines.regions import coverage, depth, main_part, resized
from gcm_studio.vision.pyramid import Singles

Prompter = Callable[[Floats, Floats], Singles]
"""From points of the object (n, 2) and its box (2, 2), as shares of the image, to masks' logits."""

_RIDGE = 0.3
_SIDE = 256
_POINTS = 4


class PatchModel:
    """Ridge regression from a patch's features to the share of it that the specimen covers."""

    def __init__(self, grids: Sequence[Singles], outlines: Sequence[Floats]) -> None:
        self._sums = []
        for grid, outline in zip(grids, outlines, strict=True):
            rows, columns = grid.shape[:2]
            fine = coverage(outline * (4 * columns, 4 * rows), (4 * rows, 4 * columns))
            shares = fine.reshape(rows, 4, columns, 4).mean(axis=(1, 3)).ravel()
            table = _table(grid).astype(np.float64)
            self._sums.append((table.T @ table, table.T @ shares))
        self._weights = self._solved(None)

    def likeness(self, grid: Singles, without: int | None = None) -> Singles:
        """From 0 to 1 for each patch. `without` is the number of a seed to leave out."""
        weights = self._weights if without is None else self._solved(without)
        return np.asarray((_table(grid) @ weights).reshape(grid.shape[:2]).clip(0, 1), np.float32)

    def _solved(self, without: int | None) -> Floats:
        kept = [sums for k, sums in enumerate(self._sums) if k != without]
        gram, moment = (np.sum(each, axis=0) for each in zip(*kept, strict=True))
        return np.asarray(np.linalg.solve(gram + _RIDGE * np.eye(len(gram)), moment), np.float64)


def _table(grid: Singles) -> Singles:
    vectors = grid.reshape(-1, grid.shape[2])
    unit = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-9))
    return np.pad(unit, ((0, 0), (0, 1)), constant_values=1)


def located(likeness: Singles) -> Singles:
    """The likeness on a fine square grid, cleared away from the likeliest specimen."""
    fine = resized(likeness, (_SIDE, _SIDE))
    fine = (fine / max(float(np.percentile(fine[fine >= fine.max() / 2], 75)), 1e-6)).clip(0, 1)
    own = main_part(fine > 0.5, fine**2)
    return np.asarray(np.where(own, np.maximum(fine, 0.51), fine * (fine <= 0.5)), np.float32)


def extent(first: Singles) -> Floats:
    """The corners (2, 2) of what `located` found, as shares of the image."""
    rows, columns = np.nonzero(first > 0.5)
    if not len(rows):
        return np.array([[0.0, 0.0], [1.0, 1.0]])
    corners = np.array([[columns.min(), rows.min()], [columns.max() + 1, rows.max() + 1]])
    return np.asarray(corners / first.shape[::-1])


def prompted_mask(first: Singles, prompt: Prompter) -> Singles:
    """Of the masks for the box and the deepest points of `first`, the logits of the nearest."""
    box, points = extent(first), _deep_points(first)
    candidates = [*prompt(points[:1], box), *prompt(points, box)]
    return np.asarray(max(candidates, key=lambda logits: _agreement(logits, first)))


def _agreement(logits: Singles, first: Singles) -> float:
    own, expected = main_part(logits > 0), (2 * resized(first, logits.shape) - 0.5).clip(0, 1)
    return float(np.minimum(own, expected).sum() / (np.maximum(own, expected).sum() + 1e-9))


def _deep_points(first: Singles) -> Floats:
    """The deepest first, and then each far from those before it."""
    inward = depth(np.pad(first > 0.5, 1))[1:-1, 1:-1]
    rows, columns = np.nonzero(inward >= min(inward.max(), 0.4 * inward.max()))
    places, deep = np.stack([columns, rows], axis=1) + 0.5, np.abs(inward[rows, columns])
    chosen = [places[deep.argmax()]]
    while len(chosen) < _POINTS:
        gaps = np.linalg.norm(places[:, None] - np.array(chosen), axis=2).min(axis=1)
        chosen.append(places[(gaps * np.sqrt(deep)).argmax()])
    return np.asarray(np.array(chosen) / first.shape[::-1])
