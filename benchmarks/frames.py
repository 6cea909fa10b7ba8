"""What a gesture costs the window's own thread, in 60 Hz frames of CPU time."""

import time
from collections.abc import Callable

from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.live_window import FRAME, QUIET_SECONDS
from gcm_studio.ui.core.workers import Latest

Step = Callable[[], object]

_NONE, _PLAIN = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def frame(step: Step = lambda: None) -> float:
    """A step and the repaint that follows it."""
    began = time.thread_time()
    step()
    QApplication.processEvents()
    return (time.thread_time() - began) / FRAME


def aftermath(window: QWidget) -> float:
    """The longest iteration of the event loop, until every worker has handed in its result."""
    dearest, busy = 0.0, time.perf_counter()
    while time.perf_counter() - busy < QUIET_SECONDS:
        if any(worker.busy for worker in window.findChildren(Latest)):
            busy = time.perf_counter()
        dearest = max(dearest, frame())
        time.sleep(0.005)
    return dearest


class Mouse:
    """Each method sends one event to a widget, and returns the frames that it took."""

    def __init__(self, widget: QWidget) -> None:
        self._widget, self._held = widget, _NONE
        self._place = QPointF(widget.rect().center())

    def move(self, pixel: ArrayLike) -> float:
        self._place = QPointF(*pixel)
        return self._send(QEvent.Type.MouseMove, _NONE)

    def press(self, button: Qt.MouseButton = Qt.MouseButton.LeftButton) -> float:
        self._held = button
        return self._send(QEvent.Type.MouseButtonPress, button)

    def release(self) -> float:
        button, self._held = self._held, _NONE
        return self._send(QEvent.Type.MouseButtonRelease, button)

    def turn_wheel(self, notches: int) -> float:
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(self._place, self._place, QPoint(), turn, _NONE, _PLAIN, phase, False)
        return frame(lambda: QApplication.sendEvent(self._widget, event))

    def _send(self, kind: QEvent.Type, button: Qt.MouseButton) -> float:
        event = QMouseEvent(kind, self._place, self._place, button, self._held, _PLAIN)
        return frame(lambda: QApplication.sendEvent(self._widget, event))
