"""The outer edge of one object in a thresholded image, finer than a pixel."""

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import Curve
from gcm_studio.vision.outlines.objects import MaskObjects
from gcm_studio.vision.outlines.thresholding import Foreground, Plane, Threshold

_FEWEST_PIXELS = 4
_LONGEST_RIM = 200_000  # sides of pixels; a level within the grain gives millions
_ROWS_AT_ONCE = 512
_MANY_VERTICES = 2000
_THINNING_PIXELS = 0.1
_STAIR_SIGMA = 1.5  # vertices


def find_silhouette(
    shades: Foreground, threshold: Threshold, at: Floats | None = None, within: Bools | None = None
) -> Curve:
    """Of the object under the point `at`, or else of the largest. Holes are ignored.

    With `within`, only those pixels count towards an object's size.
    It is closed, and runs clockwise on the screen from its topmost vertex.
    """
    height, width = shades.values.shape
    bands = (np.s_[top : top + _ROWS_AT_ONCE, :] for top in range(0, height, _ROWS_AT_ONCE))
    bits = np.vstack([np.packbits(shades.inside(threshold, band), axis=1) for band in bands])
    objects = MaskObjects(bits, width, within)
    chosen = int(objects.areas.argmax())
    if at is not None:
        column, row = np.floor(at).astype(int)
        on_image = 0 <= row < height and 0 <= column < width
        chosen = objects.at(row, column) if on_image else 0
        if not chosen:
            raise StudioError("That is background. Click a tinted object, or move the level.")
    if not _FEWEST_PIXELS <= objects.areas[chosen] < height * width:
        raise StudioError("No object stands out from the background.")
    rim = _rim(bits, objects.first_pixel(chosen))
    vertices = _crossings(shades.values, shades.level(threshold), rim)
    if shades.bimodal:
        vertices = _without_stairs(vertices)
    return Curve(tidied(vertices), closed=True)


def edge_of(values: Plane, level: float, own: Bools) -> Floats:
    """Where the shade crosses the level, between each pixel of the rim and the one outside it."""
    first = divmod(int(own.argmax()), own.shape[1])
    return _crossings(values, level, _rim(np.packbits(own, axis=1), first))


def _crossings(values: Plane, level: float, pairs: Ints) -> Floats:
    # Beyond the image the shade is the border's, so an object that is cut off ends on the border.
    columns, rows = np.moveaxis(pairs.clip(0, np.array(values.shape[::-1]) - 1), -1, 0)
    inner, outer = np.maximum(np.abs(values[rows, columns].astype(np.float64) - level), 1e-6)
    vertices: Floats = pairs[0] + 0.5 + (pairs[1] - pairs[0]) * (inner / (inner + outer))[:, None]
    return vertices


def _rim(bits: NDArray[np.uint8], first: tuple[int, int]) -> Ints:
    """Column and row (2, n, 2) of the pixels inside and outside each step of a clockwise walk.

    It starts from `first`, an object's first pixel in a mask whose rows are packed into `bits`.
    scikit-image's contours visit every pixel, and hold up the window's thread while they do.
    """
    padded, width = np.pad(bits, 1).tobytes(), 8 * (bits.shape[1] + 2)

    def filled(place: int) -> int:
        return padded[place >> 3] & 128 >> (place & 7)

    turns = (-width, 1, width, -1)  # up, right, down, left
    here = start = (first[0] + 1) * width + first[1] + 8
    facing = 0
    pairs: list[tuple[int, int]] = []
    while len(pairs) < _LONGEST_RIM:
        outward, onward = turns[facing], turns[(facing + 1) % 4]
        pairs.append((here, here + outward))
        if filled(here + onward + outward):
            here, facing = here + onward + outward, (facing - 1) % 4
        elif filled(here + onward):
            here += onward
        else:
            facing = (facing + 1) % 4
        if here == start and facing == 0:
            rows, columns = np.divmod(np.array(pairs, dtype=np.int64).T, width)
            return np.stack([columns - 8, rows - 1], axis=-1)
    raise StudioError(f"Its edge is too ragged: over {_LONGEST_RIM:,} pixels. Move the level.")


def _without_stairs(vertices: Floats) -> Floats:
    """A two-toned edge is known to half a pixel, and its stairs would add 5% to the length."""
    from scipy.ndimage import gaussian_filter1d

    shift = gaussian_filter1d(vertices, _STAIR_SIGMA, axis=0, mode="wrap") - vertices
    eased: Floats = vertices + shift / np.maximum(2 * np.hypot(*shift.T), 1.0)[:, None]
    return eased


def tidied(vertices: Floats) -> Floats:
    vertices = vertices.round(3)
    vertices = vertices[(vertices != np.roll(vertices, 1, axis=0)).any(axis=1)]
    if len(vertices) < 3:
        raise StudioError("No object stands out from the background.")
    vertices = np.roll(vertices, -np.lexsort(vertices.T)[0], axis=0)
    return _thinned(vertices) if len(vertices) > _MANY_VERTICES else vertices


def _thinned(vertices: Floats) -> Floats:
    """Long chords, each halved until it is near enough to the vertices that it stands for."""
    along, number = Curve(vertices, closed=False).knots, np.arange(len(vertices))
    kept = (number % 64 == 0) | (number == number[-1])
    for stride in (32, 16, 8, 4, 2, 1):
        chords = [np.interp(along, along[kept], axis[kept]) for axis in vertices.T]
        worst = np.maximum.reduceat(np.hypot(*(vertices.T - chords)), number[kept])
        kept |= (worst > _THINNING_PIXELS)[kept.cumsum() - 1] & (number % stride == 0)
    return np.compress(kept, vertices, axis=0)
