"""Everyone's marks with their mean and SD, and the tool that says whose a mark is."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import Landmark
from gcm_studio.project.review.correction_list import VERDICTS
from gcm_studio.project.review.item_review import ItemReview, PlacedMark, Spread
from gcm_studio.project.review.landmark_corrections import Slot
from gcm_studio.ui.canvas import loupe
from gcm_studio.ui.canvas.drawing import Captions, draw_ring, pen, polygon
from gcm_studio.ui.canvas.symbols import draw_symbol, draw_symbols
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.review.landmarks.correction_symbols import draw_correction
from gcm_studio.ui.widgets.numbers import length_text

_HOVER_PIXELS = 10.0
_BAND_PIXELS = 15.0
_FADED, _HALF_FADED = 0.3, 0.65  # opacity
_CROWD = 24  # marks of one landmark, above which they are drawn small


@dataclass(frozen=True)
class ConsensusLayer:
    review: ItemReview = field(default_factory=lambda: ItemReview((), {}))
    landmarks: Mapping[str, Landmark] = field(default_factory=dict)
    symbols: Mapping[str, int] = field(default_factory=dict)  # each name's symbol
    chosen: str = ""  # a landmark
    singled_out: str = ""  # an annotator
    scale: float | None = None  # the specimen's
    on_image: bool = False
    selected: tuple[Slot, ...] = ()  # the marks that a correction would apply to

    @cached_property
    def selected_marks(self) -> list[PlacedMark]:
        return [placed for placed in self.review.marks if placed.slot in self.selected]

    @cached_property
    def points(self) -> Floats:
        return np.array([placed.point for placed in self.review.marks]).reshape(-1, 2)

    def in_focus(self, placed: PlacedMark) -> bool:
        """Whether it is of the chosen landmark and annotator, as far as any are chosen."""
        mark = placed.mark
        return self.chosen in ("", mark.landmark) and self.singled_out in ("", mark.annotator)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        spreads = self.review.spreads
        for landmark, spread in spreads.items():
            painter.setOpacity(1.0 if self.chosen in ("", landmark) else _FADED)
            paint_spread(painter, viewport, spread)
        self._paint_marks(painter, viewport)
        means = {landmark: viewport.to_screen(one.mean) for landmark, one in spreads.items()}
        for landmark, pixel in means.items():
            paint_mean(painter, pixel)
            if spreads[landmark].overridden:
                draw_correction(painter, pixel, "override")
        for placed in self.selected_marks:
            self._paint_selected(painter, viewport.to_screen(placed.point), placed, means)
        if self.chosen in means:
            draw_ring(painter, means[self.chosen], 13, colours().accent, 2)
        if viewport.width > loupe.SIDE:
            self._paint_names(painter, viewport, means)

    def _paint_marks(self, painter: QPainter, viewport: Viewport) -> None:
        marks, pixels = self.review.marks, viewport.to_screen(self.points)
        crowded = len(marks) > _CROWD * max(len(self.review.spreads), 1)
        seen = ((pixels > -8) & (pixels < (viewport.width + 8, viewport.height + 8))).all(axis=1)
        alike: defaultdict[tuple[bool, float], list[int]] = defaultdict(list)
        for index in np.flatnonzero(seen).tolist():
            placed = marks[index]
            opacity = self._opacity(placed) if placed.counted else _FADED
            alike[self.in_focus(placed), opacity].append(index)
        for (in_focus, opacity), members in sorted(alike.items()):
            stands_out = in_focus and bool(self.chosen or self.singled_out)
            symbols = [self.symbols[marks[index].mark.annotator] for index in members]
            painter.setOpacity(opacity)
            draw_symbols(painter, pixels[members], symbols, (3.0 if crowded else 4.5) + stands_out)
        for placed, pixel in zip(marks, pixels, strict=True):
            if placed.correction:
                painter.setOpacity(self._opacity(placed))
                draw_correction(painter, pixel, placed.correction.action)
        painter.setOpacity(1.0)

    def _opacity(self, placed: PlacedMark) -> float:
        if self.in_focus(placed):
            return 1.0
        return _HALF_FADED if placed.mark.landmark == self.chosen else _FADED

    def _paint_selected(
        self, painter: QPainter, pixel: Floats, placed: PlacedMark, means: Mapping[str, Floats]
    ) -> None:
        """Ringed, and tied to the mean of its landmark."""
        if (mean := means.get(placed.mark.landmark)) is not None:
            tie = pen(colours().text, 1.2)
            tie.setStyle(Qt.PenStyle.DashLine)
            painter.setPen(tie)
            painter.drawLine(QPointF(*pixel), QPointF(*mean))
        draw_symbol(painter, pixel, self.symbols[placed.mark.annotator], 6.5)
        draw_ring(painter, pixel, 12, colours().text, 2)
        if placed.correction:
            draw_correction(painter, pixel, placed.correction.action)

    def _paint_names(
        self, painter: QPainter, viewport: Viewport, means: Mapping[str, Floats]
    ) -> None:
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        own = [one.point for one in self.review.marks if one.mark.landmark == self.chosen]
        keep_clear = [*means.values(), *map(viewport.to_screen, own[:_CROWD])]
        captions = Captions(painter, viewport.rect, keep_clear)
        numbers = {landmark: str(number) for number, landmark in enumerate(self.landmarks, start=1)}
        for placed in self.selected_marks:
            text = f"{numbers[placed.mark.landmark]} by {placed.mark.annotator[:40]}"
            beside = np.add(viewport.to_screen(placed.point), (6, -6))
            captions.draw(beside, text, fill=colours().text)
        for landmark in sorted(means, key=lambda landmark: landmark != self.chosen):
            if landmark == self.chosen:
                text = f"{numbers[landmark]}  {self.landmarks[landmark].name[:40]}"
                captions.draw(means[landmark] + (6, -6), text, fill=colours().accent)
            else:
                captions.draw(means[landmark], numbers[landmark])


def paint_spread(painter: QPainter, viewport: Viewport, spread: Spread) -> None:
    if spread.band is not None:
        stroke = pen(translucent(colours().accent, 0.28), _BAND_PIXELS)
        stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.setPen(stroke)
        painter.drawPolyline(polygon(viewport.to_screen(spread.band)))
    if spread.ellipse is not None:
        painter.setPen(pen(colours().accent, 1.5))
        painter.setBrush(translucent(colours().accent, 0.2))
        painter.drawPolygon(polygon(viewport.to_screen(spread.ellipse)))


def paint_mean(painter: QPainter, pixel: Floats) -> None:
    x, y = pixel
    for colour, width in ((translucent(colours().surface, 0.7), 3.0), (colours().text, 1.3)):
        painter.setPen(pen(colour, width))
        painter.drawLine(QPointF(x - 5, y), QPointF(x + 5, y))
        painter.drawLine(QPointF(x, y - 5), QPointF(x, y + 5))


class MarkInspector(Tool):
    """Hovering names the nearest mark, and a click chooses it."""

    def __init__(
        self, layer: Callable[[], ConsensusLayer], choose: Callable[[PlacedMark | None], None]
    ) -> None:
        self.layer, self._choose = layer, choose
        self.hovered: PlacedMark | None = None
        self.place: Callable[[Floats], None] | None = None  # takes the next click instead

    @property
    def caption(self) -> str:
        if self.hovered is None:
            return ""
        mark, distance = self.hovered.mark, self.hovered.from_mean
        parts = [mark.annotator[:40], self.layer().landmarks[mark.landmark].name[:40]]
        if mark.repeat > 1:
            parts.append(f"repeat {mark.repeat}")
        if mark.origin == "proposal":
            parts.append("accepted proposal")
        if correction := self.hovered.correction:
            verdict = f"{VERDICTS[correction.action].lower()} by {correction.reviewer[:40]}"
            parts.append(f"{verdict}: {correction.reason[:40]}" if correction.reason else verdict)
        elif not self.hovered.counted:
            parts.append("not counted")
        if distance > 1e-9:
            layer = self.layer()
            parts.append(f"{length_text(distance, layer.scale, layer.on_image)} from the mean")
        return " · ".join(parts)

    def move(self, pointer: Pointer) -> None:
        layer = self.layer()
        self.leave()
        distances = np.hypot(*(pointer.viewport.to_screen(layer.points) - pointer.pixel).T)
        near = np.flatnonzero(distances <= _HOVER_PIXELS)
        if len(near):
            marks = layer.review.marks
            best = min(near, key=lambda i: (not layer.in_focus(marks[i]), distances[i]))
            self.hovered, self.magnified = marks[best], marks[best].point
            self.cursor = Qt.CursorShape.PointingHandCursor

    def release(self, pointer: Pointer) -> None:
        if place := self.place:
            self.place = None
            place(pointer.point)
            return
        self.move(pointer)
        self._choose(self.hovered)

    def reset(self) -> None:
        self.place = None
        self.leave()

    def leave(self) -> None:
        self.hovered, self.magnified = None, None
        self.cursor = Qt.CursorShape.CrossCursor if self.place else Qt.CursorShape.ArrowCursor

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self.hovered is None:
            return
        pixel = viewport.to_screen(self.hovered.point)
        draw_symbol(painter, pixel, self.layer().symbols[self.hovered.mark.annotator], 7.0)
        if viewport.width > loupe.SIDE:
            captions = Captions(painter, viewport.rect, [pixel])
            captions.draw(pixel, self.caption, fill=colours().text)
