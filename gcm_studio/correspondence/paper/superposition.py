"""A Procrustes alignment that gradients can pass back through.

A gradient by complex points is ∂/∂x + i ∂/∂y.
"""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes

_TINY = 1e-100


class Superposition:
    """Centred shapes (n, m) that lie roughly alike, scaled to size 1 and turned onto their mean."""

    def __init__(self, centred: Complexes) -> None:
        self._sizes = np.sqrt(_dots(centred, centred)) + _TINY
        self._units = centred / self._sizes
        self._mean = self._units.mean(axis=0)
        self._fits = (self._units @ self._mean.conj())[:, None] + _TINY
        self._turns = np.exp(-1j * np.angle(self._fits))
        self._aligned = self._units * self._turns
        self.residuals: Complexes = self._aligned - self._aligned.mean(axis=0)

    def pull_back(self, gradient: Complexes) -> Complexes:
        """From a gradient by the residuals, with a mean of 0, to that by the centred shapes."""
        by_angle = _dots(1j * gradient, self._aligned) / self._fits
        by_units = gradient * self._turns.conj() + 1j * by_angle.conj() * self._mean
        by_units -= 1j * (by_angle[:, 0] @ self._units) / len(gradient)
        by_shapes: Complexes = (by_units - self._units * _dots(by_units, self._units)) / self._sizes
        return by_shapes


def centred(values: Complexes) -> Complexes:
    """Rows (n, m) less their means. It is its own adjoint, so it serves gradients too."""
    rows: Complexes = values - values.mean(axis=1, keepdims=True)
    return rows


def _dots(first: Complexes, second: Complexes) -> Floats:
    """The real scalar products (n, 1) of rows."""
    products: Floats = np.vecdot(first, second).real[:, None]
    return products
