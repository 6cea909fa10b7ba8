"""What a pixel's surroundings look like: colour, texture, and the edges that enclose it."""

import numpy as np
from numpy.typing import NDArray

from gcm_studio.vision.outlines.regions import smoothed
from gcm_studio.vision.pyramid import Singles

_DARK = 24.0  # grey levels added before a logarithm or a ratio, to keep noise in shadows down
_BINS = (12, 10, 10)  # of brightness and the two colour axes
_BORDER = 0.04  # of the longer side


def colour_planes(pixels: NDArray[np.uint8] | Singles) -> Singles:
    """Log brightness, red against green and blue against yellow, as (3, rows, columns)."""
    rgb = np.broadcast_to(np.atleast_3d(pixels), (*pixels.shape[:2], 3))
    red, green, blue = np.moveaxis(rgb, 2, 0).astype(np.float32)
    grey = (red + green + blue) / 3 + np.float32(_DARK)
    return np.stack([np.log(grey / 128), 2 * (red - green) / grey, (2 * blue - red - green) / grey])


def edge_strength(planes: Singles) -> Singles:
    down, across = np.gradient(smoothed(planes, 0.6), axis=(1, 2))
    return np.asarray(np.sqrt((down * down + across * across).sum(axis=0)))


def colour_bins(planes: Singles) -> NDArray[np.intp]:
    """Each pixel's cell in a histogram that spans the image's own colours."""
    low, high = np.percentile(planes[:, ::3, ::3], [0.5, 99.5], axis=(1, 2))
    cells = [
        ((plane - first) * (count / max(last - first, 0.2))).clip(0, count - 1).astype(np.intp)
        for plane, first, last, count in zip(planes, low, high, _BINS, strict=True)
    ]
    return np.asarray(np.ravel_multi_index(cells, _BINS))


def log_frequency(bins: NDArray[np.intp], weights: NDArray[np.generic]) -> Singles:
    """How common each pixel's colour is among the pixels that have weight."""
    from scipy.ndimage import gaussian_filter

    counts = np.bincount(bins.ravel(), weights.astype(float).ravel(), int(np.prod(_BINS)))
    shares = gaussian_filter(counts.reshape(_BINS), 0.6).ravel() / max(counts.sum(), 1e-9)
    return np.asarray(np.log(shares + 1e-4), np.float32)[bins]


def pixel_features(planes: Singles) -> Singles:
    """(features, rows, columns). None of them depends on which way the specimen lies."""
    fine, middle, wide, widest = (smoothed(planes, sigma) for sigma in (0.6, 2, 5, 14))
    edges, typical = edge_strength(planes), np.median(planes[:, ::3, ::3], axis=(1, 2))
    grain = np.abs(planes[0] - smoothed(planes[0], 1.0))
    tint = np.hypot(*(fine - middle)[1:])
    energies = np.stack([edges, grain, tint, np.abs(middle - wide)[0]])
    energies = np.concatenate([edges[None], *(smoothed(energies, s) for s in (1.5, 4, 10))])
    border = np.ones(edges.shape, bool)
    rim = max(1, round(_BORDER * max(edges.shape)))
    border[rim:-rim, rim:-rim] = False
    rarity = log_frequency(colour_bins(fine), border)
    return np.concatenate(
        [
            fine,
            middle - typical[:, None, None],
            wide - typical[:, None, None],
            fine - middle,
            middle - wide,
            wide - widest,
            np.log(energies + np.float32(0.002)),
            _curvatures(fine[0]),
            _curvatures(middle[0]),
            [rarity, smoothed(rarity, 3)],
            _enclosure(edges),
        ],
        dtype=np.float32,
    )


def _curvatures(plane: Singles) -> Singles:
    """The Hessian's eigenvalues, which tell ridges, valleys and spots apart."""
    down, across = np.gradient(plane)
    (yy, xy), xx = np.gradient(down), np.gradient(across, axis=1)
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return np.asarray(np.arcsinh(200 * np.stack([mean + spread, mean - spread])))


def _enclosure(edges: Singles) -> Singles:
    """The strongest edge that must be crossed to reach the border: by any way, and straight."""
    from skimage.morphology import reconstruction

    barrier = np.log(smoothed(edges, 0.8) + np.float32(0.004))
    inner = barrier.copy()
    inner[:3] = inner[-3:] = inner[:, :3] = inner[:, -3:] = barrier.min()  # a frame encloses all
    flooded = inner.copy()
    flooded[1:-1, 1:-1] = inner.max()
    flooded = reconstruction(flooded, inner, "erosion")
    straight = [
        flip(np.maximum.accumulate(flip(inner, axis), axis), axis)
        for axis in (0, 1)
        for flip in (np.flip, lambda plane, _: plane)
    ]
    least, second = np.sort(straight, axis=0)[:2]
    return np.stack([flooded, smoothed(flooded, 3), smoothed(least, 1.5), smoothed(second, 1.5)])
