"""Maps free landmarks from each seed to a specimen, by a thin-plate spline between their curves."""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.thin_plate import spline_weights

CONTROLS = 32  # points of each curve that are control points of the spline
_MOST_SEEDS = 12


class FreeModel:
    def __init__(self, controls: Floats, marks: Floats) -> None:
        """The seeds' corresponding points (S, k, 2) and free marks (S, L, 2). NaN is lacking."""
        self._controls, self._marks = controls[:_MOST_SEEDS], marks[:_MOST_SEEDS]
        self._known = np.hstack([self._controls, self._marks])
        self._weights: dict[tuple[int, bytes], Floats] = {}

    def carry(self, controls: Floats, marks: Floats, without: int = -1) -> tuple[Floats, Floats]:
        """Points (L, 2) on one specimen, and how far the seeds disagree on each (L).

        Its own free marks (L, 2) are control points too. `without` is a seed to leave out.
        """
        known = np.vstack([controls, marks])
        carried = np.full(self._marks.shape, np.nan)
        for seed, own in enumerate(self._known):
            shared = ~np.isnan(own + known).any(axis=1)
            if seed != without and shared.sum() >= 3:
                key = (seed, shared.tobytes())
                if key not in self._weights:
                    places = np.nan_to_num(self._marks[seed])
                    self._weights[key] = spline_weights(own[shared], places)
                carried[seed] = self._weights[key] @ known[shared]
        carried[np.isnan(self._marks)] = np.nan
        points, spread = np.full((len(marks), 2), np.nan), np.full(len(marks), np.nan)
        any_seed = ~np.isnan(carried).all(axis=(0, 2))
        carried = carried[:, any_seed]
        if any_seed.any():
            points[any_seed] = np.nanmedian(carried, axis=0)
            spread[any_seed] = np.nanmean(np.linalg.norm(carried - points[any_seed], axis=2), 0)
        return points, spread
