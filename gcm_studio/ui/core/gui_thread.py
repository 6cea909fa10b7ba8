"""The one way from another thread to the window's."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from gcm_studio.gui_priority import gui_priority


class _Dispatcher(QObject):
    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, callback: Callable[[], None]) -> None:
        with gui_priority():
            callback()


_DISPATCHER = _Dispatcher()


def post_to_gui_thread(receiver: QObject, call: Callable[[], object]) -> None:
    """Have the window's thread make a call soon, unless `receiver` is deleted by then.

    Another thread must not emit the receiver's own signals: its deletion meanwhile would crash.
    """

    def callback() -> None:
        if isValid(receiver):
            call()

    with suppress(RuntimeError):  # the program is ending
        _DISPATCHER.sent.emit(callback)
