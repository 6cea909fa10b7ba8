"""From a coarse mask to an outline that lies on the image's own edge, finer than a pixel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.vision.outlines.regions import depth, main_part, resized, smoothed
from gcm_studio.vision.outlines.silhouette import edge_of, tidied
from gcm_studio.vision.pyramid import Singles, bilinear, reduced

_SIDE = 720  # pixels, of the specimen and its margin while they are matted
_MARGIN = 0.15  # of the specimen's longer side
_ROUNDS = 2
_NOISE = 4.0  # grey levels
_TRUST = 1.0  # log-odds for each coarse cell from the coarse edge
_MOST_ODDS = 8.0
_PLAIN = 12.0  # the squared contrast of a tip, over the variance of the ground round it
_HAIR = 3.0  # pixels: what is narrower is a hair or a scratch, and no tip
_SAMPLES = 25  # along a normal
_CLEAR = 0.25  # the share of a profile's variance that a step may leave unexplained


def refined_outline(pixels: NDArray[Any], coarse: NDArray[Any]) -> Curve:
    """The outline of the largest part of a mask, or of where logits are positive.

    `coarse` covers the whole image, at any resolution. Its edge moves only where the colours on
    its two sides differ clearly, so it stays put where the image has nothing to add.
    """
    part = main_part(coarse > 0)
    if not part.any():
        raise StudioError("No object stands out from the background.")
    cell = np.array(pixels.shape[1::-1]) / coarse.shape[::-1]
    rows, columns = np.nonzero(part)
    low, high = np.array([[columns.min(), rows.min()], [columns.max() + 1, rows.max() + 1]]) * cell
    margin = _MARGIN * (high - low).max() + 2 * cell
    start = np.maximum(low - margin, 0).astype(int)
    end = np.minimum(high + margin, pixels.shape[1::-1]).astype(int)
    crop = reduced(pixels[start[1] : end[1], start[0] : end[0]], int((end - start).max()))
    small = reduced(crop, _SIDE)
    stretch = (end - start) / small.shape[1::-1]
    field = smoothed(part, 0.6) - 0.45 if coarse.dtype == bool else coarse
    box = (*(start / cell), *np.minimum(end / cell, coarse.shape[::-1]))
    near = resized(part, small.shape, box) > 0
    mask = main_part((resized(field, small.shape, box) > 0) & near | _core(part, small.shape, box))
    odds = _matted(small, mask, max(1.5, float(np.sqrt((cell / stretch).prod()))))
    own = main_part(odds > 0)
    if np.count_nonzero(own) < 4:
        raise StudioError("No object stands out from the background.")
    vertices = _on_the_edge(crop, edge_of(odds, 0.0, own) * stretch, float(stretch.mean()))
    return Curve(tidied(vertices + start), closed=True)


def _core(part: Bools, shape: tuple[int, ...], box: tuple[float, ...]) -> Bools:
    return resized(part, shape, box) > 0.75


def _planes(pixels: NDArray[np.uint8]) -> Singles:
    return np.ascontiguousarray(np.moveaxis(np.atleast_3d(pixels), 2, 0), np.float32)


def _matted(pixels: NDArray[np.uint8], mask: Bools, cell: float) -> Singles:
    """Log-odds of the specimen, from the colours nearby on each side and the coarse edge."""
    planes, inward = _planes(pixels), depth(mask)
    prior = smoothed(inward, 1.0) * np.float32(_TRUST / cell)
    odds = prior
    for _ in range(_ROUNDS):
        sides = (inward > 0.5 * cell) & (odds > 0), (inward < -0.5 * cell) & (odds < 0)
        band = np.abs(inward) < 4 * cell
        (inner, spread), (outer, other) = (_local(planes, s & band, cell) for s in sides)
        step = inner - outer
        contrast = np.square(step).sum(axis=0) + np.float32(1e-3)
        share = ((planes - outer) * step).sum(axis=0) / contrast
        weight = np.minimum(contrast / (spread + other + np.float32(_NOISE**2)), _MOST_ODDS)
        odds = prior + smoothed(weight * (share.clip(0, 1) - np.float32(0.5)), min(0.5 * cell, 1.2))
    return _with_tips(planes, np.asarray(odds), cell)


def _with_tips(planes: Singles, odds: Singles, cell: float) -> Singles:
    """Adds thin parts that a coarse mask loses, where they stand out from plain ground.

    A part must have the colours of the specimen, and end within the margin.
    """
    from scipy import ndimage

    own = odds > 0
    inward, wide = depth(own), 3 * cell
    ground, spread = _local(planes, inward < -cell, wide)
    rim, _ = _local(planes, own & (inward < wide), wide)
    away, step = planes - ground, rim - ground
    contrast = np.square(step).sum(axis=0) + np.float32(1e-3)
    share = smoothed((away * step).sum(axis=0) / contrast, 0.6)
    aside = np.square(away - share * step).sum(axis=0) / contrast
    is_plain = contrast > _PLAIN * (spread + np.float32(_NOISE**2))
    labels, _ = ndimage.label((share > 0.5) & (aside < 0.25) & ~own, np.ones((3, 3)))
    tips = np.zeros_like(own)
    for number, window in enumerate(ndimage.find_objects(labels), 1):
        part = labels[window] == number
        reach = -inward[window][part]
        is_thin = _HAIR < part.sum() / reach.max() < 2.5 * cell
        is_joined = reach.min() < 1.5 and reach.max() > 2 * cell
        has_end = all(s.start > 0 and s.stop < n for s, n in zip(window, own.shape, strict=True))
        if is_joined and is_thin and has_end and is_plain[window][part].all():
            tips[window] |= part
    near = ndimage.binary_dilation(tips, iterations=2)
    return np.where(near, np.maximum(odds, np.float32(_MOST_ODDS) * (share - 0.5)), odds)


def _local(planes: Singles, own: Bools, cell: float) -> tuple[Singles, Singles]:
    """The mean and the variance of the colours of `own` round each pixel."""
    shape, step = own.shape, max(1, round(cell))
    sampled, weights = planes[:, ::step, ::step], own[::step, ::step].astype(np.float32)
    moments = np.stack([np.ones_like(weights), np.square(sampled).sum(axis=0), *sampled]) * weights
    sums = smoothed(moments, 3 * cell / step) + np.float32(1e-3) * smoothed(moments, 12.0)
    square, *mean = sums[1:] / np.maximum(sums[0], np.float32(1e-7))
    variance = np.maximum(square - np.square(mean).sum(axis=0), 0)
    return np.stack([resized(plane, shape) for plane in mean]), resized(variance, shape)


def _on_the_edge(pixels: NDArray[np.uint8], vertices: Floats, unit: float) -> Floats:
    """Moves each vertex along its normal to where the colour is halfway, if there is a clear step.

    `unit` is the size of the pixels that the vertices were found on.
    """
    from scipy.ndimage import gaussian_filter1d

    def along(values: Floats, sigma: float) -> Floats:
        return np.asarray(gaussian_filter1d(values, sigma, axis=0, mode="wrap"))

    size = np.array(pixels.shape[1::-1])
    rough = Curve(vertices, closed=True)
    count = max(8, round(rough.length / max(1.0, unit / 2)))
    points = rough.at(np.arange(count) / count)
    on_border = ((points < 0.25 * unit) | (points > size - 0.25 * unit)).any(axis=1)
    points = np.where(on_border[:, None], points, along(points, 1.0))
    tangents = along(np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0), 1.5)
    normals = tangents[:, ::-1] * (1, -1) / np.maximum(np.hypot(*tangents.T), 1e-9)[:, None]
    reach = 2.0 + 1.5 * unit
    offsets = np.linspace(-reach, reach, _SAMPLES)
    places = points[:, None] + offsets[:, None] * normals[:, None] - 0.5
    x, y = np.moveaxis(places.astype(np.float32), 2, 0)
    channels = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    sampled = np.stack([bilinear(c.ravel(), x, y, size[0], size[1]) for c in channels], axis=2)
    profiles = along(sampled.astype(np.float64), 0.7)
    inner, outer = profiles[:, :4].mean(axis=1), profiles[:, -4:].mean(axis=1)
    step = (inner - outer)[:, None]
    contrast = np.square(step).sum(axis=2) + 1e-6
    share = ((profiles - outer[:, None]) * step).sum(axis=2) / contrast
    # The area under a step tells where it is, whatever its blur.
    shift = (np.trapezoid(share.clip(0, 1), offsets, axis=1) - reach).clip(-reach / 2, reach / 2)
    reversal = np.maximum(np.diff(share, axis=1), 0).sum(axis=1)
    weight = contrast[:, 0] / (contrast[:, 0] + _NOISE**2 * 4) * np.exp(-((reversal / _CLEAR) ** 2))
    weight[on_border] = 0
    shift = along(shift * weight, 1.5) / np.maximum(along(weight, 1.5), 0.5)
    return np.asarray((points + np.where(on_border, 0, shift)[:, None] * normals).clip(0, size))
