"""An image at several resolutions, from which turned and scaled patches are cut."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gcm_studio.geometry.procrustes import Complexes

Singles = NDArray[np.float32]

_CLIPPED = 0.05  # % of a deep image's pixels at each end, so that a hot pixel sets no range
_SAMPLES = 200  # each way, of the pixels that give an image's range
_LEAST_RANGE = 0.2  # of log brightness, so that a blank image's noise stays faint
_DARK = 24.0  # grey levels added before a logarithm or a ratio, to keep noise in shadows down


def reduced(pixels: NDArray[Any], longest: int) -> NDArray[np.uint8]:
    """Any image as 8-bit grey or RGB, of at most `longest` pixels each way.

    >>> reduced(np.arange(24, dtype=np.uint16).reshape(4, 6), 3).shape
    (2, 3)
    """
    rows, columns = pixels.shape[:2]
    share = min(1.0, longest / max(rows, columns))
    size = (max(1, round(columns * share)), max(1, round(rows * share)))
    if pixels.dtype != np.uint8:
        pixels = _eight_bits(_binned(pixels, int(1 / share)))
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        over = Image.fromarray(pixels)
        ground = Image.new("RGB", over.size, "grey")  # shows dark and light specimens alike
        ground.paste(over, mask=over)
        pixels = np.asarray(ground)
    if share == 1:
        return pixels
    image = Image.fromarray(pixels).resize(size, Image.Resampling.HAMMING, reducing_gap=1.0)
    return np.asarray(image)


def _binned(pixels: NDArray[Any], factor: int) -> NDArray[Any]:
    """Means of blocks, where those cover the image exactly. It saves work on each pixel later."""
    rows, columns = pixels.shape[:2]
    down, across = (
        max(k for k in range(1, factor + 1) if side % k == 0) for side in (rows, columns)
    )
    if down * across == 1:
        return pixels
    sums = pixels.reshape(-1, down, *pixels.shape[1:]).sum(axis=1, dtype=np.float32)
    return np.asarray(sum(sums[:, first::across] for first in range(across)))


def _eight_bits(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    step = max(1, max(pixels.shape) // _SAMPLES)
    sample = pixels[::step, ::step]
    sample = sample[np.isfinite(sample)]
    low, high = np.percentile(sample, [_CLIPPED, 100 - _CLIPPED]) if sample.size else (0, 0)
    values = np.subtract(pixels, low, dtype=np.float32)
    values *= np.float32(255 / (high - low or 1))
    np.fmin(np.fmax(values, 0, out=values), 255, out=values)  # NaN becomes 0
    return np.asarray(np.rint(values, out=values), np.uint8)


class Pyramid:
    """Brightness and colour at resolutions a factor of √2 apart, each made on first use.

    A place is x + iy in pixels, where the first pixel covers 0 to 1.
    """

    def __init__(self, pixels: NDArray[Any]) -> None:
        image = Image.fromarray(reduced(pixels, max(pixels.shape)))
        self.width, self.height = image.size
        self.diagonal = math.hypot(*image.size)
        self._rgb = image.reduce(2) if image.mode == "RGB" else None
        self._colour: dict[int, Singles] = {}
        step = max(1, max(image.size) // _SAMPLES)
        grey = np.asarray(image.convert("L"))
        self._grey: dict[int, NDArray[Any]] = {0: grey}
        low, middle, high = np.log(np.percentile(grey[::step, ::step], [0.5, 50, 99.5]) + _DARK)
        self._middle, self._range = np.float32(middle), np.float32(max(high - low, _LEAST_RANGE))

    def brightness(self, places: NDArray[np.complex64], spacing: float) -> Singles:
        """At places that lie `spacing` pixels apart. The image's range is about 1."""
        grey = self._sampled(self._grey_at(self._level(spacing)), places)
        return np.asarray((np.log(grey + np.float32(_DARK)) - self._middle) / self._range)

    def colour(self, places: NDArray[np.complex64], spacing: float) -> Singles:
        """Red against green and blue against yellow (2, ...), whatever the brightness."""
        if self._rgb is None:
            return np.zeros((2, *places.shape), np.float32)
        level = max(2, self._level(spacing))
        if level not in self._colour:
            small = self._rgb.resize(self._size(level), Image.Resampling.BOX, reducing_gap=2.0)
            red, green, blue = np.moveaxis(np.asarray(small, np.float32), 2, 0)
            total = (red + green + blue) / 3 + np.float32(2 * _DARK)
            self._colour[level] = np.stack([red - green, blue - (red + green) / 2]) / total
        return np.stack([self._sampled(plane, places) for plane in self._colour[level]])

    def _level(self, spacing: float) -> int:
        return max(0, round(2 * math.log2(min(spacing, self.diagonal))))

    def _size(self, level: int) -> tuple[int, int]:
        share = 2 ** (-level / 2)
        return max(2, round(self.width * share)), max(2, round(self.height * share))

    def _grey_at(self, level: int) -> NDArray[Any]:
        if level not in self._grey:
            finer = Image.fromarray(self._grey_at(max(0, level - 2)))
            if level > 2:  # below that, bytes are as exact as the image, and far smaller
                finer = finer.convert("F")
            small = finer.resize(self._size(level), Image.Resampling.BILINEAR)
            self._grey[level] = np.asarray(small)
        return self._grey[level]

    def _sampled(self, plane: NDArray[Any], places: NDArray[np.complex64]) -> Singles:
        rows, columns = plane.shape
        x = places.real * np.float32(columns / self.width) - np.float32(0.5)
        y = places.imag * np.float32(rows / self.height) - np.float32(0.5)
        return bilinear(plane.ravel(), x, y, columns, rows)


def bilinear(
    flat: NDArray[Any], x: Singles, y: Singles, columns: int, rows: int, start: Any = 0
) -> Singles:
    """Values between the cells of a plane that begins at `start`. Its edges go on outward.

    It is several times as fast as SciPy's `map_coordinates`.

    >>> bilinear(np.float32([0, 1, 2, 3]), np.float32([0.5, 9]), np.float32([0.5, 0]), 2, 2)
    array([1.5, 1. ], dtype=float32)
    """
    x, y = x.clip(0, columns - 1), y.clip(0, rows - 1)
    left, top = np.floor(x), np.floor(y)
    x -= left
    y -= top
    first = top.astype(np.intp) * columns + left.astype(np.intp) + start
    upper: Singles = flat.take(first).astype(np.float32, copy=False)
    lower = flat.take(first + columns, mode="clip").astype(np.float32, copy=False)
    upper += (flat.take(first + 1, mode="clip") - upper) * x
    lower += (flat.take(first + (columns + 1), mode="clip") - lower) * x
    upper += (lower - upper) * y
    return upper


def grids(centres: Complexes, steps: Complexes, side: int) -> NDArray[np.complex64]:
    """Square grids (n, side, side) round `centres`. A step along a row is one of `steps`.

    >>> grids(np.array([5 + 0j]), np.array([2j]), 2)[0].tolist()
    [[(6-1j), (6+1j)], [(4-1j), (4+1j)]]
    """
    along = np.arange(side, dtype=np.float32) - np.float32((side - 1) / 2)
    unit = (along[None] + 1j * along[:, None]).astype(np.complex64)
    turned = steps.astype(np.complex64)[:, None, None] * unit
    return np.asarray(turned + centres.astype(np.complex64)[:, None, None])
