"""What fails a run at any step: a logged fault, a warning of Qt's, or a cause of crashes."""

import gc
import threading
import traceback

import PySide6
from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QWidgetItem
from shiboken6 import getAllValidWrappers

from gcm_studio.fault_log import log_file

from ..promises import require

# What a machine with no desktop lacks.
_HARMLESS = ("This plugin does not support", "XDG_RUNTIME_DIR", "font")


class Alarms:
    def __init__(self) -> None:
        self._raised: list[str] = []
        qInstallMessageHandler(self._hear_qt)
        threading.excepthook = self._hear_thread
        gc.callbacks.append(self._hear_collector)

    def check(self) -> None:
        require(not self._raised, "\n".join(self._raised))
        require(not log_file().stat().st_size, f"A fault was logged in {log_file()}.")
        if PySide6.__version_info__[:2] > (6, 8):  # 6.8 wraps items itself, in addLayout
            wrapped = any(isinstance(one, QWidgetItem) for one in getAllValidWrappers())
            require(not wrapped, "A layout was asked for an item, whose wrapper can outlive it.")

    def _hear_qt(self, kind: QtMsgType, _context: object, text: str) -> None:
        is_remark = kind in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg)
        if not is_remark and not any(words in text for words in _HARMLESS):
            self._raised.append(f"Qt warned: {text}\n{''.join(traceback.format_stack(limit=6))}")

    def _hear_thread(self, failure: threading.ExceptHookArgs) -> None:
        self._raised.append("".join(traceback.format_exception(failure.exc_value)))

    def _hear_collector(self, _phase: str, _counts: dict[str, int]) -> None:
        if threading.current_thread() is not threading.main_thread():
            self._raised.append("Garbage was collected on a worker, where Qt objects may not end.")
