"""A seed's image as it might also have been, so that two seeds teach more than two images."""

import numpy as np

from gcm_studio.vision.outlines.regions import resized, smoothed
from gcm_studio.vision.pyramid import Singles


def varied(pixels: Singles, inside: Singles, random: np.random.Generator) -> Singles:
    """With other shades on the specimen, and with a shadow, glare and other objects round it.

    `pixels` is (rows, columns, channels), and `inside` the specimen's share of each.
    """
    channels, size = pixels.shape[2], float(np.sqrt(inside.sum()))

    def patches(across: float) -> Singles:
        cells = [max(2, round(side / max(across, 2.0))) for side in inside.shape]
        return resized(random.standard_normal(cells), inside.shape)[..., None]

    def shifted(plane: Singles, reach: float) -> Singles:
        return np.roll(plane, np.rint(random.uniform(-reach, reach, 2)).astype(int), axis=(0, 1))

    shadow = smoothed(shifted(inside, 0.2 * size), random.uniform(0.7, 3))[..., None]
    ground = pixels * np.exp(0.15 * patches(size) - random.uniform(0, 0.6) * shadow)
    if channels == 3 and random.random() < 0.6:  # a thing like the specimen but for its colour
        other = shifted(np.dstack([pixels, inside])[::-1], max(inside.shape) / 2)
        hue = random.normal(0, 1, 3)
        hue -= hue.mean()
        tinted = (other[..., :3] + 20) * np.exp(random.uniform(0.5, 1) * hue / np.linalg.norm(hue))
        ground += other[..., 3:] * (tinted - ground)
    weights = inside[None] + np.float32(1e-3)
    soft = smoothed(np.moveaxis(pixels, 2, 0) * weights, 4) / smoothed(weights, 4)
    plain = (patches(size) + random.uniform(-0.2, 0.6)).clip(0, 0.85)  # skin with less pattern
    own = pixels + plain * (np.moveaxis(soft, 0, 2) - pixels)
    own *= np.exp(random.normal(0, 0.2) + random.normal(0, 0.03, channels))
    pale = (3 * patches(size / 2) - 0.5).clip(0, 1) * random.uniform(0, 0.8)
    own += pale * (235 * (own + 30) / (own.mean(axis=2, keepdims=True) + 30) * 0.5 + 117 - own)
    mixed = ground + inside[..., None] * (own - ground)
    gain = np.exp(random.normal(0, 0.2) + random.normal(0, 0.04, channels))
    lit = 128 * (mixed.clip(0) / 128) ** (1.3 ** random.uniform(-1, 1)) * gain
    return np.asarray(lit.clip(0, 255), np.float32)
