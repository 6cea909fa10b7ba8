"""Slides a study's semilandmarks and, in a large study, only those that an edit has touched."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.metrics.shape_space.sliding import SlidingCurve, slide
from gcm_studio.project.configurations.configuration_set import ConfigurationSet

STALE_SHARE = 0.01  # of the specimens may change before the mean shapes are found afresh


class LiveSliding:
    """A few edited specimens among hundreds slide against the mean shapes from before the edits."""

    def __init__(self) -> None:
        self._rules: object = None
        self._bending = False
        self._references: Sequence[Complexes] = ()
        self._slid: dict[str, tuple[bytes, Complexes]] = {}  # by item, with its points before
        self._edited: set[str] = set()

    def of(self, used: ConfigurationSet, estimated: Bools, *, bending: bool) -> Complexes:
        given = dict(zip(used.items, (points.tobytes() for points in used.points), strict=True))
        new = [
            row
            for row, item in enumerate(used.items)
            if item not in self._slid or self._slid[item][0] != given[item]
        ]
        self._edited |= {used.items[row] for row in new} | (self._slid.keys() - given.keys())
        rules = (bending, used.point_names, used.sliders.tobytes())
        if rules != self._rules or len(self._edited) > STALE_SHARE * len(given):
            self._rules, self._bending, self._slid, self._edited = rules, bending, {}, set()
            new = list(range(len(given)))
            shapes, curves = as_complex(used.points), _sliding_curves(used, estimated)
            slid, self._references = slide(shapes, curves, bending=bending)
        else:
            slid = self.alongside(used.rows(new), estimated[new])
        for row, shape in zip(new, slid, strict=True):
            self._slid[used.items[row]] = (given[used.items[row]], shape)
        return np.array([self._slid[item][1] for item in used.items])

    def alongside(self, others: ConfigurationSet, estimated: Bools) -> Complexes:
        """Other configurations, slid against the same mean shapes as the last ones."""
        shapes, curves = as_complex(others.points), _sliding_curves(others, estimated)
        if not len(shapes):
            return shapes
        return slide(shapes, curves, bending=self._bending, references=self._references)[0]


def _sliding_curves(used: ConfigurationSet, estimated: Bools) -> list[SlidingCurve]:
    """A curve with an estimated semilandmark stays as it is."""
    return [
        SlidingCurve(
            curve.path,
            np.isin(curve.path, curve.sliders[:, 1]),
            curve.closed,
            [
                None if guessed else real
                for real, guessed in zip(
                    curve.real, estimated[:, curve.columns].sum(axis=1), strict=True
                )
            ],
        )
        for curve in used.curves
    ]
