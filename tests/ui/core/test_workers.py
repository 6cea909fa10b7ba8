import sys
import time
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from gcm_studio.ui.core.workers import Latest


def test_workers_that_end_as_their_page_is_deleted_deliver_nothing_and_crash_nothing(qtbot):
    results, interval = [], sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for turn in range(1000):
            page = QObject()
            for number in range(4):
                worker = Latest(page)
                worker.done.connect(results.append)
                worker.request(partial(time.sleep, 1e-5 * ((turn + number) % 10)))
            page.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            QApplication.processEvents()
    finally:
        sys.setswitchinterval(interval)
    assert results == []
