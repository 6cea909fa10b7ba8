"""Finds a frame along an image's sides, as scans and figures have, so that it is not outlined."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats

_WIDEST = 0.16  # of the image, for one band: a wider one is the background of a rectangular object
_MOST_BANDS = 4  # one inside another, as a margin and a line are
_SAME_SHADE = 0.1  # of the image's range
_ON_A_BAND, _PAST_A_BAND = 0.9, 0.6  # shares of a row that have the band's shade
_SKEW = 0.02  # of a side's length: how far the edge of a band may slant or blur
_MOST_CONTACTS, _GRAIN = 3, 0.2  # contacts that add up to less of a row than that are noise
_LEAST_OBJECT = 0.001  # of the area inside
_SAMPLES = 256  # along a side
_LEAST_SIDE = 16


def inside_frame(pixels: NDArray[Any]) -> tuple[slice, slice]:
    """The rows and columns within the frame, or all of them if there is none.

    A frame is made of bands of one shade, each along a whole side, with an object inside them.

    >>> image = np.zeros((40, 40))
    >>> image[:3] = image[15:25, 15:25] = 1
    >>> inside_frame(image)
    (slice(3, 40, None), slice(0, 40, None))
    """
    pixels = np.atleast_3d(pixels)[..., :3]
    tolerance = _SAME_SHADE * float(np.ptp(_sample(pixels)))
    cut = np.zeros(4, dtype=np.int64)
    for _ in range(_MOST_BANDS):
        widths = _bands(pixels[_window(pixels, cut)], tolerance)
        if not widths.any() or not _has_object(pixels[_window(pixels, cut + widths)], tolerance):
            break
        cut += widths
    return _window(pixels, cut)


def _window(pixels: NDArray[Any], cut: NDArray[np.int64]) -> tuple[slice, slice]:
    top, bottom, left, right = cut.tolist()
    return slice(top, pixels.shape[0] - bottom), slice(left, pixels.shape[1] - right)


def _sides(pixels: NDArray[Any]) -> list[NDArray[Any]]:
    """Views whose first row is the top, the bottom, the left and the right side."""
    across = pixels.swapaxes(0, 1)
    return [pixels, pixels[::-1], across, across[::-1]]


def _shades(pixels: NDArray[Any]) -> Floats:
    return np.nan_to_num(pixels.astype(np.float64), posinf=0.0, neginf=0.0)


def _sample(pixels: NDArray[Any]) -> Floats:
    rows, columns = (side // _SAMPLES + 1 for side in pixels.shape[:2])
    return _shades(pixels[::rows, ::columns])


def _alike(shades: Floats, shade: Floats, tolerance: float) -> Bools:
    return np.asarray((np.abs(shades - shade) <= tolerance).all(axis=-1))


def _bands(pixels: NDArray[Any], tolerance: float) -> NDArray[np.int64]:
    """The width of the outermost band on each side, or 0."""
    if min(pixels.shape[:2]) < _LEAST_SIDE:
        return np.zeros(4, dtype=np.int64)
    sides = _sides(pixels)
    shades = [np.median(_sample(side[:1])[0], axis=0) for side in sides]
    pairs = zip(sides, shades, strict=True)
    widths = np.array([_width(side, shade, tolerance) for side, shade in pairs], dtype=np.int64)
    while widths.any():
        inner = _sides(pixels[_window(pixels, widths)])
        pairs = zip(inner, shades, strict=True)
        goes_on = np.array([_goes_on(side[0], shade, tolerance) for side, shade in pairs])
        if not widths[goes_on].any():
            break
        widths[goes_on] = 0
    return widths


def _goes_on(row: NDArray[Any], shade: Floats, tolerance: float) -> bool:
    """Whether a band goes on into the row past it, and so is no frame.

    At a corner, it is the background of a rectangular object. In many places, it is a part of the
    object, as the back of a comb is. An object that meets a frame does so in a few.
    """
    alike = _alike(_shades(row), shade, tolerance)
    contacts = np.count_nonzero(alike[1:] & ~alike[:-1])
    return bool(alike[[0, -1]].any() or (contacts > _MOST_CONTACTS and alike.mean() > _GRAIN))


def _width(side: NDArray[Any], shade: Floats, tolerance: float) -> int:
    widest, slant = int(_WIDEST * len(side)), max(3, int(_SKEW * side.shape[1]))
    rows = _shades(side[: widest + slant + 1, :: side.shape[1] // _SAMPLES + 1])
    shares = _alike(rows, shade, tolerance).mean(axis=1)
    end = int((shares < _ON_A_BAND).argmax())
    beyond = shares[end : end + slant]
    if not 0 < end <= widest or beyond.min() > _PAST_A_BAND:
        return 0
    # Past a slanting edge the share stops falling, and past a blurred one the shade settles.
    width = end + int((beyond <= beyond.min() + 0.02).argmax())
    medians = np.median(rows[width : width + slant + 1], axis=1)
    settled = np.diff(np.abs(medians - shade).max(axis=-1)) <= tolerance / 2
    return width + (int(settled.argmax()) if settled.any() else 0)


def _has_object(pixels: NDArray[Any], tolerance: float) -> bool:
    shades = _sample(pixels)
    border = np.concatenate([side[0] for side in _sides(shades)])
    inner = shades[2:-2, 2:-2]
    unlike = ~_alike(inner, np.median(border, axis=0), tolerance)
    return bool(unlike.sum() > _LEAST_OBJECT * unlike.size)
