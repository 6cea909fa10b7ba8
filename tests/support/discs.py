"""Images of discs, whose true outlines are known."""

import numpy as np
from PIL import Image

CENTRE, RADIUS = np.array([83.3, 61.6]), 40.0


def disc(centre=CENTRE, radius=RADIUS, size=(160, 120)):
    """The share of each pixel that it covers."""
    y, x = np.indices(size[::-1]) + 0.5
    return np.clip(radius + 0.5 - np.hypot(x - centre[0], y - centre[1]), 0, 1)


def photograph(cover, front=(170, 60, 40), back=(215, 220, 200), noise=3):
    pixels = cover[..., None] * front + (1 - cover[..., None]) * back
    pixels += np.random.default_rng(1).normal(0, noise, pixels.shape)
    return pixels.clip(0, 255).round().astype(np.uint8)


def off_circle(points, centre=CENTRE, radius=RADIUS):
    return np.abs(np.hypot(*(points - centre).T) - radius)


def save(path, pixels):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)
