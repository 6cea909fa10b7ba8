"""The tool that turns clicks and rough boxes into one object at a time."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QLineF, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.models import availability
from gcm_studio.project.models.catalogue import MASKS
from gcm_studio.project.segmenting.prompts import Gesture
from gcm_studio.project.segmenting.segmenter import ImagePart
from gcm_studio.ui.canvas.drawing import draw_dot, draw_polyline, pen, polygon
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.segmenting.click_queue import ClickedObject, ClickQueue
from gcm_studio.ui.segmenting.embeddings import EmbeddingsAhead

_SETTLE_MILLISECONDS = 350  # a view that is only passed through is not embedded
_LEAST_BOX = 6.0  # screen pixels: a shorter drag is a click by a hand that moved
_FEW_CELLS = 10
_ADDS, _REMOVES = "#1672d4", "#d9480f"


class ClickTool(QObject, Tool):
    """A subclass says what an object is stored as, and which clicks start the next one."""

    changed = Signal()

    cursor = Qt.CursorShape.CrossCursor
    first_hint: ClassVar[str]
    next_hint: ClassVar[str]

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.workspace, self.canvas, self._view = view.workspace, view.canvas, view
        self._ahead = self.workspace.shared(EmbeddingsAhead)
        self.queue = ClickQueue(self.workspace, self._ahead.segmenter)
        self._pressed: Pointer | None = None
        self._draft: Floats | None = None
        self._seen: object = None
        self._settled = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settled.timeout.connect(self._look_ahead)
        self.queue.changed.connect(self._announce)
        self._ahead.changed.connect(self._announce)
        self.workspace.leaving_item.connect(self.keep)
        self.workspace.item_changed.connect(self._arrive)
        self.workspace.closing.connect(self._close)

    def new_object(self, part: ImagePart) -> ClickedObject | None:
        """None, with a warning, if nothing may be marked."""
        raise NotImplementedError

    def starts_next(self, clicked: ClickedObject, gesture: Gesture, pointer: Pointer) -> bool:
        """Whether a gesture that adds is for another object than the open one."""
        raise NotImplementedError

    @property
    def in_use(self) -> bool:
        return self.canvas.tool is self

    @property
    def usable(self) -> bool:
        return availability.ready(MASKS)

    @property
    def has_news(self) -> bool:
        """Whether its prompt matters more than the view's own."""
        return bool(self.queue.open or self.queue.problem) or not self.usable

    def get_model(self) -> bool:
        """Asks before a download, or says how to install the extra."""
        if not self.usable:
            from gcm_studio.ui.models.download_prompt import ensure_models

            ensure_models(self.canvas.window(), [MASKS], ask_again=True)
        self._look_ahead()
        return self.usable

    def keep(self) -> None:
        if clicked := self.queue.open:
            clicked.kept = True
            self.queue.advance()

    def drop(self) -> None:
        self._pressed = self._draft = None
        if clicked := self.queue.open:
            self.queue.drop(clicked)
        self.canvas.update()

    def cycle(self) -> None:
        clicked = self.queue.open
        if clicked and len(clicked.gestures) == 1:
            clicked.turns += 1
            self.queue.advance()
        elif clicked:
            self.workspace.warned.emit("There are several masks only after the first click.")

    def wrapped(self, handlers: Handlers) -> Handlers:
        """A view's handlers, of which some act on the open object first, and the rest keep it."""
        handlers = {"undo": self.workspace.undo, **handlers}
        wrapped = {name: partial(self._handle, name, act) for name, act in handlers.items()}
        return {**wrapped, "next_mask": self.cycle}

    def pending_step(self) -> str:
        return "the last click" if self.in_use and self.queue.objects else ""

    def prompt(self, title: str) -> Prompt:
        clicked, part = self.queue.open, self._ahead.part_in(self.canvas.viewport)
        if not self.usable:
            return Prompt("This tool needs the optional models", "Choose Get the model.")
        if self.queue.problem and self.queue.objects:
            return Prompt("The model gave no answer", "Your clicks are kept. Enter tries again.")
        if part is None:
            return Prompt("There is no image to click on")
        if clicked is None:
            waits = self._ahead.is_preparing(part)
            return Prompt(title, "Preparing the image. Click now." if waits else self.first_hint)
        if not clicked.is_answered:
            return Prompt("Finding the object…", "You can go on: no click is lost.")
        if clicked.mask is None:
            return Prompt("No object was found", "Click again, or drag a box. Esc drops it.")
        if clicked.mask.cells_across < _FEW_CELLS and clicked.mask.crop is None:
            return Prompt("Enter keeps it", "It is small: zoom in first for a closer fit.")
        return Prompt("Enter keeps it", self.next_hint)

    def reset(self) -> None:
        self._pressed = self._draft = self._seen = None
        self._ahead.rest()
        self.keep()

    def press(self, pointer: Pointer) -> None:
        self._pressed = pointer

    def move(self, pointer: Pointer) -> None:
        if pressed := self._pressed:
            is_box = np.abs(pointer.pixel - pressed.pixel).min() >= _LEAST_BOX
            self._draft = np.array([pressed.point, pointer.point]) if is_box else None

    def release(self, pointer: Pointer) -> None:
        self.move(pointer)
        pressed, draft, self._pressed, self._draft = self._pressed, self._draft, None, None
        if draft is not None:
            self._add(Gesture(draft), pointer)
        elif pressed is not None:
            removes = pointer.modifiers & Qt.KeyboardModifier.ShiftModifier
            self._add(Gesture(pressed.point[None], adds=not removes), pointer)

    def right_click(self, pointer: Pointer) -> None:
        self._add(Gesture(pointer.point[None], adds=False), pointer)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._seen != self.canvas.viewport:
            if self._seen is None:
                QTimer.singleShot(0, self, self._look_ahead)
            else:
                self._settled.start()
            self._seen = self.canvas.viewport
        for clicked in self.queue.objects:
            if clicked.part.item.id == self.workspace.item:
                self.paint_object(painter, viewport, clicked)
                for gesture in clicked.gestures:
                    if not (gesture.is_box and clicked.answers):
                        _paint_gesture(painter, viewport, gesture)
        if self._draft is not None:
            _paint_gesture(painter, viewport, Gesture(self._draft))

    def paint_object(self, painter: QPainter, viewport: Viewport, clicked: ClickedObject) -> None:
        if (mask := clicked.mask) is None:
            return
        outline = clicked.outlines.get(mask)
        for edge in [outline.path] if outline else mask.parts:
            pixels = viewport.to_screen(edge)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(_ADDS, 0.3))
            painter.drawPolygon(polygon(pixels))
            draw_polyline(painter, pixels, "white", 3.0)
            draw_polyline(painter, pixels, _ADDS, 1.5)

    def _add(self, gesture: Gesture, pointer: Pointer) -> None:
        if not self.get_model():
            return
        if (part := self._ahead.part_in(pointer.viewport)) is None:
            self.workspace.warned.emit("There is no image to click on.")
            return
        if part.item.width and part.item.height:
            inside = gesture.points.clip(0, (part.item.width, part.item.height))
            beside = not np.ptp(inside, axis=0).all() if gesture.is_box else False
            if beside or not (gesture.is_box or np.array_equal(inside, gesture.points)):
                self.workspace.warned.emit("That is beside the image.")
                return
            gesture = Gesture(inside, gesture.adds)
        clicked = self.queue.open
        if clicked is None and not gesture.adds:
            self.workspace.warned.emit("Click an object first. Then this removes a part of it.")
            return
        if clicked is None or (gesture.adds and self.starts_next(clicked, gesture, pointer)):
            if (clicked := self.new_object(part)) is None:
                return
            self.queue.objects.append(clicked)
        clicked.gestures.append(gesture)
        self.queue.advance()

    def _handle(self, command: str, otherwise: Callable[[], object]) -> None:
        queue = self.queue
        if not self.in_use:
            otherwise()
        elif command == "undo" and queue.objects:
            queue.take_back()
        elif command in ("cancel", "delete") and (queue.open or self._pressed):
            self.drop()
        elif command == "confirm" and queue.problem and queue.objects:
            queue.advance()
        elif command == "confirm" and queue.open:
            self.keep()
        else:
            self.keep()
            otherwise()

    def _arrive(self) -> None:
        self.keep()
        self._look_ahead()

    def _look_ahead(self) -> None:
        if self.in_use and self.usable:
            self._ahead.look_at(self.canvas.viewport, self._view.following_item())
        self._announce()

    def _close(self) -> None:
        self.queue.store_all()
        self._settled.stop()
        self._ahead.rest()

    def _announce(self) -> None:
        self.changed.emit()
        if self.in_use:
            self.canvas.update()
            self._view.changed.emit()


def _paint_gesture(painter: QPainter, viewport: Viewport, gesture: Gesture) -> None:
    """A click is a plus or a minus, so that colour is not the only cue."""
    pixels = viewport.to_screen(gesture.points)
    if gesture.is_box:
        (left, top), (right, bottom) = pixels
        path = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
        draw_polyline(painter, path, colours().surface, 3.0)
        draw_polyline(painter, path, _ADDS, 1.5)
        return
    x, y = pixels[0]
    draw_dot(painter, pixels[0], 6, _ADDS if gesture.adds else _REMOVES, "white")
    painter.setPen(pen("white", 1.5))
    painter.drawLine(QLineF(x - 3, y, x + 3, y))
    if gesture.adds:
        painter.drawLine(QLineF(x, y - 3, x, y + 3))
