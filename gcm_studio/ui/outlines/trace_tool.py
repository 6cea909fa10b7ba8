"""Tracing: clicks along an edge, joined by the livewire."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.reshaping import closed_up, distance_to, joined, patched
from gcm_studio.text import unused
from gcm_studio.ui.canvas.drawing import draw_dot, draw_ring
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.outlines.curve_tools import GRAB_PIXELS, draw_stroke
from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.outlines.photo import Photo
from gcm_studio.vision.outlines.livewire import follow_edge, snap_to_edge

_SNAP_PIXELS = 7.0
_ON_CURVE = 1e-6  # of its diagonal: clicks near the chosen curve are put exactly on it


class TraceTool(Tool):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, state: OutlineState) -> None:
        self._state = state
        self.legs: list[Floats] = []  # each ends at a click; the first is that click alone
        self._hover: Pointer | None = None
        self._wire: Floats | None = None  # found when it is painted, so that moves never queue up

    def move(self, pointer: Pointer) -> None:
        self._hover, self._wire = pointer, None

    def leave(self) -> None:
        self._hover = self._wire = None

    def reset(self) -> None:
        self.legs = []
        self.leave()

    def release(self, pointer: Pointer) -> None:
        leg = self._leg_to(pointer)
        self.leave()
        if self.legs and np.hypot(*(leg[-1] - leg[0])) * pointer.viewport.scale < 2:
            self.finish()  # a double click
            return
        self.legs.append(leg)
        if len(self.legs) > 2 and np.array_equal(leg[-1], self.legs[0][0]):
            self.finish()
        else:
            self._state.changed.emit()

    def take_back(self) -> None:
        del self.legs[-1:]
        self._wire = None
        self._state.changed.emit()

    def finish(self) -> None:
        """A loop replaces the chosen curve. Any other trace joins it, or else is a new curve."""
        if len(self.legs) < 2:
            return
        trace = Curve(self._vertices(), closed=False)
        self.reset()
        state, old, ends = self._state, self._state.curve, trace.vertices[[0, -1]]
        is_loop = np.array_equal(*ends)
        if is_loop:
            state.put("trace the outline", {state.name: closed_up(trace)})
            return
        if old is not None:
            near = _ON_CURVE * old.diagonal
            tips = np.empty((0, 2)) if old.closed else old.vertices[[0, -1]]
            at_tips = sum(bool((np.hypot(*(tips - end).T) < near).any()) for end in ends)
            if at_tips == 2:
                state.put("close the curve", {state.name: closed_up(joined(old, trace))})
                return
            if all(distance_to(old, end) < near for end in ends):
                state.put("retrace a stretch", {state.name: patched(old, trace.vertices)})
                return
            if at_tips:
                state.put("extend the curve", {state.name: joined(old, trace)})
                return
        state.choose(unused(state.name, state.workspace.data.curves))
        state.put("trace a curve", {state.name: trace})

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._wire is None and self._hover is not None:
            self._wire = self._leg_to(self._hover)
        if len(self.legs) > 1:
            draw_stroke(painter, viewport.to_screen(self._vertices()))
        if self._wire is not None:
            if self.legs:
                draw_stroke(painter, viewport.to_screen(self._wire))
            draw_ring(painter, viewport.to_screen(self._wire[-1]), 5, colours().accent, 2)
        for number, leg in enumerate(self.legs):
            draw_dot(painter, viewport.to_screen(leg[-1]), 4 if number else 6, colours().accent)

    def _vertices(self) -> Floats:
        return np.vstack([self.legs[0], *(leg[1:] for leg in self.legs[1:])])

    def _leg_to(self, pointer: Pointer) -> Floats:
        straight = pointer.modifiers & Qt.KeyboardModifier.ShiftModifier
        photo = None if straight else self._state.photo
        end = self._aim(pointer, photo)
        if not self.legs:
            return end[None]
        start = self.legs[-1][-1]
        if photo is None:
            return np.array([start, end])
        first, last = photo.frame.to_pixels(np.array([start, end]))
        path = follow_edge(photo.pixels, first, last, so_far=photo.frame.to_pixels(self.legs[-1]))
        return np.vstack([start, photo.frame.to_item(path[1:-1]), end])

    def _aim(self, pointer: Pointer, photo: Photo | None) -> Floats:
        """The first click, an end of the chosen curve, that curve, an edge, or just the point."""
        point, scale, curve = pointer.point, pointer.viewport.scale, self._state.curve
        snap_points = [self.legs[0][0]] if len(self.legs) > 2 else []
        if curve is not None:
            snap_points += [] if curve.closed else list(curve.vertices[[0, -1]])
            snap_points.append(curve.at(curve.project(point)))
        for snap_point in snap_points:
            if np.hypot(*(snap_point - point)) * scale <= GRAB_PIXELS:
                return np.array(snap_point)
        if photo is None:
            return point
        reach = _SNAP_PIXELS / scale / photo.frame.stretch[0]
        return photo.frame.to_item(snap_to_edge(photo.pixels, photo.frame.to_pixels(point), reach))
