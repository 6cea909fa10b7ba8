"""Simulated polygons whose corners correspond, for the tests of matching."""

import numpy as np

from gcm_studio.geometry.curve import Curve

CORNERS = np.array([[0, 0], [6, -1], [12, 1], [13, 6], [9, 5], [7, 10], [5, 4], [0, 5]], float)


def cornered(count, *, closed, seed=0, mirrored=()):
    """Curves, each placed, started and directed anyhow, and the positions of their corners."""
    random, curves, truth = np.random.default_rng(seed), [], []
    for k in range(count):
        z = (CORNERS + random.normal(0, 0.35, CORNERS.shape)) @ [1, 1j]
        z = z.conj() if k in mirrored else z
        z = z * random.uniform(5, 20) * np.exp(1j * random.normal(0, 0.2)) + random.normal(0, 50)
        corners = np.c_[z.real, z.imag]
        vertices = corners
        if closed:
            polygon, start = Curve(corners, closed=True), random.random()
            vertices = polygon.stretch(start, start + 1)[:-1]
        curves.append(Curve(vertices[:: random.choice([-1, 1])], closed=closed))
        truth.append(curves[-1].project(corners))
    return curves, np.array(truth)
