"""Curves as the proposal methods read them, and what those methods give back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from gcm_studio.correspondence.alignment import Alignment
from gcm_studio.correspondence.curve_features import ResampledCurves
from gcm_studio.correspondence.elastic import ROWS, cells_of
from gcm_studio.correspondence.soft_match import FINE
from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.item_image import ImageLoader


@dataclass(frozen=True, eq=False)
class Shapes:
    """n aligned curves. "Along" is a fraction of length from a curve's start, in its way."""

    curves: Sequence[Curve]
    alignment: Alignment
    images: Sequence[ImageLoader] = ()  # one for each curve, wherever a method is given them

    @property
    def closed(self) -> bool:
        return self.curves[0].closed

    @property
    def t(self) -> Floats:
        """The shared parameter of the dense points."""
        return np.linspace(0.0, 1.0, ROWS, endpoint=not self.closed)

    @cached_property
    def outlines(self) -> ResampledCurves:
        return ResampledCurves.of(self.curves, self.alignment, FINE * cells_of(self.closed))

    def part(self, rows: Sequence[int] | Ints) -> "Shapes":
        index = np.asarray(rows, dtype=np.int64)
        columns = {name: column[index] for name, column in vars(self.alignment).items()}
        images = [self.images[row] for row in index] if self.images else ()
        return Shapes([self.curves[row] for row in index], Alignment(**columns), images)

    def with_part(self, rows: Sequence[int], alignment: Alignment) -> "Shapes":
        """The same curves, with some of them read otherwise."""
        columns = {name: column.copy() for name, column in vars(self.alignment).items()}
        for name, column in columns.items():
            column[list(rows)] = getattr(alignment, name)
        return Shapes(self.curves, Alignment(**columns), self.images)

    def along(self, positions: Floats, near: Floats) -> Floats:
        """Positions (n, m) as fractions along. If closed, within half a lap of `near`."""
        along: Floats = self.alignment.way[:, None] * (positions - self.alignment.start[:, None])
        return along - np.round(along - near) if self.closed else along

    def positions(self, along: Floats) -> Floats:
        return self.alignment.positions(along, self.closed)


@dataclass(frozen=True, eq=False)
class Estimate:
    """For n curves, in fractions of length along them. Landmarks are in their order on it."""

    landmarks: Floats  # (n, L)
    uncertainty: Floats  # (n, L): the likely size of the error; 0 at a pin
    dense: Floats  # (n, ROWS)

    @classmethod
    def joined(cls, parts: Sequence["Estimate"]) -> "Estimate":
        return cls(
            np.vstack([part.landmarks for part in parts]),
            np.vstack([part.uncertainty for part in parts]),
            np.vstack([part.dense for part in parts]),
        )


class ProposalMethod(Protocol):
    """A way to propose landmarks, built from the `Seeds` that it learns from."""

    batch: int  # curves to give it at once, so that progress shows and memory stays small

    def find(self, shapes: Shapes, pins: Floats) -> Estimate:
        """Landmarks on the curves. Pins (n, L) are annotators' marks, and NaN elsewhere."""

    def left_out(self, rows: Ints) -> Estimate:
        """What it finds on each of these seeds when it learns from the others alone."""
