"""Draws, selects, moves and resizes boxes."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.box_handles import (
    WHOLE,
    BoxHandle,
    box_at,
    common_step,
    dragged,
    handle_at,
)
from gcm_studio.geometry.boxes import Corners, between
from gcm_studio.ui.boxes.box_batch import DrawnBox
from gcm_studio.ui.boxes.box_layer import BoxLayer, paint_selected
from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.widgets.numbers import number_style

_REACH = 6.0  # these three in screen pixels
_HANDLE = 7.0
_LEAST_SIDE = 2.0
_DECIMALS = 3
_Cursor = Qt.CursorShape


class BoxEditor(Protocol):
    """The boxes that a tool works on, named by id."""

    selected: str
    ids: list[str]
    corners: Floats  # (n, 4), as `ids`

    @property
    def bounds(self) -> Corners | None: ...

    @property
    def scale(self) -> float | None: ...

    def drawn(self, box: str) -> DrawnBox:
        """A box as it is drawn when hovered or selected. An empty id stands for a new box."""

    @property
    def selection(self) -> list[str]: ...

    def select(self, box: str) -> None: ...

    def select_several(self, boxes: Sequence[str]) -> None: ...

    def select_also(self, boxes: Sequence[str]) -> None: ...

    def shift(self, dx: float, dy: float) -> None:
        """Move the selected boxes together."""

    def draw(self, corners: Corners) -> None: ...

    def reshape(self, corners: Corners) -> None:
        """Give the selected box new corners."""


class BoxTool(Tool):
    """A drag draws, unless it starts on the selected box. A click selects a box or starts one.

    So a box can be drawn over others without moving any of them. Shift ignores all boxes, but for
    a click that adds one to a selection. Ctrl+click does that too, and Ctrl+drag is a rubber band.
    Several selected boxes have no handles, and move together.
    """

    def __init__(self, editor: BoxEditor) -> None:
        self._editor = editor
        self.hovered = ""
        self._pointer: Pointer | None = None
        self.reset()

    def reset(self) -> None:
        self.draft: Corners | None = None
        self._pressed: Pointer | None = None
        self._anchor: Floats | None = None  # the first corner of a new box
        self._handle: BoxHandle | None = None
        self._dragging = False
        self._band: Corners | None = None
        self._offset: tuple[float, float] | None = None  # of several boxes being dragged
        self.hovered, self.magnified, self.cursor = "", None, _Cursor.CrossCursor

    def leave(self) -> None:
        self._pointer, self.hovered = None, ""

    @property
    def drawing(self) -> bool:
        return self._anchor is not None

    def press(self, pointer: Pointer) -> None:
        self.move(pointer)
        self._pressed = pointer

    def move(self, pointer: Pointer) -> None:
        self._pointer, pressed = pointer, self._pressed
        if pressed and not self._dragging and pointer.dragged_from(pressed):
            self._dragging, self.hovered = True, ""
            if self._handle is None and self._anchor is None and not _selects(pressed):
                self._anchor = pressed.point
        selected = self._corners_of(self._editor.selected)
        if self._anchor is not None:
            self.draft = between(*self._inside(self._anchor), *self._inside(pointer.point))
            self.magnified = np.array(self._inside(pointer.point))
        elif pressed and self._dragging and _selects(pressed):
            self._band = between(*pressed.point.tolist(), *pointer.point.tolist())
        elif pressed and self._dragging and len(group := self._group()):
            dx, dy = (pointer.point - pressed.point).round(_DECIMALS).tolist()
            self._offset = common_step(group, dx, dy, self._editor.bounds)
        elif pressed and self._dragging and self._handle is not None and selected:
            dx, dy = (pointer.point - pressed.point).round(_DECIMALS).tolist()
            self.draft = dragged(selected, self._handle, dx, dy, self._editor.bounds)
            self.magnified = None if self._handle == WHOLE else pointer.point
        elif pressed is None:
            self._hover(pointer, selected)

    def release(self, pointer: Pointer) -> None:
        if self._pressed is None:
            return
        self.move(pointer)
        draft, drawing, hovered, handle = self.draft, self.drawing, self.hovered, self._handle
        editor, band, offset = self._editor, self._band, self._offset
        adds = _selects(self._pressed) or (_ignores_boxes(pointer) and bool(editor.selected))
        toggled = self._box_under(pointer) if adds else ""
        self.reset()
        if band is not None:
            middles = (editor.corners[:, :2] + editor.corners[:, 2:]) / 2
            inside = ((middles >= band[:2]) & (middles <= band[2:])).all(axis=1)
            editor.select_also([editor.ids[row] for row in np.flatnonzero(inside)])
        elif offset is not None:
            editor.shift(*offset)
        elif draft is not None:
            if min(draft[2] - draft[0], draft[3] - draft[1]) * pointer.viewport.scale < _LEAST_SIDE:
                return
            (self._editor.draw if drawing else self._editor.reshape)(draft)
        elif toggled in editor.selection:
            editor.select_several([box for box in editor.selection if box != toggled])
        elif toggled:
            editor.select_several([*editor.selection, toggled])
        elif hovered or (self._editor.selected and handle is None and not adds):
            self._editor.select(hovered)
        elif handle is None and not _selects(pointer):
            self._anchor = pointer.point
        self.move(pointer)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        editor, shown = self._editor, []
        if self._pointer and self._handle is None and viewport is self._pointer.viewport:
            _paint_guides(painter, viewport, self._pointer.pixel)
        group = self._group()
        paint_selected(painter, viewport, group + np.tile(self._offset or (0, 0), 2))
        if self._band:
            paint_selected(painter, viewport, np.array([self._band]))
        selected = None if len(group) else self._corners_of(editor.selected)
        if not (selected and self.hovered == editor.selected) and self._corners_of(self.hovered):
            shown.append(editor.drawn(self.hovered))
        if selected:
            selected = selected if self.drawing else self.draft or selected
            shown.append(editor.drawn(editor.selected)._replace(corners=selected))
        if self.drawing and self.draft:
            new = editor.drawn("")
            sides = np.subtract(self.draft[2:], self.draft[:2]) * (editor.scale or 1.0)
            digits, unit = (number_style(sides), "mm") if editor.scale else ("{:.0f}", "px")
            size = f"{' × '.join(map(digits.format, sides))} {unit}"
            shown.append(DrawnBox(self.draft, new.style, f"{new.tag}  {size}"))
        BoxLayer.of(box._replace(style=box.style._replace(filled=True)) for box in shown).paint(
            painter, viewport, editor.corners
        )
        if selected:
            _paint_handles(painter, viewport, selected)

    def _hover(self, pointer: Pointer, selected: Corners | None) -> None:
        x, y = pointer.point.tolist()
        reach = _REACH / pointer.viewport.scale
        self._handle, self.hovered = None, ""
        if _selects(pointer):
            self.hovered = self._box_under(pointer)
        elif not _ignores_boxes(pointer):
            if len(group := self._group()):
                self._handle = None if box_at(group, x, y, reach) is None else WHOLE
            elif selected:
                self._handle = handle_at(selected, x, y, reach)
            if self._handle in (None, WHOLE):
                self.hovered = self._box_under(pointer)
        self.cursor = _cursor_for(self._handle, pointer.viewport)

    def _box_under(self, pointer: Pointer) -> str:
        x, y = pointer.point.tolist()
        found = box_at(self._editor.corners, x, y, _REACH / pointer.viewport.scale)
        return "" if found is None else self._editor.ids[found]

    def _group(self) -> Floats:
        """The corners of the selected boxes, if there are several."""
        editor, chosen = self._editor, set(self._editor.selection)
        rows = (
            [row for row, box in enumerate(editor.ids) if box in chosen] if len(chosen) > 1 else []
        )
        return editor.corners[rows]

    def _corners_of(self, box: str) -> Corners | None:
        return self._editor.drawn(box).corners if box and box in self._editor.ids else None

    def _inside(self, point: Floats) -> list[float]:
        bounds = self._editor.bounds
        inside = point.clip(bounds[:2], bounds[2:]) if bounds else point
        return list(inside.round(_DECIMALS).tolist())


def _ignores_boxes(pointer: Pointer) -> bool:
    return bool(pointer.modifiers & Qt.KeyboardModifier.ShiftModifier)


def _selects(pointer: Pointer) -> bool:
    return bool(pointer.modifiers & Qt.KeyboardModifier.ControlModifier)


def _cursor_for(handle: BoxHandle | None, viewport: Viewport) -> Qt.CursorShape:
    if handle is None:
        return _Cursor.CrossCursor
    if handle == WHOLE:
        return _Cursor.SizeAllCursor
    if 0 in handle:
        return _Cursor.SizeHorCursor if handle.x else _Cursor.SizeVerCursor
    falling = (handle.x == handle.y) != viewport.y_up
    return _Cursor.SizeFDiagCursor if falling else _Cursor.SizeBDiagCursor


def _paint_guides(painter: QPainter, viewport: Viewport, pixel: Floats) -> None:
    """Lines across the canvas, to line a corner up with an object's far edges."""
    x, y = pixel.round().tolist()
    lines = [QLineF(x, 0, x, viewport.height), QLineF(0, y, viewport.width, y)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for colour, style in (("white", Qt.PenStyle.SolidLine), ("black", Qt.PenStyle.DashLine)):
        painter.setPen(pen(translucent(colour, 0.4), 0, style))
        painter.drawLines(lines)


def _paint_handles(painter: QPainter, viewport: Viewport, corners: Corners) -> None:
    (left, top), (right, bottom) = viewport.to_screen([corners[:2], corners[2:]]).tolist()
    middle = ((left + right) / 2, (top + bottom) / 2)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen(colours().accent, 1.5))
    painter.setBrush(QColor("white"))
    for x in (left, middle[0], right):
        for y in (top, middle[1], bottom):
            if (x, y) != middle:
                painter.drawRect(QRectF(x - _HANDLE / 2, y - _HANDLE / 2, _HANDLE, _HANDLE))
