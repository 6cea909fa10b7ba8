"""Recognises a mask of class numbers among images."""

from typing import Any

from numpy.typing import NDArray

_MOST_CLASSES = 31


def is_class_mask(pixels: NDArray[Any]) -> bool:
    """Whether it holds only small whole numbers, with 0 for the background."""
    return bool(
        pixels.dtype.kind in "iu" and 0 < pixels.max() <= _MOST_CLASSES and not pixels.min()
    )
