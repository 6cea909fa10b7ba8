"""A crosshair that the keys move and click, so that every tool works without a mouse."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.controls import label
from gcm_studio.ui.widgets.keyboard import ENTER, arrow_step

_ARM, _GAP = 16, 4  # pixels, of the crosshair
_FAR = 10
_KEYS = "Arrows move (Shift: faster)  ·  Enter clicks  ·  Space holds  ·  Esc ends"
_HOLDING = "Arrows drag  ·  Space lets go  ·  Esc cancels"
_Type, _Button, _Modifier = QEvent.Type, Qt.MouseButton, Qt.KeyboardModifier


class KeyPointer(QWidget):
    """The crosshair. It sends the canvas the events that a mouse would. A real click hides it."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._pixel: Floats | None = None
        self._held = False
        self._help = label(role="hint")
        self._help.setParent(canvas)
        self.setFixedSize(2 * _ARM, 2 * _ARM)
        for part in (self, self._help):
            part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            part.hide()

    @property
    def pixel(self) -> Floats | None:
        """Where it is on the canvas, while it is in use."""
        return None if self.isHidden() else self._pixel

    def toggle(self) -> None:
        if self.pixel is not None:
            self.put_away()
            return
        if self._pixel is None or not self._canvas.viewport.rect.contains(*self._pixel):
            self._pixel = np.array(self._canvas.rect().center().toTuple(), dtype=np.float64)
        self._canvas.setFocus()
        self._canvas.installEventFilter(self)
        self.show()
        self._help.show()
        self.aim()

    def put_away(self) -> None:
        if self._held:
            self._canvas.tool.reset()
        self._held = False
        self._canvas.removeEventFilter(self)
        self.hide()
        self._help.hide()
        self._canvas.tool.leave()
        self._canvas.update()

    def aim(self) -> None:
        """Show it, and the tool's preview, at its pixel."""
        if (pixel := self.pixel) is not None:
            self.move(QPoint(*pixel.astype(int).tolist()) - QPoint(_ARM, _ARM))
            self._help.setText(_HOLDING if self._held else _KEYS)
            self._help.adjustSize()
            self._help.move((self._canvas.width() - self._help.width()) // 2, 6)
            self._send(_Type.MouseMove)

    def eventFilter(self, canvas: QObject, event: QEvent) -> bool:
        if event.type() == _Type.MouseButtonPress and event.spontaneous():
            self.put_away()
        elif event.type() == _Type.Resize:
            self._step(0, 0)
        elif isinstance(event, QKeyEvent) and _is_ours(event):
            event.accept()  # of a ShortcutOverride, this keeps the key from the window's commands
            if event.type() == _Type.KeyPress:
                self._press(event)
            return True
        return False

    def _press(self, event: QKeyEvent) -> None:
        shift = event.modifiers() & _Modifier.ShiftModifier
        if step := arrow_step(event):
            self._step(*(part * (_FAR if shift else 1) for part in step))
        elif event.key() == Qt.Key.Key_Escape:
            self.put_away()
        elif not event.isAutoRepeat():
            stays_down = event.key() == Qt.Key.Key_Space and not self._held
            if not self._held:
                self._held = True
                self._send(_Type.MouseButtonPress, shift)
            if not stays_down:
                self._held = False
                self._send(_Type.MouseButtonRelease, shift)
            self.aim()

    def _step(self, right: int, down: int) -> None:
        """At the edge, the canvas pans instead."""
        assert self._pixel is not None
        canvas, wanted = self._canvas, np.add(self._pixel, (right, down))
        self._pixel = wanted.clip(0, (canvas.width() - 1, canvas.height() - 1))
        if (right or down) and (self._pixel != wanted).any():
            canvas.pan(self._pixel - wanted)
        self.aim()

    def _send(
        self, kind: QEvent.Type, modifiers: Qt.KeyboardModifier = _Modifier.NoModifier
    ) -> None:
        assert self._pixel is not None
        place = QPointF(*self._pixel)
        changed = _Button.NoButton if kind == _Type.MouseMove else _Button.LeftButton
        down = _Button.LeftButton if self._held else _Button.NoButton
        event = QMouseEvent(kind, place, self._canvas.mapToGlobal(place), changed, down, modifiers)
        QApplication.sendEvent(self._canvas, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(_ARM, _ARM)
            for _ in range(4):
                for stroke in (pen(colours().surface, 4), pen(colours().text, 2)):
                    painter.setPen(stroke)
                    painter.drawLine(QLineF(_GAP + 1, 0, _ARM - 2, 0))
                painter.rotate(90)


def _is_ours(event: QKeyEvent) -> bool:
    if event.modifiers() & (_Modifier.ControlModifier | _Modifier.AltModifier):
        return False
    return bool(arrow_step(event)) or event.key() in (*ENTER, Qt.Key.Key_Space, Qt.Key.Key_Escape)
