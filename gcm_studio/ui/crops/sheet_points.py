"""What a sheet of crops shows: every landmark's point on every specimen, and how to rank them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.metrics.landmarks.alignment import ShapeAlignment, align
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import LandmarkTruth
from gcm_studio.ui.canvas.backdrop import extent
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.crops.crop import TurnedViewport


@dataclass(frozen=True, eq=False)
class PointRanking:
    """A length for each point, in its item's units. The largest share of the span comes first."""

    title: str
    lengths: Floats  # (items, landmarks); NaN comes last
    caption: str  # with {} for the length and its unit
    meaning: str
    undefined: str = ""  # the caption of a point with no length
    is_share: bool = False  # the values are no lengths, but shares of 1
    unit: str = "units"  # of an item with no scale, image or image size


@dataclass(frozen=True, eq=False)
class SheetPoints:
    """Arrays are by the rows and columns of `truth`."""

    study: Study
    truth: LandmarkTruth
    points: Complexes
    proposed: Bools  # not yet accepted
    alignment: ShapeAlignment  # of the specimens as the canvas shows them
    rankings: tuple[PointRanking, ...] = ()
    flags: Mapping[str, str] = field(default_factory=dict)  # why an item comes first, by its id

    @classmethod
    def of(cls, study: Study, truth: LandmarkTruth, points: Complexes) -> Self:
        """Points where the truth has none are proposals."""
        y_up = np.array([study.items[item].y_up for item in truth.items], dtype=np.bool_)
        alignment = align(np.where(y_up[:, None], points.conj(), points))
        lone = np.isnan(alignment.span) & ~np.isnan(points).all(axis=1)
        span = alignment.span.copy()
        for row in np.flatnonzero(lone).tolist():
            span[row] = np.ptp(extent(study, study.items[truth.items[row]]), axis=0).max() or 1.0
        proposed = np.isnan(truth.x) & ~np.isnan(points)
        return cls(study, truth, points, proposed, replace(alignment, span=span))

    @cached_property
    def usual_span(self) -> float:
        spans = self.alignment.span[~np.isnan(self.alignment.span)]
        return float(np.median(spans)) if len(spans) else 1.0

    def point(self, item: str, landmark: str) -> Floats | None:
        point = self.points[self.truth.row[item], self.truth.column[landmark]]
        return None if np.isnan(point) else np.array([point.real, point.imag])

    def order(self, landmark: str, ranking: PointRanking) -> list[str]:
        """The items that have the landmark, worst first."""
        column, items = self.truth.column[landmark], self.truth.items
        whole = 1.0 if ranking.is_share else self.alignment.span
        shares = np.nan_to_num(ranking.lengths[:, column] / whole, nan=-1.0)
        flagged = np.array([item in self.flags for item in items], np.bool_)
        flagged &= self.proposed[:, column]
        rows = np.lexsort((-shares, ~flagged))
        return [items[row] for row in rows[~np.isnan(self.points[rows, column])].tolist()]

    def view(self, item: str, centre: Floats) -> TurnedViewport:
        """About a point, in the typical shape's frame, with the specimen's span one pixel long."""
        row, alignment = self.truth.row[item], self.alignment
        flipped = self.study.items[item].y_up != bool(alignment.mirrored[row])
        x, y = centre.tolist()
        scale = 1 / float(alignment.span[row])
        return TurnedViewport(1, 1, (x, y), scale, flipped, complex(alignment.turn[row]))


class SheetSource(QObject):
    """What a view gives its sheet: the points, and what moving one means."""

    changed = Signal()

    accepts = False  # whether it has proposals to accept

    def hint(self) -> str:
        """What a drag does."""
        raise NotImplementedError

    def refusal(self) -> str:
        """Why there is no sheet to show now."""
        return ""

    def reader(self) -> Callable[[], SheetPoints]:
        """Work for another thread, on things as they are now. One runs at a time."""
        raise NotImplementedError

    def aim(self, item: str, landmark: str, point: Floats) -> Floats:
        """Where letting go would put the point."""
        return point

    def place(self, item: str, landmark: str, point: Floats | None) -> None:
        """None is absent. `item` is the workspace's present one."""
        raise NotImplementedError

    def accept(self, shown: SheetPoints, items: list[str], landmark: str) -> None:
        raise NotImplementedError

    def state(self, shown: SheetPoints, item: str, landmark: str) -> str:
        """A word for a point that is settled, such as "Accepted"."""
        return ""

    def paint_under(
        self, painter: QPainter, viewport: Viewport, shown: SheetPoints, item: str, landmark: str
    ) -> None:
        """What else belongs to the point, such as the marks behind it."""
