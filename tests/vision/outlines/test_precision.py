"""Outlines against shapes of known geometry. With `-s`, it prints the figures of the manual."""

import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.vision.outlines.silhouette import find_silhouette
from gcm_studio.vision.outlines.thresholding import Foreground, Threshold

# Each shape's radius at an angle, as a share of its greatest.
SHAPES = {
    "disc": lambda angle: 1 + 0 * angle,
    "ellipse": lambda angle: 1 / np.hypot(np.cos(angle - 0.4), 2.5 * np.sin(angle - 0.4)),
    "flower": lambda angle: 0.8 + 0.2 * np.cos(5 * angle + 1),
    "square": lambda a: 0.7 / np.maximum(abs(np.cos(a - 0.3)), abs(np.sin(a - 0.3))),
}
CENTRE, RADIUS, SIDE, FINE = np.array([70.37, 69.81]), 60, 140, 8


def true_curve(shape, centre=CENTRE, radius=RADIUS):
    angles = np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    return Curve(centre + radius * SHAPES[shape](angles)[:, None] * ways, closed=True)


def cover(shape, fine):
    """The share of each pixel inside, from `fine` by `fine` samples."""
    y, x = (np.indices((SIDE * fine, SIDE * fine)) + 0.5) / fine - CENTRE[::-1, None, None]
    inside = np.hypot(x, y) < RADIUS * SHAPES[shape](np.arctan2(y, x))
    return inside.reshape(SIDE, fine, SIDE, fine).mean(axis=(1, 3))


def errors(pixels, truth):
    """The mean and greatest distance from the true curve, and the error of length as a share."""
    found = find_silhouette(Foreground.of(pixels), Threshold())
    points = found.at(np.linspace(0, 1, 600))
    gaps = np.hypot(*(truth.at(truth.project(points)) - points).T)
    return gaps.mean(), gaps.max(), abs(found.length / truth.length - 1)


@pytest.mark.parametrize(
    ("fine", "noise", "limits"),
    [(FINE, 0, (0.06, 0.5, 0.015)), (FINE, 5, (0.06, 0.5, 0.015)), (1, 0, (0.15, 0.7, 0.03))],
    ids=["soft edge", "soft edge with noise", "mask"],
)
def test_outlines_lie_within_a_fraction_of_a_pixel(fine, noise, limits):
    grain = np.random.default_rng(0).normal(0, noise, (SIDE, SIDE))
    images = {shape: np.rint(200 - 150 * cover(shape, fine) + grain) for shape in SHAPES}
    found = [errors(images[shape].astype(np.uint8), true_curve(shape)) for shape in SHAPES]
    worst = np.max(found, axis=0)
    print(worst.round(4))
    assert (worst < limits).all()


def test_grain_does_not_lengthen_the_outline_of_a_large_photograph():
    centre, radius = np.array([2400.3, 300.6]), 280
    y, x = np.ogrid[:600, :4800]
    depth = radius - np.hypot(x + 0.5 - centre[0], y + 0.5 - centre[1])
    pixels = 125 - 75 * np.tanh(depth / 6) + np.random.default_rng(0).normal(0, 8, depth.shape)
    found = errors(np.rint(pixels).astype(np.uint8), true_curve("disc", centre, radius))
    print(np.round(found, 4))
    assert (np.array(found) < (0.2, 0.7, 0.01)).all()
