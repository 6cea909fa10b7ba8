"""The sizes to which images are scaled, so that the seeds' smallest objects are resolved."""

import math
from dataclasses import dataclass

_OBJECT_PIXELS = 40  # across a small object, in a working image
_WORKING_SIDES = (512, 2560)
_OBJECT_CELLS = 2.5  # across a small object, in a grid of features
_FEATURE_SIDES = (448, 672)  # DINOv2 takes over twice as long at 896
_CELL, _WORKING_STEP, _FEATURE_STEP = 14, 256, 112  # steps let the cache outlast a new seed
_LEAST_PIXELS = 8


@dataclass(frozen=True)
class ImageSides:
    """Longest sides, in pixels."""

    working: int
    features: int
    resolved: bool  # false if the small objects are too few pixels across even so

    @classmethod
    def for_objects(cls, share: float) -> "ImageSides":
        """For objects whose size is that share of their image's longest side.

        >>> ImageSides.for_objects(0.06)
        ImageSides(working=768, features=560, resolved=True)
        """
        working = _WORKING_STEP * math.ceil(_OBJECT_PIXELS / share / _WORKING_STEP)
        working = min(max(working, _WORKING_SIDES[0]), _WORKING_SIDES[1])
        features = _FEATURE_STEP * round(_OBJECT_CELLS * _CELL / share / _FEATURE_STEP)
        features = min(max(features, _FEATURE_SIDES[0]), _FEATURE_SIDES[1])
        return cls(working, features, share * working >= _LEAST_PIXELS)
