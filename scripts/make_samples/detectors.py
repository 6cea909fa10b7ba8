"""Two simple detectors. They see an image's pixels and each class's typical colour and size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from gcm_studio.geometry.arrays import Floats

from .scenes import KINDS


@dataclass(frozen=True)
class Detection:
    label: str
    corners: Floats
    score: float


def _likeness(image: Image.Image) -> Floats:
    """(classes, height, width): 1 where a pixel has a class's colour, however brightly lit."""
    pixels = np.asarray(image, dtype=np.float64) + 1.0
    chroma = pixels / pixels.sum(axis=-1, keepdims=True)
    wanted = [np.divide(kind.colour, sum(kind.colour)) for kind in KINDS]
    return np.array([np.exp(-((chroma - colour) ** 2).sum(axis=-1) / 0.018) for colour in wanted])


def colour_regions(image: Image.Image) -> list[Detection]:
    """Each connected region of a class's colour. Fruit of a kind that touch become one box."""
    likeness = _likeness(image)
    nearest = likeness.argmax(axis=0)
    found = []
    for number, kind in enumerate(KINDS):
        mask = ndimage.binary_opening((nearest == number) & (likeness[number] > 0.3), iterations=2)
        regions, _ = ndimage.label(mask)
        for region, (rows, columns) in enumerate(ndimage.find_objects(regions), start=1):
            inside = regions[rows, columns] == region
            if inside.sum() >= 150:
                size = inside.sum() / (np.pi * kind.radius**2 * kind.elongation)
                score = likeness[number, rows, columns][inside].mean() * min(size, 1 / size) ** 0.5
                corners = np.array([columns.start, rows.start, columns.stop, rows.stop], float)
                found.append(Detection(kind.name, corners, float(score)))
    return found


def sliding_window(image: Image.Image) -> list[Detection]:
    """Squares of three sizes that hold more of a class's colour than their surroundings do."""
    found = []
    limits = np.tile(image.size, 2)
    for kind, likeness in zip(KINDS, _likeness(image), strict=True):
        halves = kind.radius * kind.elongation**0.5 * np.array([0.85, 1.0, 1.15])
        response = np.array(
            [
                ndimage.uniform_filter(likeness, round(1.7 * half))
                - 0.8 * ndimage.uniform_filter(likeness, round(2.8 * half))
                for half in halves
            ]
        )
        best = response.max(axis=0)
        peaks = (best == ndimage.maximum_filter(best, round(1.2 * kind.radius))) & (best > 0.15)
        for row, column in np.argwhere(peaks):
            half = halves[response[:, row, column].argmax()]
            corners = np.array([column - half, row - half, column + half, row + half]) + 0.5
            found.append(Detection(kind.name, corners.clip(0, limits), float(best[row, column])))
    return found


DETECTORS: dict[str, Callable[[Image.Image], list[Detection]]] = {
    "colour regions": colour_regions,
    "sliding window": sliding_window,
}
