"""Adding, dragging and removing a trace's knots with the mouse, beside a tool for landmarks."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.reshaping import distance_to
from gcm_studio.project.traces.curves import Drawing
from gcm_studio.ui.canvas.drawing import pen, polygon
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.traces.curve_layer import draw_knot, paint_curves
from gcm_studio.ui.traces.tracer import Tracer

_GRAB_PIXELS = 9.0
_LINE_PIXELS = 6.0


@dataclass(frozen=True)
class _Spot:
    """What a press would take: a knot of a curve, or the place for a new one."""

    curve: str
    at: int
    is_knot: bool = False
    landmark: str = ""  # that lies under it, and that a drag moves instead


class KnotTool(Tool):
    """What is not about a curve goes to `other`, the tool for landmarks."""

    def __init__(self, tracer: Tracer, other: Tool) -> None:
        self._tracer, self._other = tracer, other
        self._pointer: Pointer | None = None
        self._pressed: Pointer | None = None
        self._spot: _Spot | None = None
        self._dragging = False
        self._preview: Drawing | None = None  # what a click would give
        self._previewer = Latest(tracer)  # following a line takes longer than a move may
        self._previewer.done.connect(self._show_preview)
        tracer.changed.connect(self._forget_preview)
        tracer.workspace.study_changed.connect(self._forget_preview)

    def press(self, pointer: Pointer) -> None:
        self.move(pointer)
        self._pressed = pointer
        if self._spot is None or self._spot.landmark:
            self._other.press(pointer)

    def move(self, pointer: Pointer) -> None:
        self._pointer = pointer
        if self._pressed and self._spot and self._is_gone(self._spot):
            self.reset()
        if self._pressed is None:
            self._spot = self._spot_under(pointer)
        elif pointer.dragged_from(self._pressed):
            self._dragging = True
            if self._spot and self._spot.landmark:
                self._spot = None
        if self._spot is None:
            self._other.move(pointer)
            self.cursor, self.magnified = self._other.cursor, self._other.magnified
        else:
            self._other.leave()
            shape = Qt.CursorShape
            self.cursor = shape.CrossCursor if self._puts(self._spot) else shape.OpenHandCursor
            self.magnified = pointer.point
        self._ask_preview()

    def release(self, pointer: Pointer) -> None:
        self.move(pointer)
        if self._pressed is None:
            return
        if self._spot is None:
            self._other.release(pointer)
        else:
            self._other.reset()
            self._act(self._spot, pointer)
        self._pressed, self._dragging = None, False
        self.move(pointer)

    def right_click(self, pointer: Pointer) -> None:
        tracer, spot = self._tracer, self._on_other(pointer)
        knot = _nearest(pointer, tracer.drawing.knots) if tracer.drawing else None
        if knot is not None and knot in tracer.tracing.free_knots(tracer.curve):
            tracer.remove_knot(knot)
        elif spot and spot.is_knot:
            tracer.choose(spot.curve)
            tracer.remove_knot(spot.at)
        self.move(pointer)

    def reset(self) -> None:
        self._pressed, self._dragging = None, False
        self._other.reset()
        self.leave()

    def leave(self) -> None:
        self._pointer = self._preview = self.magnified = None
        if self._pressed is None:
            self._spot = None
        self._previewer.drop()
        self._other.leave()

    def paint_curves(self, painter: QPainter, viewport: Viewport, but: Container[str] = ()) -> None:
        """For the view's layer, which is not painted again at each move."""
        tracer, tracing = self._tracer, self._tracer.tracing
        curves = {id: curve for id, curve in tracing.curves.items() if id not in but}
        paint_curves(painter, viewport, tracing.entries, curves, tracer.curve)
        if drawing := tracer.drawing:
            if tracing.states[tracer.curve] == "not traced yet" and not tracer.is_loading:
                _draw_dashed(painter, viewport, tracer.as_offered(), 1.8)
            for knot in tracing.free_knots(tracer.curve):
                pixel = viewport.to_screen(drawing.knots[knot])
                draw_knot(painter, pixel, chosen=knot == tracer.knot)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        self._other.paint(painter, viewport)
        if self._preview:
            _draw_dashed(painter, viewport, self._preview, 1.0)
        if self._pointer and self._spot and self._puts(self._spot):
            draw_knot(painter, viewport.to_screen(self._pointer.point))

    def _forget_preview(self) -> None:
        self._preview = None
        self._previewer.drop()

    def _ask_preview(self) -> None:
        tracer, spot, pointer = self._tracer, self._spot, self._pointer
        if not (pointer and spot and self._puts(spot)) or tracer.is_loading:
            self._forget_preview()
            return
        follows = self._follows(pointer)
        make = tracer.with_knot(spot.curve, spot.at, spot.is_knot, pointer.point, follows=follows)
        if follows:
            self._previewer.request(make)
        else:
            self._previewer.drop()
            self._preview = make()

    def _show_preview(self, drawing: Drawing) -> None:
        self._preview = drawing
        self._tracer.canvas.update()

    def _is_gone(self, spot: _Spot) -> bool:
        """By an undo, or a colleague's edit, while the button is down."""
        drawing = self._tracer.tracing.drawings.get(spot.curve)
        return drawing is None or spot.at + spot.is_knot > len(drawing.knots)

    def _puts(self, spot: _Spot) -> bool:
        """Whether letting go would add or move a knot."""
        return self._dragging or (spot.curve == self._tracer.curve and not spot.is_knot)

    def _follows(self, pointer: Pointer) -> bool:
        """Shift turns to the other way of drawing."""
        return self._tracer.follows != bool(pointer.modifiers & Qt.KeyboardModifier.ShiftModifier)

    def _act(self, spot: _Spot, pointer: Pointer) -> None:
        tracer, puts = self._tracer, self._puts(spot)
        if spot.curve != tracer.curve:
            tracer.choose(spot.curve)
        if puts:
            on_landmark = spot.landmark and not spot.is_knot
            point = tracer.tracing.places[spot.landmark] if on_landmark else pointer.point
            tracer.put_knot(spot.at, spot.is_knot, point, follows=self._follows(pointer))
        elif spot.is_knot and tracer.in_order and self._ends_curve(spot):
            tracer.finish()
        elif spot.is_knot and not spot.landmark:
            tracer.choose_knot(spot.at)

    def _ends_curve(self, spot: _Spot) -> bool:
        """The last knot again, as in a double click, or the knot that the curve leads to."""
        tracing = self._tracer.tracing
        entry, free = tracing.entries[spot.curve], tracing.free_knots(spot.curve)
        return spot.at in free[-1:] or spot.at == (0 if entry.closed else free.stop)

    def _spot_under(self, pointer: Pointer) -> _Spot | None:
        tracer, tracing = self._tracer, self._tracer.tracing
        landmark = tracer.workspace.landmark
        if landmark and landmark not in tracing.marking.marks:
            return None  # the click places it, even on a curve
        near = _nearest(pointer, np.array(list(tracing.places.values())))
        under = "" if near is None else list(tracing.places)[near]
        if tracer.drawing is not None and (tracer.in_order or not under):
            return self._on_present(tracer.drawing, pointer, under)
        return None if under else self._on_other(pointer)

    def _on_present(self, drawing: Drawing, pointer: Pointer, under: str) -> _Spot:
        tracer = self._tracer
        curve, free = tracer.curve, tracer.tracing.free_knots(tracer.curve)
        if (knot := _nearest(pointer, drawing.knots)) is not None:
            return _Spot(curve, knot, True, "" if knot in free else under)
        gaps = _gaps(drawing, pointer)
        if tracer.in_order:
            to_last = gaps[free.stop - 1 :].min(initial=np.inf)
            is_between = len(gaps) > 2 and gaps.min() < min(_LINE_PIXELS, to_last)
            return _Spot(curve, int(gaps.argmin()) + 1 if is_between else free.stop, False, under)
        if gaps.min() > _LINE_PIXELS and (other := self._on_other(pointer)):
            return other
        from_tips = np.hypot(*(drawing.knots[[0, -1]] - pointer.point).T) * pointer.viewport.scale
        is_beyond = (from_tips <= gaps.min() + 1e-6) & (not drawing.closed)
        if is_beyond[0] and free.start == 0:
            return _Spot(curve, 0)
        return _Spot(curve, free.stop if is_beyond[1] else int(gaps.argmin()) + 1)

    def _on_other(self, pointer: Pointer) -> _Spot | None:
        tracing = self._tracer.tracing
        for curve, drawing in tracing.drawings.items():
            if tracing.states[curve] != "traced":
                continue
            knot = _nearest(pointer, drawing.knots)
            if knot is not None and knot in tracing.free_knots(curve):
                return _Spot(curve, knot, True)
            if (gaps := _gaps(drawing, pointer)).min() <= _LINE_PIXELS:
                return _Spot(curve, int(gaps.argmin()) + 1)
        return None


def _draw_dashed(painter: QPainter, viewport: Viewport, drawing: Drawing, width: float) -> None:
    if spans := drawing.spans():
        painter.setPen(pen(colours().bad, width, Qt.PenStyle.DashLine))
        painter.drawPolyline(polygon(viewport.to_screen(np.vstack(spans))))


def _nearest(pointer: Pointer, points: Floats) -> int | None:
    if not len(points):
        return None
    distances = np.hypot(*(pointer.viewport.to_screen(points) - pointer.pixel).T)
    return int(distances.argmin()) if distances.min() <= _GRAB_PIXELS else None


def _gaps(drawing: Drawing, pointer: Pointer) -> Floats:
    """From the pointer to each span, in pixels."""
    gaps = [
        distance_to(Curve(span, closed=False), pointer.point)
        if np.ptp(span, axis=0).any()
        else np.inf
        for span in drawing.spans()
    ]
    return np.asarray(np.array(gaps or [np.inf]) * pointer.viewport.scale)
