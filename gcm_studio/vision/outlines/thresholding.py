"""One number a pixel that tells an object from its background, and where to divide it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools
from gcm_studio.geometry.masks import is_class_mask
from gcm_studio.vision.outlines.frames import inside_frame

Channel = Literal["brightness", "colour"]
Plane = NDArray[np.float32]

_LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)
_OVERVIEW_SIDE = 1200
_LEAST_CLEAR = 0.02  # the transparent share of a cut-out; rounded corners take less
_SIDE_A_BLUR = 2400  # pixels of the longer side for each of blur, lest grain fray the outline
_ROWS_AT_ONCE = 64  # keeps the temporary arrays of a large photograph in the cache


@dataclass(frozen=True)
class Threshold:
    """What is None is chosen for each image."""

    channel: Channel = "brightness"
    level: float | None = None  # from 0, the image's lowest shade, to 1, its highest
    dark: bool | None = None  # whether the object lies below the level


@dataclass(frozen=True, eq=False)
class Foreground:
    values: Plane  # (height, width), from 0 to 1

    @classmethod
    def of(cls, pixels: NDArray[Any], channel: Channel = "brightness") -> "Foreground":
        """`colour` is the distance from the border's median colour. A cut-out goes by opacity.

        A frame gets the shade of the background inside it.
        """
        is_cut_out = pixels.ndim == 3 and pixels.shape[2] == 4 and _is_cut_out(pixels[..., 3])
        whole = is_cut_out or is_class_mask(pixels)
        window = np.s_[:, :] if whole else inside_frame(pixels)
        values = np.empty(pixels.shape[:2], dtype=np.float32)
        inner = values[window]
        _fill(inner, pixels[window], channel)
        reach = max(inner.shape) // _SIDE_A_BLUR
        if reach and not cls(inner).bimodal:
            _sum_boxes(inner, reach)
            _scale_to_1(inner)
        if inner.shape != values.shape:
            background = np.quantile(_border(inner), 0.5, method="lower")
            for side, kept in zip((values, values.T), window, strict=True):
                side[: kept.start] = side[kept.stop :] = background
        return cls(values)

    @cached_property
    def overview(self) -> Plane:
        """An even sample of the pixels."""
        height, width = self.values.shape
        step = -(-max(height, width) // _OVERVIEW_SIDE)
        rows, columns = (_spread(side, step) for side in (height, width))
        return self.values[np.ix_(rows, columns)]

    @cached_property
    def bimodal(self) -> bool:
        return bool(((self.overview == 0) | (self.overview == 1)).all())

    @cached_property
    def natural_level(self) -> float:
        """Midway between the medians of Otsu's two classes, where a blurred edge truly lies."""
        from skimage.filters import threshold_otsu

        if self.bimodal or not np.ptp(self.overview):
            return 0.5
        upper = self.overview > threshold_otsu(self.overview)
        return float(np.median(self.overview[upper]) + np.median(self.overview[~upper])) / 2

    def level(self, threshold: Threshold) -> float:
        return self.natural_level if threshold.level is None else threshold.level

    def is_dark(self, threshold: Threshold) -> bool:
        """The background is the side that holds the corners or, if they split, the border."""
        if threshold.dark is not None:
            return threshold.dark
        light_corners = int(
            (self.values[[0, 0, -1, -1], [0, -1, 0, -1]] > self.natural_level).sum()
        )
        if light_corners in (0, 4):
            return light_corners == 4
        return bool((_border(self.values) > self.natural_level).mean() > 0.5)

    def inside(self, threshold: Threshold, window: tuple[slice, ...] = ()) -> Bools:
        values, level = self.values[window], self.level(threshold)
        return values < level if self.is_dark(threshold) else values > level


def _is_cut_out(opacity: NDArray[Any]) -> bool:
    return bool(_LEAST_CLEAR <= (opacity < 128).mean() < 1)


def _fill(values: Plane, pixels: NDArray[Any], channel: Channel) -> None:
    """Like the steps after it, it works in place: a large photograph has room for one plane."""
    if is_class_mask(pixels):
        values[:] = np.atleast_3d(pixels).any(axis=2)
    elif pixels.ndim == 2:
        values[:] = pixels
        if pixels.dtype.kind == "f":
            np.nan_to_num(values, copy=False, posinf=0.0, neginf=0.0)
    elif pixels.shape[2] == 4 and _is_cut_out(pixels[..., 3]):
        values[:] = pixels[..., 3]
    else:
        _fill_from_colours(values, pixels[..., :3], channel)
    _scale_to_1(values)


def _scale_to_1(values: Plane) -> None:
    values -= values.min()
    values /= values.max() or 1.0


def _sum_boxes(values: Plane, reach: int) -> None:
    """Over the square that reaches so far from each pixel. In bands, it is faster than scipy."""
    shifts = range(2 * reach + 1)
    above = values[[0] * reach]  # as they were before they were summed
    for top in range(0, len(values), _ROWS_AT_ONCE):
        band = values[top : top + _ROWS_AT_ONCE]
        onward = values[np.arange(top, top + len(band) + reach).clip(max=len(values) - 1)]
        rows = np.vstack([above, onward])
        above, padded = rows[len(band) : -reach], np.pad(rows, ((0, 0), (reach, reach)), "edge")
        down = sum((padded[k : k + len(band)] for k in shifts[1:]), padded[: len(band)])
        band[:] = sum(down[:, k : k + band.shape[1]] for k in shifts)


def _spread(side: int, step: int) -> NDArray[np.intp]:
    count = max(1, side // step)
    return ((np.arange(count) + 0.5) * side / count).astype(np.intp)


def _border(pixels: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _fill_from_colours(values: Plane, pixels: NDArray[Any], channel: Channel) -> None:
    background = np.median(_border(pixels), axis=0).astype(np.float32)
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        planes = [pixels[rows, :, index] for index in range(3)]
        if channel == "brightness":
            values[rows] = sum(plane * w for plane, w in zip(planes, _LUMA, strict=True))
        else:
            squares = ((plane - b) ** 2 for plane, b in zip(planes, background, strict=True))
            values[rows] = np.sqrt(sum(squares))
