import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from gcm_studio.ui.widgets.dialogs import waiting
from gcm_studio.ui.widgets.dialogs.waiting import StoppedWaiting, wait_for_drive


@pytest.fixture
def parent(qtbot, monkeypatch):
    monkeypatch.setattr(waiting, "SECONDS_UNSEEN", 0)
    qtbot.addWidget(widget := QWidget())
    return widget


def test_the_window_goes_on_while_it_waits(parent):
    answered = threading.Event()
    QTimer.singleShot(0, answered.set)
    assert wait_for_drive(parent, "Reading", lambda: answered.wait(30))


def test_a_result_that_comes_after_the_user_gave_up_is_discarded(parent, qtbot):
    answered, late = threading.Event(), []
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().reject())
    with pytest.raises(StoppedWaiting):
        wait_for_drive(parent, "Reading", lambda: answered.wait(30), discard=late.append)
    answered.set()
    qtbot.waitUntil(lambda: late == [True])
