"""The same points on every specimen, as arrays with their names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import Curve


@dataclass(frozen=True, eq=False)
class SampledCurve:
    """A curve's part in the configurations."""

    name: str
    closed: bool
    columns: Ints  # of its semilandmarks
    path: Ints  # of its semilandmarks and landmarks, in order along it
    real: Sequence[Curve | None]  # by row, the whole curve

    @property
    def sliders(self) -> Ints:
        """(s, 3): each semilandmark between its neighbours. The ends of an open curve stay."""
        path = np.r_[self.path[-1], self.path, self.path[0]] if self.closed else self.path
        triples = np.column_stack([path[:-2], path[1:-1], path[2:]])
        return triples[np.isin(triples[:, 1], self.columns)]


@dataclass(frozen=True, eq=False)
class ConfigurationSet:
    """p points on n specimens, in their own units. Mirror images are not reflected.

    The landmarks come first, in the protocol's order, and then each curve's semilandmarks.
    """

    items: tuple[str, ...]  # ids
    names: tuple[str, ...]  # as exports give them
    landmarks: tuple[str, ...]  # ids
    point_names: tuple[str, ...]
    points: Floats  # (n, p, 2), NaN where absent or unplaced
    sd: Floats  # (n, p) between annotators; for a semilandmark, across its curve
    scales: Floats  # (n) millimetres a unit, or NaN
    curves: tuple[SampledCurve, ...] = ()
    y_up: bool = False
    flipped: Mapping[str, float] = field(default_factory=dict)  # by id: what y was taken from
    remarks: tuple[str, ...] = ()

    @cached_property
    def is_semilandmark(self) -> Bools:
        return np.arange(len(self.point_names)) >= len(self.landmarks)

    @cached_property
    def sliders(self) -> Ints:
        """(s, 3) before, slide and after, counted from 0."""
        return np.vstack([np.empty((0, 3), np.int64), *(each.sliders for each in self.curves)])

    @cached_property
    def complete(self) -> Bools:
        """The specimens that have every point."""
        return np.asarray(~np.isnan(self.points[..., 0]).any(axis=1) & bool(self.point_names))

    def stored(self, row: int, points: Floats) -> Floats:
        """Points (..., 2) of one specimen, with y as the project stores it."""
        height = self.flipped.get(self.items[row])
        return points if height is None else points * (1, -1) + (0, height)

    def rows(self, chosen: Ints | Bools | Sequence[int]) -> "ConfigurationSet":
        rows = np.arange(len(self.items))[np.asarray(chosen) if len(chosen) else slice(0)].tolist()
        return replace(
            self,
            items=tuple(self.items[row] for row in rows),
            names=tuple(self.names[row] for row in rows),
            points=self.points[rows],
            sd=self.sd[rows],
            scales=self.scales[rows],
            curves=tuple(replace(c, real=[c.real[row] for row in rows]) for c in self.curves),
        )


@dataclass(frozen=True, eq=False)
class CurveSamples:
    """One curve's m semilandmarks, before they have their columns."""

    name: str
    closed: bool
    points: Floats  # (n, m, 2)
    sd: Floats  # (n, m)
    path: Sequence[int | None]  # in order along it: a landmark's column, or the next semilandmark
    real: Sequence[Curve | None]
