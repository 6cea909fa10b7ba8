"""Draws any number of boxes, with their tags and a legend of their styles."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.boxes import Corners
from gcm_studio.ui.boxes.box_batch import BoxBatch, BoxStyle, DrawnBox
from gcm_studio.ui.boxes.box_tags import TagPlaces
from gcm_studio.ui.canvas.symbols import draw_symbol
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent

_MANY = 150  # past this many in sight, boxes are thin and have no tags
_OVERHANG = 40  # pixels; a dashed edge far out of sight would still cost its dashes
_SHADE = QColor(0, 0, 0, 90)
_CHIP = QColor(20, 23, 30, 205)
BLANK = QColor("#39404d")  # for a missing image; the same in both themes, as boxes are
_LOUPE_WIDTH = 300  # a narrower viewport is the loupe's, and gets no text


class BoxLayer:
    """Later boxes lie on top, and have first choice of a place for their tag."""

    def __init__(
        self, batches: Sequence[BoxBatch] = (), legend: Mapping[str, BoxStyle] | None = None
    ) -> None:
        self._batches, self.legend = batches, legend or {}

    @classmethod
    def of(cls, boxes: Iterable[DrawnBox]) -> "BoxLayer":
        return cls([BoxBatch.of(boxes)])

    @property
    def boxes(self) -> list[DrawnBox]:
        return [box for batch in self._batches for box in batch]

    def paint(self, painter: QPainter, viewport: Viewport, spared: Floats | None = None) -> None:
        """Tags keep off the boxes `spared` (n, 4), which are by default the layer's own."""
        parts = [(batch, *_in_sight(batch.corners, viewport)) for batch in self._batches]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        if sum(seen.sum() for _, _, seen in parts) > _MANY:
            for batch, rects, seen in parts:
                for style, members in batch.by_style:
                    _paint_thin(painter, style, rects[members[seen[members]]])
        else:
            placed = [
                (batch[index], QRectF(*rects[index]))
                for batch, rects, seen in parts
                for index in np.flatnonzero(seen).tolist()
            ]
            for box, rect in placed:
                _paint_outline(painter, box.style, rect)
            for box, rect in placed:
                if box.style.annotator is not None:
                    draw_symbol(
                        painter, np.array([rect.right(), rect.bottom()]), box.style.annotator, 4
                    )
            if placed and viewport.width >= _LOUPE_WIDTH:
                around = [(rects, seen) for _, rects, seen in parts]
                around = around if spared is None else [_in_sight(spared, viewport)]
                places = TagPlaces(
                    viewport.rect, np.vstack([rects[seen] for rects, seen in around])
                )
                if self.legend:
                    places.reserve(_legend_strip(painter, self.legend, viewport))
                for box, rect in reversed(placed):
                    if box.tag:
                        _paint_tag(painter, box, rect, places)
        if self.legend and viewport.width >= _LOUPE_WIDTH:
            _paint_legend(painter, self.legend, viewport)


def paint_blank_image(painter: QPainter, viewport: Viewport, corners: Corners) -> None:
    """Stands in for an image that has no file."""
    area = QRectF(*_on_screen(np.array([corners], dtype=float), viewport)[0])
    painter.fillRect(area, BLANK)
    if viewport.width >= _LOUPE_WIDTH:
        painter.setPen(QColor(colours().muted))
        painter.drawText(14, 20, "No image file")


def paint_selected(painter: QPainter, viewport: Viewport, corners: Floats) -> None:
    """Boxes (n, 4) that are selected together, or the rubber band."""
    rects, seen = _in_sight(corners, viewport)
    if seen.any():
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setBrush(translucent(colours().accent, 0.3))
        painter.setPen(_pen("white", 0))
        painter.drawRects([QRectF(*rect) for rect in rects[seen].tolist()])


def paint_highlight(painter: QPainter, viewport: Viewport, corners: Corners) -> None:
    """Dim all that lies outside one box."""
    outside = QPainterPath()
    outside.addRect(viewport.rect)
    outside.addRect(QRectF(*_on_screen(np.array([corners], dtype=float), viewport)[0]))
    painter.fillPath(outside, translucent(colours().canvas, 0.55))


def _on_screen(corners: Floats, viewport: Viewport) -> Floats:
    """Boxes (n, 4) as left, top, width and height in pixels."""
    far = (viewport.width + _OVERHANG, viewport.height + _OVERHANG)
    first, second = (
        viewport.to_screen(corner).clip(-_OVERHANG, far).round()
        for corner in (corners[:, :2], corners[:, 2:])
    )
    return np.hstack([np.minimum(first, second), np.abs(second - first)])


def _in_sight(corners: Floats, viewport: Viewport) -> tuple[Floats, Bools]:
    """`_on_screen`, and which of the boxes can be seen."""
    rects = _on_screen(corners, viewport)
    left, top, width, height = rects.T
    across = (left <= viewport.width) & (left + width >= 0)
    return rects, across & (top <= viewport.height) & (top + height >= 0)


def _pen(colour: str | QColor, width: float, line: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, line, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.MiterJoin)


def _paint_thin(painter: QPainter, style: BoxStyle, rects: Floats) -> None:
    if len(rects):
        primitives = PrimitiveArray(QRectF, 4)
        primitives.resize(len(rects))
        primitives.ndarray()[:] = rects
        if style.proposed:
            painter.setPen(_pen("white", 0))
            painter.drawRects(*primitives.drawargs())
        painter.setPen(_pen(style.colour, 0, style.line))
        painter.drawRects(*primitives.drawargs())


def _paint_outline(painter: QPainter, style: BoxStyle, rect: QRectF) -> None:
    if style.filled:
        painter.fillRect(rect, translucent(style.colour, 0.16))
    if style.annotator is None:  # a dark edge keeps the colour in sight on any photograph
        painter.setPen(_pen(_SHADE, style.width + 2, Qt.PenStyle.SolidLine))
        painter.drawRect(rect)
    if style.proposed:
        painter.setPen(_pen("white", style.width))
        painter.drawRect(rect)
    painter.setPen(_pen(style.colour, style.width, style.line))
    painter.drawRect(rect)


def ink_on(colour: QColor) -> QColor:
    """Black or white, whichever reads better on a colour."""
    light = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF() > 0.5
    return QColor("black" if light else "white")


def _paint_tag(painter: QPainter, box: DrawnBox, rect: QRectF, places: TagPlaces) -> None:
    """A tag that finds no place is left out, until its box is hovered or selected."""
    metrics, style = painter.fontMetrics(), box.style
    text = metrics.elidedText(box.tag, Qt.TextElideMode.ElideRight, 300)
    width, height = metrics.horizontalAdvance(text) + 8, metrics.height() + 2
    place = places.take(rect, width, height, below=style.tag_below, needed=style.filled)
    if place is not None:
        colour = QColor("white" if style.proposed else style.colour)
        quiet = style.quiet and not style.filled
        painter.fillRect(place, _CHIP if quiet else colour)
        painter.setPen(colour.lighter(115) if quiet else ink_on(colour))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


def _legend_widths(painter: QPainter, legend: Mapping[str, BoxStyle]) -> list[int]:
    return [painter.fontMetrics().horizontalAdvance(text) + 36 for text in legend]


def _legend_strip(painter: QPainter, legend: Mapping[str, BoxStyle], viewport: Viewport) -> QRectF:
    width = sum(_legend_widths(painter, legend))
    return QRectF((viewport.width - width) / 2, viewport.height - 25, width, 21)


def _paint_legend(painter: QPainter, legend: Mapping[str, BoxStyle], viewport: Viewport) -> None:
    widths, strip = _legend_widths(painter, legend), _legend_strip(painter, legend, viewport)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(BLANK)
    painter.drawRoundedRect(strip.adjusted(-5, 0, 4, 0), 6, 6)
    painter.restore()
    left = round(strip.left())
    for (text, style), width in zip(legend.items(), widths, strict=True):
        _paint_outline(painter, style, QRectF(left + 6, round(strip.top()) + 5, 17, 11))
        painter.setPen(QColor("white"))
        words = QRectF(left + 29, strip.top(), width, strip.height())
        painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
        left += width
