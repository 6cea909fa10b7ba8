"""Thin-plate-spline deformation grids (Bookstein 1989)."""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.thin_plate import spline_weights

_MARGIN = 0.08  # of the longer side
_STEPS_A_CELL = 4


def magnified(reference: Floats, target: Floats, magnify: float = 1.0) -> Floats:
    """The target, with its difference from the reference multiplied."""
    return reference + magnify * (target - reference)


def deformation_grid(
    reference: Floats, target: Floats, cells: int = 16, magnify: float = 1.0
) -> list[Floats]:
    """The lines (m, 2) of a square grid on the reference (points, 2), bent onto the target.

    `cells` counts along the longer side.
    """
    low, high = reference.min(axis=0), reference.max(axis=0)
    sides = high - low + 2 * _MARGIN * (high - low).max()
    cell = sides.max() / cells
    counts = np.ceil(sides / cell - 1e-9).astype(int)
    x, y = (
        middle + cell * np.linspace(-count / 2, count / 2, count * _STEPS_A_CELL + 1)
        for middle, count in zip((low + high) / 2, counts, strict=True)
    )
    lattice = np.stack(np.meshgrid(x, y), axis=-1)
    lines = [*lattice[::_STEPS_A_CELL], *lattice.swapaxes(0, 1)[::_STEPS_A_CELL]]
    bent = spline_weights(reference, np.vstack(lines)) @ magnified(reference, target, magnify)
    return np.split(bent, np.cumsum([len(line) for line in lines])[:-1])
