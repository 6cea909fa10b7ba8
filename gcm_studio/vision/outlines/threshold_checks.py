"""Signs that a threshold gave the wrong outline."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.curve import Curve
from gcm_studio.vision.outlines.regions import coverage, depth, main_part, resized, shape_at
from gcm_studio.vision.outlines.thresholding import Foreground, Threshold

_SIDE = 400
_OTHER_OBJECT = 0.1  # another object counts if it has this share of the chosen one's area
_BORDER = 0.025  # of the longer side
_NEARER = 0.4  # of the way from the level to the background's shade
_BLUR = 2.0  # pixels by which any edge moves with the level
_FAR = 0.035  # of the root of the area
_MUCH = 0.04  # of the area


@dataclass(frozen=True)
class ThresholdSigns:
    others: int  # other objects of some size. Those on the border, as rulers are, do not count
    is_photograph: bool = False  # and no mask, whose shape is right however odd
    has_faint_part: bool = False  # a level nearer to the background's would add a tip or an area


def threshold_signs(shades: Foreground, threshold: Threshold, curve: Curve) -> ThresholdSigns:
    """`curve` is in the pixels of `shades`."""
    from scipy import ndimage

    shape = shape_at(shades.values.shape, min(_SIDE, max(shades.values.shape)))
    above = resized(shades.overview, shape) - shades.level(threshold)
    above = -above if shades.is_dark(threshold) else above
    own = coverage(curve.vertices * shape[::-1] / shades.values.shape[::-1], shape) > 0.5
    area = np.count_nonzero(own)
    if not area or (above > 0).all():
        return ThresholdSigns(0)
    labels, _ = ndimage.label(above > 0, np.ones((3, 3)))
    areas = np.bincount(labels.ravel())
    outer, rim = np.ones(shape, bool), max(1, round(_BORDER * max(shape)))
    outer[rim:-rim, rim:-rim] = False
    areas[0] = areas[labels[own | outer]] = 0
    others = int((areas >= _OTHER_OBJECT * area).sum())
    if shades.bimodal:
        return ThresholdSigns(others)
    wider = main_part(own | (above > _NEARER * np.median(above[above <= 0])), own)
    beyond = -depth(own)[wider] - _BLUR
    is_faint = beyond.max() > _FAR * np.sqrt(area) or np.count_nonzero(beyond > 0) > _MUCH * area
    return ThresholdSigns(others, is_photograph=True, has_faint_part=bool(is_faint))
