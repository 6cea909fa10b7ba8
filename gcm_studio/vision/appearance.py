"""How images look as a whole, so that a few can be chosen to stand for all."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.medoids import medoids, spread_rows
from gcm_studio.vision.gradients import edge_directions, pooling
from gcm_studio.vision.pyramid import Pyramid, Singles

_SIDE = 64
_CELLS = 4


def appearance(pixels: NDArray[Any]) -> Singles:
    """Edges, brightness and colour in a coarse grid over an image or its thumbnail."""
    image = Pyramid(pixels)
    along = (np.arange(-1, _SIDE + 1) + 0.5) / _SIDE
    places = (along[None] * image.width + 1j * along[:, None] * image.height).astype(np.complex64)
    spacing = max(image.width, image.height) / _SIDE
    brightness = image.brightness(places, spacing)[None]
    edges = edge_directions(brightness, _SIDE / 4, 0.02)[:, 0]
    tones = np.concatenate([brightness, image.colour(places, spacing)])[:, 1:-1, 1:-1]
    cell = _SIDE / _CELLS
    pool = pooling(_SIDE, tuple((np.arange(_CELLS) + 0.5) * cell - 0.5), cell / 2)
    return np.concatenate([np.sqrt(pool @ edges @ pool.T), pool @ tones @ pool.T]).ravel()


def spanning_images(vectors: Singles, count: int, chosen: Sequence[int] = ()) -> list[int]:
    """The chosen rows of `vectors` (n, d) and then others, such that each image is like one."""
    from scipy.spatial.distance import cdist

    rows = spread_rows(len(vectors), count, chosen)
    distances = cdist(vectors[rows], vectors[rows])
    # An image earns nothing for itself, or one blank frame would be worth a seed of its own.
    if len(rows) > 1:
        np.fill_diagonal(distances, np.partition(distances, 1, axis=1)[:, 1])
    return medoids(distances, rows, count, chosen)
