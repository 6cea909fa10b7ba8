"""What every box format has in common: corners and sizes, and which boxes are unusable."""

from collections.abc import Callable

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.parsing.numbers import LARGEST
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.text import counted

_MOST_SKIPPED = 0.1  # of a file's detections


def corners_from_sizes(boxes: Floats) -> Floats:
    """Left, top, width, height (n, 4) as xmin, ymin, xmax, ymax."""
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def sizes_from_corners(corners: Floats) -> Floats:
    """Corners as left, top, width, height, with the shortest sizes that give the same edges.

    >>> sizes_from_corners(corners_from_sizes(np.array([[0.1, 0.7, 0.2, 0.1]]))).tolist()
    [[0.1, 0.7, 0.2, 0.1]]
    """
    low, high = corners[:, :2], corners[:, 2:]
    sizes = plain = high - low
    for better in (np.nextafter(plain, np.inf), np.nextafter(plain, 0), plain, plain.round(9)):
        sizes = np.where(low + better == high, better, sizes)
    return np.hstack([low, sizes])


def check_corners(corners: Floats, error: Callable[[int, str], InputError]) -> None:
    """Raise `error(row, cause)` for the first invalid box."""
    unusable = ~(np.abs(corners) < LARGEST).all(axis=1)
    if unusable.any():
        raise error(int(unusable.argmax()), "the box has a coordinate that is not a usable number")
    inverted = (corners[:, 2:] < corners[:, :2]).any(axis=1)
    if inverted.any():
        cause = "the box has a negative width or height; are corners and sizes mixed up?"
        raise error(int(inverted.argmax()), cause)


def usable_detections(
    corners: Floats, error: Callable[[int, str], InputError]
) -> tuple[Bools, list[str]]:
    """Which of a detector's boxes are valid, and a warning that names the others.

    Raises `error(row, cause)` where so many are invalid that the whole file is being misread.
    """
    with np.errstate(invalid="ignore"):
        usable = np.asarray((np.abs(corners) < LARGEST).all(axis=1))
        usable &= (corners[:, 2:] >= corners[:, :2]).all(axis=1)
    rows = np.flatnonzero(~usable).tolist()
    if len(rows) > _MOST_SKIPPED * len(corners):
        check_corners(corners, error)
    if not rows:
        return usable, []
    first = error(rows[0], "the box has a negative width or height, or no usable size")
    lead = "" if len(rows) == 1 else "The first is in "
    return usable, [f"Skipped {counted(len(rows), 'detection')}. {lead}{first}."]


def check_pixels(values: Floats, error: Callable[[int, str], InputError]) -> None:
    """Refuse a file whose numbers are all fractions: read as pixels, it would score nonsense."""
    if len(values) and values.max() <= 1 and (values % 1).any():
        raise error(0, "the boxes are given as fractions of the image, but must be in pixels")
