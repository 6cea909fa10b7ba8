"""Images as grids of feature vectors: the interface, and the features that need no model."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gcm_studio.geometry.arrays import Floats
from gcm_studio.vision.gradients import edge_directions, pooling
from gcm_studio.vision.pyramid import Pyramid, Singles, reduced

_CONTRAST_FLOOR = 0.02  # of the image's range of brightness


@dataclass(frozen=True, eq=False)
class FeatureGrid:
    """A vector for each cell of a grid that tiles an image exactly.

    >>> grid = FeatureGrid(np.zeros((1, 2, 5), np.float32), width=40, height=10)
    >>> grid.stride, grid.centres().tolist()
    ((20.0, 10.0), [[[10.0, 5.0], [30.0, 5.0]]])
    """

    vectors: Singles  # (rows, columns, channels)
    width: int  # of the image, in pixels
    height: int

    @property
    def stride(self) -> tuple[float, float]:
        """A cell's width and height."""
        rows, columns = self.vectors.shape[:2]
        return self.width / columns, self.height / rows

    def centres(self) -> Floats:
        """The x and y of each cell, as (rows, columns, 2)."""
        down, across = np.indices(self.vectors.shape[:2]) + 0.5
        return np.asarray(np.stack([across, down], axis=-1) * self.stride)


class FeatureExtractor(Protocol):
    @property
    def name(self) -> str:
        """It changes whenever the features do, so that they can be cached under it."""

    @property
    def cell(self) -> int:
        """A cell's side, in pixels of the resized image."""

    @property
    def pretrained(self) -> bool: ...

    def grid(self, pixels: NDArray[Any], side: int) -> FeatureGrid:
        """Of the image, once it is resized to about `side` pixels along its longer edge."""


def resized_rgb(pixels: NDArray[Any], width: int, height: int) -> NDArray[np.uint8]:
    """Any image as 8-bit RGB of that size."""
    image = Image.fromarray(reduced(pixels, max(pixels.shape))).convert("RGB")
    return np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))


def in_whole_cells(pixels: NDArray[Any], side: int, cell: int) -> NDArray[np.uint8]:
    """The image in RGB, resized to a whole number of cells each way.

    >>> in_whole_cells(np.zeros((30, 100), np.uint8), 56, 14).shape
    (14, 56, 3)
    """
    share = side / max(pixels.shape[:2]) / cell
    rows, columns = (max(1, round(length * share)) for length in pixels.shape[:2])
    return resized_rgb(pixels, columns * cell, rows * cell)


class GradientFeatures:
    """Edge directions, contrast, brightness and colour, within a cell and round it."""

    name = "gradients 1"
    cell = 7
    pretrained = False

    def grid(self, pixels: NDArray[Any], side: int) -> FeatureGrid:
        image = Pyramid(in_whole_cells(pixels, side, self.cell))
        scales = [self._at_spacing(image, spacing) for spacing in (1, 3)]
        vectors = np.ascontiguousarray(np.moveaxis(np.concatenate(scales), 0, 2))
        return FeatureGrid(vectors, pixels.shape[1], pixels.shape[0])

    def _at_spacing(self, image: Pyramid, spacing: int) -> Singles:
        """(channels, rows, columns), from samples that lie `spacing` pixels apart."""
        sizes = (image.height, image.width)
        y, x = ((np.arange(-1, -(-size // spacing) + 1) + 0.5) * spacing for size in sizes)
        places = (x[None] + 1j * y[:, None]).astype(np.complex64)
        brightness = image.brightness(places, spacing)[None]
        edges = edge_directions(brightness, 2 * self.cell, _CONTRAST_FLOOR)[:, 0]
        tones = np.concatenate([brightness, image.colour(places, spacing)])[:, 1:-1, 1:-1]
        contrast = np.hypot(*np.gradient(brightness[0]))[None, 1:-1, 1:-1]
        centres = (np.arange(self.cell / 2, size, self.cell) / spacing - 0.5 for size in sizes)
        down, across = (
            pooling(samples, tuple(middles), self.cell / 2)
            for samples, middles in zip(tones.shape[1:], centres, strict=True)
        )
        strengths = np.sqrt(down @ np.concatenate([edges, contrast]) @ across.T)
        return np.concatenate([strengths, down @ tones @ across.T])
