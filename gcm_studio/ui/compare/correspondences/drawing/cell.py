"""One specimen's cell in the grid."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.correspondences.aligned_runs import SampledPath
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.correspondences.comparison import ShownRun
from gcm_studio.ui.compare.correspondences.drawing import strokes
from gcm_studio.ui.compare.correspondences.drawing.cached_widget import painted
from gcm_studio.ui.core.theme import colours

CAPTION = 22  # pixels under the specimen

Stretch = tuple[float, float]
"""From one t to a higher."""

_MOST_POINTS = 40  # drawn in a stretch


@dataclass(frozen=True, eq=False)
class ShapeCell:
    pixmap: QPixmap
    viewport: Viewport
    trace: SampledPath
    pixels: Floats  # of the trace


def make_cell(
    widget: QWidget, size: QSize, run: ShownRun, item: str, stretch: Stretch | None, fixed: bool
) -> ShapeCell:
    aligned, shape = run.aligned, run.aligned.row[item]
    width, height = size.width(), size.height() - CAPTION
    trace = aligned.trace(shape, *(stretch or (0.0, 1.0)), samples=2 * width)
    if stretch is None:
        extent = aligned.turned(shape, aligned.curves[shape].vertices)
        indices = strokes.spread_indices(aligned, _numbers_that_fit(width))
    else:
        extent = trace.points
        low, high = np.multiply(stretch, aligned.gamma.cells)
        indices = np.arange(np.ceil(low - 1e-6), np.floor(high + 1e-6) + 1).astype(np.int64)
        indices = indices[:: len(indices) // _MOST_POINTS + 1]
    margin = min(21, width // 8)
    fitted = Viewport.fitting(extent, width, height + 8, margin=margin, y_up=run.y_up)
    viewport = replace(fitted, height=height + 4)
    pixels = viewport.to_screen(trace.points)

    def paint(painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().surface))
        painter.drawRoundedRect(QRectF(0, 0, width, size.height()), 8, 8)
        painter.setClipRect(QRectF(3, 3, width - 6, height))
        if stretch is not None or not aligned.closed:
            strokes.draw_outline(painter, viewport, aligned, shape)
        strokes.draw_by_parameter(painter, pixels, trace.t, aligned.closed)
        strokes.draw_numbered(painter, viewport, aligned, shape, indices)
        if stretch is not None:
            truth = run.carried.truth[shape]
            for pixel in viewport.to_screen(aligned.place(shape, truth[~np.isnan(truth)])):
                strokes.draw_cross(painter, pixel)
        painter.setClipping(False)
        _draw_caption(painter, QRectF(8, height, width - 16, CAPTION - 2), run, shape)
        tags = {"mirrored": run.score.items[shape] in run.mirror_images, "fixed": fixed}
        _draw_tag(painter, " · ".join(tag for tag, holds in tags.items() if holds))

    return ShapeCell(painted(widget, size, paint), viewport, trace, pixels)


def _numbers_that_fit(width: int) -> int:
    if width < 110:
        return 4
    return 8 if width < 300 else 16


def _draw_caption(painter: QPainter, area: QRectF, run: ShownRun, shape: int) -> None:
    figure = run.score.geodesic_fraction
    if terms := figure.counts[shape].sum():
        error = f"{figure.sums[shape].sum() / terms:.2%}"
        strokes.write(painter, area, error, strokes.RIGHT, colours().muted, size=11)
        area = area.adjusted(0, 0, -42, 0)
    strokes.write(painter, area, run.specimen_names[shape], size=11)


def _draw_tag(painter: QPainter, text: str) -> None:
    if text:
        area = QRectF(4, 4, 0.8 * painter.fontMetrics().horizontalAdvance(text) + 12, 15)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().warning_soft))
        painter.drawRoundedRect(area, 5, 5)
        strokes.write(painter, area, text, strokes.CENTRE, colours().warning, size=10)
