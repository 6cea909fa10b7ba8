"""A detector's boxes, sorted once so that any image or class can be looked up at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Ranking:
    """n detections by class, then falling score, then image, then order in the file.

    A detection is named by its index here. A cell is one class on one image, numbered
    `image * classes + label`: boxes of different cells never match.
    """

    classes: int
    image: Ints  # (n)
    label: Ints  # (n)
    corners: Floats  # (n, 4)
    score: Floats  # (n)
    depth: Ints  # (n) how many detections of its cell rank above it
    by_cell: Ints  # (n) the detections by cell, best first
    cells: Ints  # (n) the cell of each entry of `by_cell`

    @classmethod
    def of(
        cls, image: Ints, label: Ints, corners: Floats, score: Floats, classes: int
    ) -> "Ranking":
        return cls.in_order(rank_order(image, label, score), image, label, corners, score, classes)

    @classmethod
    def in_order(
        cls, order: Ints, image: Ints, label: Ints, corners: Floats, score: Floats, classes: int
    ) -> "Ranking":
        """For a caller that has the `rank_order` already."""
        image, label = image[order], label[order]
        cell = image * classes + label
        by_cell = _stable_order(image)
        cells = cell[by_cell]
        depth = np.empty_like(by_cell)
        depth[by_cell] = place_among_equals(cells)
        corners = corners.take(order, axis=0)
        return cls(classes, image, label, corners, score[order], depth, by_cell, cells)

    @cached_property
    def by_score(self) -> Ints:
        """(n) the detections of all classes together, best first."""
        return self.by_cell[np.argsort(-self.score[self.by_cell], kind="stable")]

    def of_class(self, label: int) -> slice:
        return slice(*np.searchsorted(self.label, [label, label + 1]).tolist())

    def on_image(self, image: int) -> Ints:
        start, stop = np.searchsorted(self.cells, np.array([image, image + 1]) * self.classes)
        return self.by_cell[start:stop]


def rank_order(image: Ints, label: Ints, score: Floats) -> Ints:
    """The row that each detection of the `Ranking` comes from."""
    order = _stable_order(image)
    order = order[_falling_order(score[order])]
    return order[_stable_order(label[order])]


def _stable_order(numbers: Ints) -> Ints:
    """Of numbers from 0. NumPy sorts those that fit in 16 bits in linear time."""
    return np.argsort(numbers.astype(np.min_scalar_type(numbers.max(initial=0))), kind="stable")


def _falling_order(score: Floats) -> Ints:
    """Equal scores keep their order. Two unstable sorts take a third of one stable sort's time.

    >>> _falling_order(np.array([0.5, 0.9, 0.5, 0.9])).tolist()
    [1, 3, 0, 2]
    """
    order = np.argsort(-score)
    falling, bits = score[order], len(score).bit_length()
    order[1:] |= np.cumsum(falling[1:] != falling[:-1]) << bits
    order.sort()
    return order & ((1 << bits) - 1)


def starts_of_equals(values: Ints) -> Ints:
    """Where each stretch of equal neighbours begins."""
    starts = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return np.flatnonzero(starts)


def place_among_equals(values: Ints) -> Ints:
    """Count from 0 within each stretch of equal neighbours.

    >>> place_among_equals(np.array([4, 4, 7, 9, 9, 9])).tolist()
    [0, 1, 0, 0, 1, 2]
    """
    starts = starts_of_equals(values)
    return np.arange(len(values)) - np.repeat(starts, np.diff(starts, append=len(values)))
